int total;
static volatile int sink;

int mix(int x) {
    static const void *const ways[] = {&&done, &&halve, &&step, &&halve};
    x = (x * 31 ^ x >> 3) & 0xffff;
    goto *ways[x & 3];
halve:
    x /= 2;
    goto *ways[x & 2];
step:
    x += 7;
done:
    return x;
}

int walk(int (*leaf)(int), int levels) {
    int kept = sink, found = levels ? walk(leaf, levels - 1) : leaf(0);
    sink = kept;
    return found;
}
