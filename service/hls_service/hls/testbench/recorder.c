/* Linked into a testbench. For each call of the kernel, it logs the arguments, the result, and the words of the
   testbench's memory that the call reads and writes. recording.py describes the log and gives the macros. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "regions.h"

#define STREAM_BYTES (256 << 20)

typedef struct {
  uint16_t kind, bytes;
  uint32_t object, word, target;
  uint64_t value;
} Record;

/* What the present call has done to 8 bytes, with a bit for each byte. */
typedef struct {
  uint32_t call;
  uint8_t seen, written;
} Word;

/* A region that the kernel has met. A later one of the same place and size is the same object. */
typedef struct {
  Region region;
  uint32_t number, call;
  Word *words;
} Object;

typedef struct {
  Object *object;
  size_t word;
} Change;

extern const Region __hls_testbench_variables[], __hls_kernel_variables[];

static pthread_mutex_t one_call_at_a_time = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int log_file, process;
static __thread int depth;
static Record pending[4096];
static size_t pending_count, logged, change_count, change_room;
static uint32_t call, object_count, next_word;
static char *kernel_frame;
static void *objects, *mappings;
static Object *recent[1024];
static Change *changes;
static struct {
  size_t used, most_used, most_items;
} streams;

static void flush(void) {
  if (write(log_file, pending, pending_count * sizeof *pending) != (ssize_t)(pending_count * sizeof *pending)) {
    perror("cannot write the recording");
    _exit(1);
  }
  pending_count = 0;
}

static void stop(int kind) {
  pending[pending_count++] = (Record){kind};
  flush();
  _exit(1);
}

static void log_record(Record record) {
  if (++logged > MAX_RECORDS)
    stop(TOO_LONG);
  pending[pending_count++] = record;
  if (pending_count == sizeof pending / sizeof *pending)
    flush();
}

static int by_region(const void *one, const void *other) { return memcmp(one, other, sizeof(Region)); }

static Object *object_for(Region region) {
  Object key = {region}, **node = tsearch(&key, &objects, by_region);
  if (*node == &key) {
    *node = memcpy(__libc_malloc(sizeof key), &key, sizeof key);
    if (region.tag >= 0) {
      size_t bytes = (region.size / 8 + 1) * sizeof(Word);
      if (region.tag < FIRST_CONSTANT)
        (*node)->words = bytes < 1 << 20 ? __libc_calloc(bytes, 1) : reserve(bytes);
      (*node)->number = ++object_count;
      log_record((Record){OBJECT, .target = region.tag, .value = region.size});
      log_record((Record){ADDRESS, .value = (uint64_t)region.start});
    }
  }
  (*node)->call = call;
  return *node;
}

static int is_on_kernels_stack(const char *address) {
  return (char *)__builtin_frame_address(0) <= address && address < kernel_frame;
}

static Object *object_at(const char *address) {
  Object **cached = &recent[((uintptr_t)address >> 6) % 1024];
  if (*cached && (*cached)->call == call && holds(&(*cached)->region, address))
    return *cached;
  if (is_on_kernels_stack(address))
    return NULL;
  Region region = region_at(address);
  if (region.start)
    return *cached = object_for(region);
  Region **mapping = tfind(&(Region){(char *)address}, &mappings, by_address);
  return mapping ? object_for(**mapping) : NULL; /* not cached, since other regions may lie inside it */
}

/* Addresses are random and far above most numbers, so a word that lies in an object may be a pointer. */
static Object *target_of(uint64_t value) { return value >> 40 && !(value >> 48) ? object_at((char *)value) : NULL; }

static void note_pointer(char *address) {
  Region mapping;
  if (address && !object_at(address) && !is_on_kernels_stack(address) && (mapping = mapping_at(address)).start)
    tsearch(object_for(mapping), &mappings, by_address);
}

static void log_word(int kind, uint32_t object, uint32_t word, int bytes, uint64_t value) {
  Object *target = bytes == 0xFF ? target_of(value) : NULL;
  log_record((Record){kind, bytes, object, word, !target ? 0 : target->number ? target->number : NO_OBJECT, value});
}

static uint64_t value_of(const Object *object, size_t word) {
  uint64_t value = 0;
  size_t left = object->region.size - 8 * word;
  memcpy(&value, object->region.start + 8 * word, left < 8 ? left : 8);
  return value;
}

/* The kernel calls the next five. */

void __hls_pointer(uint64_t value) {
  static uint64_t latest[4096];
  if (latest[value * 0x9E3779B97F4A7C15 >> 52] != value && target_of(value))
    log_record((Record){POINTER, .value = latest[value * 0x9E3779B97F4A7C15 >> 52] = value});
}

