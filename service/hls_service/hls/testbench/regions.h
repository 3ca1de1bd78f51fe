/* Knows which variable, stack slot or heap block of the testbench an address lies in. */

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* A positive tag numbers a variable that the kernel shares with the testbench, or one of its constants. */
enum { ORDINARY = 0, KERNELS_OWN = -1, KERNELS_STREAM = -2 };

typedef struct {
  char *start;
  size_t size;
  long tag;
} Region;

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

static void *regions;
static pthread_mutex_t regions_lock = PTHREAD_MUTEX_INITIALIZER;
static __thread int is_busy; /* what we allocate for ourselves is no region */
static __thread Region *slots;
static __thread size_t slot_count, slot_room;

/* The end counts as inside, since C may point there. Every region is padded, so no other starts there. */
static int holds(const Region *region, const char *address) {
  return (uintptr_t)address - (uintptr_t)region->start <= region->size;
}

static int by_address(const void *first, const void *second) {
  const Region *one = first, *other = second;
  return one->start + one->size < other->start ? -1 : other->start + other->size < one->start;
}

static int lock(void) { return !is_busy && (is_busy = !pthread_mutex_lock(&regions_lock)); }
static void unlock(void) { is_busy = pthread_mutex_unlock(&regions_lock); }

static void *add_region(void *start, size_t size, long tag) {
  if (start && lock()) {
    Region *region = __libc_malloc(sizeof *region);
    *region = (Region){start, size, tag};
    tsearch(region, &regions, by_address);
    unlock();
  }
  return start;
}

/* The size is 0 if there is none. */
static Region lasting_region(const char *address, int forget) {
  Region key = {(char *)address}, found = {0};
  if (address && lock()) {
    Region **node = tfind(&key, &regions, by_address), *region = node ? *node : NULL;
    found = region ? *region : found;
    if (region && forget) {
      tdelete(&key, &regions, by_address);
      __libc_free(region);
    }
    unlock();
  }
  return found;
}

static Region region_at(const char *address) {
  Region found = lasting_region(address, 0);
  for (size_t i = slot_count; !found.start && i--;)
    if (holds(&slots[i], address))
      found = slots[i];
  return found;
}

/* For memory that we did not see being made: a mapped file, the arguments, another thread's stack. */
static Region mapping_at(const char *address) {
  Region found = {0};
  FILE *maps = fopen("/proc/self/maps", "re");
  for (char *start, *end; maps && fscanf(maps, "%p-%p%*[^\n]", &start, &end) == 2;)
    if (start <= address && address < end)
      found = (Region){start, end - start};
  if (maps)
    fclose(maps);
  return found;
}

/* Pages that cost nothing until they are touched. */
static void *reserve(size_t size) {
  void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    perror("cannot reserve memory for the recording");
    _Exit(1);
  }
  return start;
}

/* The testbench's functions call these three. */

size_t __hls_enter(void) { return slot_count; }
void __hls_leave(size_t count) { slot_count = count; }

void __hls_slot(char *start, size_t size) {
  if (slot_count == slot_room)
    slots = __libc_realloc(slots, (slot_room = 2 * slot_room + 64) * sizeof *slots);
  slots[slot_count++] = (Region){start, size};
}

/* These take the place of the C library's own, for `new` too. */

void *malloc(size_t size) { return add_region(__libc_malloc(size), size, ORDINARY); }
void *calloc(size_t count, size_t size) { return add_region(__libc_calloc(count, size), count * size, ORDINARY); }
void *memalign(size_t step, size_t size) { return add_region(__libc_memalign(step, size), size, ORDINARY); }
void *aligned_alloc(size_t step, size_t size) { return memalign(step, size); }
int posix_memalign(void **start, size_t step, size_t size) { return (*start = memalign(step, size)) ? 0 : ENOMEM; }

void free(void *start) {
  lasting_region(start, 1);
  __libc_free(start);
}

void *realloc(void *start, size_t size) {
  lasting_region(start, 1);
  return add_region(__libc_realloc(start, size), size, ORDINARY);
}
