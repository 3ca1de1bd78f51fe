// An exception passes through functions that have no handler, and so may share a record of .eh_frame.
#include <cstdio>
#include <stdexcept>
#include <vector>

#define APART __attribute__((noinline))

struct Noisy {
    ~Noisy() { std::puts("unwound"); }
};
inline int early = std::puts("early"), late = std::puts("late");
static std::vector<int> numbers{3, 1, 4};

APART int leaf(int x) { return x * 3; }
APART int inner(int x) { return numbers.at(x) + leaf(x) * x; }
APART int middle(int x, int y) { return inner(x) * y + inner(y) * x + leaf(y); }
APART int outer(int x) {
    Noisy noisy;
    return middle(x, x + 1) + 1;
}

int main(int count, char **) {
    int sum = count * 11;
    for (int i = 0; i < 4; i++) {
        try {
            sum += outer(i);
        } catch (const std::out_of_range &) {
            sum += 1000;
        }
    }
    std::printf("%d\n", sum);
}