void __hls_begin(char *frame) {
  if (getpid() != process)
    stop(FORKED);
  pthread_mutex_lock(&one_call_at_a_time);
  if (!depth++) {
    call++, next_word = 0, kernel_frame = frame;
    log_record((Record){CALL});
  }
}

void __hls_value(int kind, uint64_t value, int is_pointer) {
  if (depth > 1)
    return;
  if (is_pointer) {
    note_pointer((char *)value);
    __hls_pointer(value);
  }
  log_word(kind, 0, next_word++, 0xFF, value);
}

void __hls_access(char *address, size_t size, int writes, int is_pointer) {
  Object *object = object_at(address);
  if (!object)
    return;
  size_t from = address - object->region.start, to = from + size;
  if (object->region.tag <= KERNELS_STREAM) {
    size_t items = from / (KERNELS_STREAM - object->region.tag) + 1;
    streams.most_items = items > streams.most_items ? items : streams.most_items;
  }
  if (!object->words || to > object->region.size) /* the replay says where the kernel strays */
    return;
  if (is_pointer && from % 8)
    stop(PACKED);
  for (size_t word = from / 8; 8 * word < to; word++) {
    Word *state = &object->words[word];
    if (state->call != call)
      *state = (Word){call};
    int bytes = 0xFF << (from > 8 * word ? from % 8 : 0) & (to < 8 * word + 8 ? (1 << to % 8) - 1 : 0xFF);
    if (writes && !state->written) {
      if (change_count == change_room)
        changes = __libc_realloc(changes, (change_room = 2 * change_room + 64) * sizeof *changes);
      changes[change_count++] = (Change){object, word};
    }
    if (writes) {
      state->written |= bytes;
    } else if (bytes & ~state->seen) {
      uint64_t value = value_of(object, word);
      if (is_pointer)
        note_pointer((char *)value);
      if (!state->seen && target_of(value))
        bytes = 0xFF; /* a pointer may be copied in parts, but can be moved only as a whole */
      log_word(INPUT, object->number, word, bytes & ~state->seen, value);
    }
    state->seen |= bytes;
  }
}

void __hls_end(void) {
  if (!--depth) {
    for (Change *change = changes; change_count; change++, change_count--) {
      Object *object = change->object;
      int bytes = object->words[change->word].written;
      log_word(OUTPUT, object->number, change->word, bytes, value_of(object, change->word));
    }
    log_record((Record){END, .target = streams.most_used, .value = streams.most_items});
    flush();
  }
  pthread_mutex_unlock(&one_call_at_a_time);
}

/* hls_stream.h calls the next five. Room is counted as streams.c gives it out. */

unsigned __hls_stream_depth(unsigned item_bytes) { return 1u << (31 - __builtin_clz(STREAM_BYTES / item_bytes)); }

void *__hls_stream_open(unsigned item_bytes) {
  size_t *header = reserve(STREAM_BYTES + 8192);
  if (depth) {
    *header = streams.used += item_bytes;
    streams.most_used = streams.used > streams.most_used ? streams.used : streams.most_used;
  }
  return add_region((char *)header + 4096, STREAM_BYTES, depth ? KERNELS_STREAM - (long)item_bytes : ORDINARY);
}

void __hls_stream_close(char *items, unsigned item_bytes) {
  if (depth && *(size_t *)(items - 4096) == streams.used)
    streams.used -= item_bytes;
  lasting_region(items, 1);
  if (depth)
    memset(recent, 0, sizeof recent);
  munmap(items - 4096, STREAM_BYTES + 8192);
}

void stream_is_empty(void) __asm__("__hls_stream.empty"), stream_is_full(void) __asm__("__hls_stream.full");

void stream_is_empty(void) {
  fputs("An empty hls::stream is read.\n", stderr);
  abort();
}

void stream_is_full(void) {
  fputs("An hls::stream holds more than the limit of 256 MB.\n", stderr);
  abort();
}

/* What the kernel had read by then lets the replay find the line. */
static void on_crash(int number) {
  flush();
  fflush(stdout);
  raise(number);
}

__attribute__((destructor)) static void finish(void) {
  if (depth)
    flush();
}

__attribute__((constructor(101))) static void start(void) {
  process = getpid();
  log_file = open(getenv(LOG_SETTING), O_WRONLY | O_APPEND | O_CLOEXEC);
  setvbuf(stdout, NULL, _IOLBF, 0); /* so that it keeps in step with stderr and with other commands */
  for (const Region *variable = __hls_kernel_variables; variable->start; variable++)
    add_region(variable->start, variable->size, variable->tag);
  for (const Region *variable = __hls_testbench_variables; variable->start; variable++) {
    add_region(variable->start, variable->size, variable->tag);
    if (variable->tag)
      object_for(*variable);
  }
  struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
  for (const int *number = (int[]){SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP, 0}; *number; number++)
    sigaction(*number, &action, NULL);
}
