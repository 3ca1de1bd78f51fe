/* Ways in which testbenches use the types. Prints each check that fails, and then "done". */
#include <ap_fixed.h>
#include <algorithm>
#include <complex>
#include <map>
#include <vector>

using namespace std;

#define CHECK(...) ((__VA_ARGS__) ? 0 : printf("line %d: %s\n", __LINE__, #__VA_ARGS__))
#define PRINTS(expected, ...) CHECK((ostringstream() << __VA_ARGS__).str() == expected)

using number = ap_fixed<60, 30>;

void integers() {
    ap_int<14> small = 10, negative = -26;
    ap_uint<72> wide("ab0000000000000001", 16);
    CHECK(small.to_string() == "0b01010" && small.to_string(8) == "0o12" && small.to_string(AP_HEX) == "0x0a");
    CHECK(negative.to_string(16) == "-0x1a" && negative.to_string(16, false) == "0x3fe6");
    CHECK(negative.to_string(2) == "0b11111111100110" && negative.to_string(10) == "-26");
    PRINTS("3154393236604333326337 0xAB0000000000000001", wide << ' ' << hex << wide);
    PRINTS("  -26 230 0 0o12", setw(5) << negative << ' ' << negative(7, 0) << ' ' << small[0] << ' ' << oct << small);
    PRINTS("-1 -1.5", ap_int<129>(-1) << ' ' << (ap_fixed<128, 119>(-1.5)));
    PRINTS("2800a", hex << (small, small));
}

void fixed_point() {
    ap_fixed<10, 4> x = -2.703125;
    CHECK(x.to_string() == "0b11101.010011" && x.to_string(10) == "-2.703125" && x.to_string(16) == "-0x2.b4p0");
    CHECK(ap_fixed<5, 8>(-64).to_string(10) == "-64" && ap_ufixed<5, -2>(0.1).to_string(10) == "0.09375");
    PRINTS("-2.70313 -2.7 0b01010011", x << ' ' << fixed << setprecision(2) << x << ' ' << x(7, 0));
    PRINTS("0 12000000", number(0) << ' ' << number(12e6));
    PRINTS("1.23457e+06 1e+06", number(1234567) << ' ' << number(999999.5));
    PRINTS("0.000976563 6.10352e-05 10", number(0x1p-10) << ' ' << number(0x1p-14) << ' ' << number(9.9999999));
    PRINTS("******1.5", setfill('*') << setw(5) << number(1.5));
}

void reading() {
    istringstream in("-12 0x1f 1.25 5 ff");
    ap_int<8> a, b, c;
    number x;
    in >> a >> b >> x >> b(7, 5) >> hex >> c;
    CHECK(a == -12 && b == -65 && x == 1.25 && c == -1);
    CHECK(!(in >> a) && a == -12);
}

void containers() {
    vector<ap_int<9>> numbers = {3, -200, 7};
    sort(numbers.begin(), numbers.end());
    map<ap_uint<80>, int> counts = {{5, 1}};
    CHECK(numbers[0] == -200 && max(numbers[1], numbers[2]) == 7 && counts[5] == 1 && vector<number>(2)[1] == 0);

    complex<number> z(1.5, -2), w(0.5, 1);
    CHECK(z * w == complex<number>(2.75, 0.5) && (z + w).imag() == -1 && conj(z).imag() == 2 && norm(z) == 6.25);
    complex<ap_int<8>> n(3, 4);
    n *= n;
    PRINTS("(-7,24) (-1.5,2)", n << ' ' << -z);
}

int main() {
    integers();
    fixed_point();
    reading();
    containers();
    puts("done");
}
