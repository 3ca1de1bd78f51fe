// Needs every shared unit, in each width that the area estimate lists.

// Unlike char and short, a _BitInt is not widened to int.
#define DIVIDE(type) { volatile type x = 7; x = x / x; x = x % x; }
#define INTEGERS(bits) DIVIDE(_BitInt(bits)) DIVIDE(unsigned _BitInt(bits))
#define FLOATS(type) { volatile type x = 7; x = x + x; x = x * x; x = x / x; x = x - x; whole = x; x = whole; }

int main(void) {
  volatile int whole;
  volatile float narrow = 1;
  volatile double wide = narrow;
  narrow = wide;
  INTEGERS(8) INTEGERS(16) INTEGERS(32) INTEGERS(64)
  FLOATS(float) FLOATS(double)
  return 0;
}
