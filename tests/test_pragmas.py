"""Vitis's unroll and inline pragmas hold whatever the passes, and the others are named beside the result."""

import pytest
from support import cli, cli_json, report

from hls_service.errors import InputError

PROGRAM = """
#define FOUR (2 + 2)
#define UNROLL 4
#define PRAGMA(text) _Pragma(#text)
volatile int seed = 3;
int data[64];
static int leaf(int x) { return x * x + seed; }
static int step(int x) {
%(inline)s
  return leaf(x) ^ 5;
}
int main(void) {
  int sum = 0;
  for (int round = 0; round < seed; round++)
    for (int i = 0; i < 64; i++) %(open)s
%(unroll)s
      sum += step(data[i] += round);
    %(close)s
  return sum & 63;
}
"""


@pytest.fixture
def measure(service, write):
    def measure(unroll="", inline="", passes=(), braces="{}", name="program.c"):
        text = PROGRAM % {"unroll": unroll, "inline": inline, "open": braces[:1], "close": braces[1:]}
        result = report(service, write(text, name), passes=passes)
        assert result.exit_code == 64 * sum((x * x + 3) ^ 5 for x in (0, 1, 3)) & 63
        return result

    return measure


def inner_trips(result):
    """How often the inner loop goes round in each round, if there is one."""
    main = next(function for function in result.functions if function.name == "main")
    return [loop.iterations // 3 for loop in main.loops if loop.depth == 2]


@pytest.mark.parametrize("passes", [(), ("O3",)])
@pytest.mark.parametrize(
    ("pragma", "trips"),
    [
        ("#pragma HLS unroll", []),
        ("#pragma HLS UNROLL FACTOR = 8 skip_exit_check // why not", [8]),
        ("# pragma hls unroll factor=FOUR", [16]),
        ("#pragma HLS UNROLL factor=UNROLL", [16]),
        ("PRAGMA(HLS unroll factor=FOUR * 8)", [2]),
        ("#pragma HLS if (FOUR == 3) unroll\n#pragma HLS if (FOUR == 4) unroll factor=2", [32]),
        ("#if 0\n#pragma HLS unroll\n#endif\nif (round < 9) {\n#pragma HLS unroll factor=16\n}", [4]),
    ],
)
def test_unroll(measure, pragma, trips, passes):
    assert inner_trips(measure(pragma, passes=passes)) == trips


def test_unroll_in_a_body_without_braces(measure):
    assert inner_trips(measure("#pragma HLS unroll factor=4", braces="", name="program.cpp")) == [16]


def test_a_pragma_after_a_label_leaves_the_loops_nested(service, write):
    loops = "for (int i = 0; i < 4; i++)\n inner:\n#pragma HLS unroll factor=2;\n while (n < 28) { n += 7; break; }"
    text = f"int n; int main() {{ {loops} return n; }}"
    assert report(service, write(text)).exit_code == 28


def test_an_inner_loop_that_depends_on_the_outer_one_unrolls_too(service, write):
    loop = "for (int {0} = 0; {0} <= {1}; {0}++) {{\n#pragma HLS unroll\n"
    text = f"volatile int x; int main() {{ {loop.format('i', 4)} {loop.format('j', 'i')} x++; }} }} return x; }}"
    result = report(service, write(text))
    assert result.exit_code == 15 and not result.functions[0].loops


def test_unroll_off_holds_in_the_baseline(service, write):
    text = "int a[8]; volatile int x; int main() { for (int i = 0; i < 8; i++) {\n%s\n a[i] += x; } return a[x]; }"
    plain, kept = (report(service, write(text % it), passes=["O3"]) for it in ("", "#pragma HLS unroll off=true"))
    assert not plain.functions[0].loops and kept.functions[0].loops[0].iterations == 8


def test_a_factor_may_be_a_parameter_of_a_template(service, write):
    text = """volatile int x;
    template <int N> constexpr int count(int n) { int s = 0; for (int i = 0; i < 32; i++) {
    #pragma HLS unroll factor=N
    s += n >> i; } return s; }
    static_assert(count<2>(1) == 1);
    int main() { return count<2>(x) + count<8>(x); }"""
    functions = report(service, write(text, "program.cpp")).functions
    assert sorted(loop.iterations for function in functions for loop in function.loops) == [4, 16]


@pytest.mark.parametrize(
    ("pragma", "passes", "functions"),
    [
        ("", (), {"main", "step", "leaf"}),
        ("#pragma HLS inline", (), {"main", "leaf"}),
        ("#pragma HLS INLINE recursive", (), {"main"}),
        ("", ("O3",), {"main"}),
        ("#pragma HLS inline off", ("O3",), {"main", "step"}),
    ],
)
def test_inline(measure, pragma, passes, functions):
    assert {function.name for function in measure(inline=pragma, passes=passes).functions} == functions


def test_a_pragma_in_a_header(service, write):
    write("static inline int twice(int x) {\n#pragma HLS inline off\nreturn 2 * x; }", "twice.h")
    path = write('#include "twice.h"\nvolatile int x; int main() { return twice(x); }')
    assert len(report(service, path, passes=["O3"]).functions) == 2


def test_bad_pragmas_name_their_line(measure):
    with pytest.raises(InputError, match=r"program\.c:16: the factor of an unroll pragma must be a constant"):
        measure("#pragma HLS unroll factor=round")
    with pytest.raises(InputError, match=r"program\.c:16:\d+: error: use of undeclared identifier 'WIDE'"):
        measure("#pragma HLS unroll factor=WIDE")


def test_what_is_not_modelled_is_said_beside_the_result(write, tmp_path):
    def program(pragmas):
        return write(PROGRAM % {"unroll": pragmas, "inline": "", "open": "{", "close": "}"})

    path = program("#pragma HLS PIPELINE II=1\n#pragma HLS array_partition variable=data complete")
    tuned = cli("tune", path, "--evaluations", 2, "-o", tmp_path / "out")
    assert "asks for array_partition, pipeline, which we do not model, so this is no comparison" in tuned.stdout
    assert '"pipeline"' in (tmp_path / "out/result.json").read_text()
    harmless = "#pragma HLS pipeline off\n#pragma HLS loop_tripcount max=64\n#ifdef FAST\n#pragma HLS dataflow\n#endif"
    assert "not_modelled" not in cli_json("cycles", program(harmless))
