// Templates, classes, references, lambdas, and objects that are built before main.
#include <cstdint>
#include <cstdio>

volatile int seed = 5;

template <typename T, int N> class Ring {
public:
    explicit Ring(T first) { for (T &cell : cells) cell = first++; }
    T &operator[](int i) { return cells[i % N]; }
private:
    T cells[N];
};

struct Pair { int32_t a; double b; Pair swapped() const; };
Pair Pair::swapped() const { return {static_cast<int32_t>(b), static_cast<double>(a)}; }

Ring<int16_t, 6> ring(seed);

static int counter() { static int count = seed * 2; return ++count; }

int main()
{
    int total = 0;
    auto add = [&](int x) { total += x; };
    for (int i = 0; i < 20; i++)
        add(ring[i]++ + counter());
    Pair pair = Pair{total, 2.5}.swapped();
    std::printf("%d %g\n", pair.a, pair.b);
}
