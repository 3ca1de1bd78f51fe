/* Ways in which kernels use the types. Prints each check that fails, and then "done". */
#define N 4
#define W 4
#define I 4
#define S 4
#define T 4
#include <ap_fixed.h>
#include <ap_int.h>

#define CHECK(...) ((__VA_ARGS__) ? 0 : printf("line %d: %s\n", __LINE__, #__VA_ARGS__))

using real = ap_fixed<16, 8>;
using clipped = ap_fixed<8, 4, AP_RND, AP_SAT>;

template <class Type, int bytes>
constexpr bool is_plain = sizeof(Type) == bytes && __is_trivially_copyable(Type) && __is_trivially_constructible(Type);
static_assert(is_plain<ap_int<1>, 1> && is_plain<ap_uint<9>, 2> && is_plain<ap_int<17>, 4> && is_plain<real, 2>);
static_assert(is_plain<ap_int<33>, 8> && is_plain<ap_uint<129>, 24> && is_plain<ap_ufixed<4096, 1>, 512>);
static_assert(real::width == 16 && real::iwidth == 8 && ap_uint<5>::width == 5);
static_assert(real(1.5) * real("-0.25") == -0.375 && ap_uint<8>(0xc1)(0, 7) == 0x83 && (ap_int<9>(-7) << 2) == -28);

enum opcode { load = 1, store = 6 };
struct sizes { static const int rows = 3; };
struct byte : ap_uint<8> { using ap_uint<8>::ap_uint; };
union word { ap_uint<32> bits; float number; };

template <int width> int width_of(ap_uint<width>) { return width; }
namespace dsp {
struct sample {};
inline sample operator+(sample, sample) { return {}; }
inline int sum(ap_int<4> a, ap_int<4> b) { return a + b; }
}

void as_builtins() {
    int table[] = {10, 11, 12, 13}, total = 0;
    for (ap_uint<3> i = 0, j = 3; i < N; i++, j--) total += table[i] * j + *(table + i);
    CHECK(total == 110);
    ap_uint<3> code = store;
    switch (code) {
    case store: total = 1; break;
    default: total = 0;
    }
    total += code, total <<= code, total |= code[1];
    CHECK(total == 449 && code == store && code + sizes::rows == 9 && (1 << code) == 64);
    CHECK(width_of(code * code) == 6 && dsp::sum(7, 7) == 14 && byte(200) + byte(100) == 300);

    ap_uint<100> wide = ap_uint<100>(1) << 80;
    CHECK(wide && !!wide && wide(99, 0) && double(wide) == 0x1p80 && wide.to_uint64() == 0);

    real x = -2.75;
    double sum = x;
    int whole = x;
    sum += x;
    CHECK(sum == -5.5 && whole == -2 && x * 0.5 == -1.375 && 1.0f + x == -1.75f && x < -2.5 && code / 4.0 == 1.5);
    CHECK(x.to_ap_int_base() == -2 && x.to_ap_int_base(false) == -3 && x.sign() && !x.iszero());
    x *= 0.5;
    CHECK(x == -1.375);
}

void bits() {
    ap_uint<8> a = 0;
    ap_int<4> b = -1;
    a.set(0), a.set_bit(1, true), a.invert(7), a.clear(0);
    CHECK(a == 0x82 && a.test(7) && !a.get_bit(6) && a[1] + a.bit(7) == 2 && !~a[1] && a[b & 1]);
    CHECK((b, a[0], a(7, 6)) == 0x7a && (a, true) == 0x105 && (a(1, 0), b).length() == 6 && ((b, b) << 4) == 0xf0);
    (a(7, 4), b, a[0]) = "0b101001101";
    CHECK(a == 0xa3 && b == 6 && a(7, 4) - a(3, 0) == 7 && a(1, 0).and_reduce() && !a(7, 4).xor_reduce());
    a(3, 0) = a(7, 4);
    a(7, 4) += 7;
    a[0] = 2;
    a[1] ^= a[0];
    CHECK(a == 0x19 && a(11, 4) == 1 && !a[8]);

    real x;
    x.range() = 0x0180;
    ap_uint<16> image = x.range();
    CHECK(x == 1.5 && image == 0x180 && x(15, 8) << 20 == 1 << 20);
    x.V = ap_uint<16>(0xff00).V;
    ap_ufixed<16, 0> same_bits;
    same_bits.range() = x;
    CHECK(x == -1 && x.V == -256 && same_bits == 255 / 256.0);

    word w;
    w.number = 1;
    CHECK(w.bits(30, 23) == 127);
    memset(&b, 0x0e, sizeof b);
    CHECK(b == -2);
}

void rarer_members() {
    static_assert(__is_same(ap_uint<8>::RType<4, true>::mult, ap_int<12>));
    static_assert(__is_same(real::RType<4, 1, false>::plus, ap_fixed<17, 9>));
    struct { unsigned flags : 3; operator int() const { return 9; } } own = {5};
    ap_uint<4> a(own);
    CHECK((a, own.flags) == 0x900000005 && a.V.to_int() == 9);
    a.write(a.read() + a.get());
    a[0] = own;
    a(3, 2).set(2);
    a.set(a);
    a += real(-0.5);
    real x;
    x.setBits(0x180);
    CHECK(a == 11 && x.lshift<8>() == 384 && x.rshift<9>() == 1.5 / 512 && x.get_bit(-1) && !x.get_bit(1));
}

void volatiles() {
    volatile ap_int<12> port = 5, other;
    volatile real level;
    ap_int<12> copy = port;
    port = copy * 2;
    port += 1;
    other = port;
    copy = other;
    level = port;
    level = level / 4;
    int plain = port;
    double read = level;
    CHECK(copy == 11 && port + other == 22 && plain == 11 && read == 2.75);
}

void extreme_floats() {
    volatile double huge = __builtin_inf(), tiny = 5e-324;
    CHECK(clipped(huge) == 7.9375 && clipped(-huge) == -8 && real(huge) == 0);
    CHECK(real(tiny) == 0 && real(-tiny) == -1 / 256.0 && ap_int<8>(-tiny) == 0 && real(-0.0) == 0);
    CHECK(ap_fixed<8, -1066>(tiny).to_double() == tiny && ap_ufixed<8, 2000>("0x1p1999").to_double() == huge);
}

void wide_tables() {
    static const ap_int<130> table[] = {-3, "0x100000000000000000000000000000001", 2.5};
    static ap_uint<192> state[2] = {1};
    volatile int index = 1;
    const ap_int<130> entry = table[index];
    state[index] = entry;
    CHECK((entry >> 128) == 1 && table[index - 1] + table[index + 1] == -1 && (state[0] ^ state[1])(127, 0) == 0);
}

int main() {
    as_builtins();
    bits();
    rarer_members();
    volatiles();
    extreme_floats();
    wide_tables();
    puts("done");
}
