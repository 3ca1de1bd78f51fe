"""Kernels with their testbenches, for the tests of replays and of Verilog."""

C = "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"

MANY_KINDS = """
#include <sys/mman.h>
typedef struct node { char tag; double weight; struct node *next; } node;
typedef struct { short low; long high; } pair;
typedef struct { int values[9]; float x, y; } large;
int calls; long total;
static node *kept;
static pair top(node *list, large by_value, float *mapped, const char *text, int **found, int *begin, int *end) {
  static int state[4];
  pair result;
  for (node *at = kept ? kept : list; at; at = at->next) { node copy = *at; copy.weight *= 2; *at = copy; }
  kept = list;
  for (*found = begin; begin != end; begin++) if (*begin > **found) *found = begin;
  mapped[1000] = sinf(by_value.x) / by_value.values[8];
  by_value.values[0]++;
  state[calls++ % 4] += strlen(text);
  total += 1L << 40;
  result.low = state[0], result.high = total;
  return result;
}
int main(int argc, char **argv) {
  node *last = calloc(1, sizeof *last), first = {'a', 1.5, last};
  float *mapped = mmap(0, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  large big = {{0}, 0.7f};
  for (int n = 1; n < 7; n++) {
    int numbers[n], *found;
    for (int i = 0; i < n; i++) numbers[i] = i * 7 % 5;
    big.values[8] = n - 1;
    pair result = top(&first, big, mapped, argv[1], &found, numbers, numbers + n);
    assert(found == numbers + (n < 3 ? n - 1 : 2) && !big.values[0] && result.high == (long)n << 40);
  }
  printf("%g %d %s", first.weight, calls, argv[1]);
}
"""

PADDED = """
typedef struct { char kind; int value; char last; } packet;
typedef struct { unsigned char shift; long bias; } setting;
typedef struct { const int *table; } context;
static const int low[] = {1, 2}, high[] = {30, 40};
static packet make(packet *from, int n) {
  packet made = *from;
  for (int i = 0; i < 2; i++) {
    UNROLL
    made.value += n;
  }
  return made;
}
static packet top(packet *in, packet *out, setting *how, context *state) {
  setting copy = *how;
  packet fresh;
  state->table = state->table == low ? high : low;
  out[0] = make(in, state->table[1] << copy.shift);
  fresh.kind = fresh.last = fresh.value = 1;
  out[1] = make(&fresh, 1);
  return out[1];
}
int main(void) {
  packet in, out[2];
  setting how;
  context state = {0};
  void *stale = (char *)calloc(1024, 1) + 512;
  memset(&in, 0x55, sizeof in), memset(out, 0x77, sizeof out), memcpy(&how, &stale, 8);
  in.kind = in.value = in.last = how.bias = 0, how.shift = 1;
  for (int call = 0; call < 3; call++) printf("%d ", top(&in, out, &how, &state).value + out[0].value);
}
"""
