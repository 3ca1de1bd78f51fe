int total;
static volatile int sink;

int mix(int x) { return (x * 31 ^ x >> 3) & 0xffff; }

int walk(int (*leaf)(int), int levels) {
    int kept = sink, found = levels ? walk(leaf, levels - 1) : leaf(0);
    sink = kept;
    return found;
}
