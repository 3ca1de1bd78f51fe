/* The memory of the streams that a kernel makes for itself. The testbench's run has measured DEPTH and ITEM_BYTES. */

static char memory[DEPTH * ITEM_BYTES] __attribute__((aligned(64)));
static unsigned used;

void *__hls_stream_open(unsigned item_bytes) {
  used += DEPTH * item_bytes;
  return memory + used - DEPTH * item_bytes;
}

unsigned __hls_stream_depth(unsigned item_bytes) { return DEPTH; }

/* A stream that lies under a static one keeps its room. */
void __hls_stream_close(char *items, unsigned item_bytes) {
  if (items + DEPTH * item_bytes == memory + used)
    used -= DEPTH * item_bytes;
}
