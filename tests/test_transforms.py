"""Our own transformations save cycles, and keep a program right on inputs that the profile never saw."""

import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_texts import C
from support import KERNELS

from hls_gym.benchmarks import find_benchmark, make_benchmark
from hls_service.errors import InputError, SizeLimit
from hls_service.hls.hardware_actions import CLEAN, HARDWARE_PASSES, LAST
from hls_service.hls.program import Program
from hls_service.llvm.passes import split_actions
from hls_service.llvm.transforms.multiplication import signed_digits

PLAIN = "sroa simplifycfg"
WHOLE_LOOPS = "unroll<*;1> O3"


@pytest.fixture
def load(service, write):
    """Gives a function that runs passes. Every run is checked against the unoptimised one, or the testbench's."""

    def load(text, top=None):
        program = Program(make_benchmark(write(C + text), top=top).source, service=service)
        return lambda passes, name="Report": service.observe(program, tuple(split_actions(passes)), name, is_last=True)

    return load


def calls_of(report):
    return {function.symbol: function.calls for function in report.functions}


@pytest.mark.parametrize("seed", range(24))
def test_random_hardware_actions_keep_programs_right_and_states_exact(service, seed):
    choose = random.Random(seed)
    name = f"generator://csmith-v0/{seed // 8}" if seed % 8 == 0 else choose.choice(list(KERNELS.benchmark_uris()))
    program, actions = Program(find_benchmark(name).source), ("sroa", *choose.choices(HARDWARE_PASSES, k=5))
    try:
        assert service.observe(program, actions, "Cost", is_last=True).cycles > 0
    except SizeLimit:
        actions = actions[:3]
    text = service.observe(program, actions, "Ir", is_last=True)
    assert text == service.observe(program, actions, "Ir", checkpoint=3, is_last=True)


NEST = """volatile int a[24][30], rows = 24;
static int weigh(int x) { return x * 3 + rows; }
int main(void) {
  int sum = 0, n = rows;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 30; j++)
      sum += a[i][j] ^ j;
  for (int i = 0; i < 10; i++) sum += weigh(sum);
  return weigh(sum) & 127;
}"""


def trips(report):
    return {loop.place: loop.iterations for function in report.functions for loop in function.loops}


@pytest.mark.parametrize(
    ("action", "inner", "last"),
    [
        ("", 720, 10),
        ("unroll<program.c:11;5>", 144, 10),
        ("unroll<program.c:11;full>", None, 10),
        ("unroll<hot1;near8>", 72, 10),
        ("unroll<hot3;2> unroll<hot9;2> unroll<other.c:11;2>", 720, 5),
        ("unroll-small<100>", 720, None),
    ],
)
def test_a_given_loop_is_unrolled_by_a_given_factor(load, action, inner, last):
    found = trips(load(NEST)(f"{WHOLE_LOOPS} {action}"))
    assert (found.get("program.c:11"), found.get("program.c:13")) == (inner, last)


def test_no_action_overrides_a_pragma(load):
    run = load(NEST.replace("sum += a[i][j] ^ j;", '{ _Pragma("HLS unroll factor=2") sum += a[i][j] ^ j; }'))
    assert trips(run(f"{WHOLE_LOOPS} unroll<*;3> unroll-small<3000>"))["program.c:11"] == 360


def test_a_given_call_is_inlined(load):
    run = load(NEST)
    assert [calls_of(run(it)).get("weigh") for it in ("", "inline-call<weigh;program.c:13>", "inline-call<*;*>")] == [
        11,
        1,
        None,
    ]


@pytest.mark.parametrize("action", ["unroll", "unroll<a.c;2>", "unroll<a.c:1;-2>", "balance<3>", "unroll-small<hot;2>"])
def test_a_malformed_action_shows_its_form(load, action):
    with pytest.raises(InputError, match=r"cannot run the pass .* Write "):
        load(NEST)(action)


# The arrays lie at every distance, so a check that is too generous by one element gives a wrong result.
SLIDING = """
int main(void) {
  static int memory[900];
  for (int n = -1; n < 5; n++)
    for (int distance = -70; distance < 70; distance++) {
      for (int i = 300; i < 600; i++) memory[i] = i * i % 61;
      top(memory + 450, memory + 450 + distance, n);
    }
}"""


@pytest.mark.parametrize(
    "body",
    [
        "for (int i = 0; i < n; i++) a[i] = b[i] + b[0] + 1;",
        "for (int i = n; i >= 0; i--) a[2 * i - 3] += b[n - i] * b[1];",
        "for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) a[i * n + j] += b[i - j] + b[j * n];",
        "for (int i = 0; i < 20; i += 8) for (int j = 0; j < 3; j++) a[i + j] += b[i] + b[0];",
        "for (unsigned i = 0; i < 9; i++) a[i + 1] += b[b[0] & 7] + 1;",
        "for (unsigned i = 0; i < 8; i++) for (unsigned k = 0; k < i; k++) a[i] += b[k];",
        "for (unsigned char i = 0; i < 9; i++) if (i > n) a[i] += b[n] + 1;",
    ],
)
def test_overlap_is_checked_at_run_time(load, body):
    run = load(f"void top(int *a, int *b, int n) {{ {body} }} {SLIDING}", "top")
    calls = calls_of(run(f"{PLAIN} check-overlap O3"))
    assert calls["top"] / 3 < calls["top.apart"] < calls["top"]


@pytest.mark.parametrize(
    "body",
    [
        "for (int i = 0; i < n; i++) a[b[i] % 7] = b[0] + 1;",
        "for (int i = 0; b[i] > 40 && i != 9; i++) a[i] = b[0] + 1;",
        "for (int i = 0; i < n; i++) { a[i] = b[0] + 1; a++; }",
        "for (int i = 0; i < n; i++) { a[i] = b[0] + 1; memmove(a, b, 8); }",
    ],
)
def test_no_overlap_is_assumed_away(load, body):
    text = load(f"void top(int *a, int *b, int n) {{ {body} }} {SLIDING}", "top")(f"{PLAIN} check-overlap", "Ir")
    assert "top.apart" not in text


def test_arrays_that_are_apart_let_a_product_overlap_its_work(load):
    run = load(
        """void top(int n, double c[8][24], double a[8][8], double b[8][24]) {
          for (int i = 0; i < 8; i++) for (int k = 0; k < 8; k++)
            for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
        }
        struct { double c[8][24], a[8][8], b[8][24]; } all = {{{1}}, {{2}}, {{3}}};
        int main(void) { top(24, all.c, all.a, all.b); }""",
        "top",
    )
    unrolled = f"{WHOLE_LOOPS} unroll<hot1;near8> {' '.join(CLEAN)}"
    assert 5 * run(f"{PLAIN} check-overlap {unrolled}").cost.cycles < run(f"{PLAIN} {unrolled}").cost.cycles


@pytest.mark.parametrize(("limit", "is_kept"), [("k < j", True), ("k <= j", False)])
def test_an_element_stays_in_a_register_only_if_nothing_else_can_touch_it(load, limit, is_kept):
    run = load(
        f"""void top(int n, unsigned a[6][6]) {{
          for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; {limit}; k++) a[i][j] += a[i][k] * k;
        }}
        int main(void) {{ unsigned a[6][6]; memset(a, 3, sizeof a); top(6, a); top(0, 0); }}""",
        "top",
    )
    before, after = (run(f"{PLAIN} {it}", "Ir") for it in ("early-cse licm early-cse", "keep-accumulators"))
    assert ("hls.spare" in after) == is_kept and (after == before) != is_kept
    assert run(f"{PLAIN} keep-accumulators O3").cost.cycles > 0


def test_if_conversion_guards_loads_and_stores(load):
    run = load(
        """int top(int *a, int *maybe, int n) {
          int sum = 0;
          for (int i = 0; i < 32; i++) { if (i < n) { if (a[i] & 1) a[i] += *maybe; else sum += a[i]; } else sum--; }
          return sum;
        }
        int main(void) { int a[5] = {1, 2, 3, 4, 5}, even[2] = {2, 4}, x = 7;
          top(a, &x, 5); top(even, 0, 2); top(0, 0, 0); }""",
        "top",
    )
    blocks = [len(run(f"{PLAIN} loop-rotate simplifycfg if-convert<*;{size}>").functions[0].blocks) for size in (1, 64)]
    assert blocks[1] == 3 < blocks[0]


@settings(max_examples=25)
@given(
    kind=st.sampled_from(["int", "unsigned", "short", "unsigned char", "long long", "_BitInt(20)"]),
    divisors=st.lists(
        st.integers(-(2**31), 2**32 - 1).filter(bool) | st.sampled_from([2, 3, 7, -7, 10, 64, -8, 641]),
        min_size=6,
        max_size=6,
    ),
)
def test_division_by_a_constant(service, tmp_path_factory, kind, divisors):
    uses = "".join(
        f"if ((T){d}LL && (T){d}LL != (T)-1) {{ T q = x / (T){d}LL, r = x % (T){d}LL; h = (h * 31 + q) * 31 + r; }}"
        for d in divisors
    )
    edges = [
        0,
        1,
        -1,
        2**31 - 1,
        -(2**31),
        2**19,
        2**15,
        *(m * d + e for d in divisors for m in (1, -1, (2**32 - 1) // abs(d)) for e in (-1, 0)),
    ]
    path = tmp_path_factory.mktemp("division") / "program.c"
    path.write_text(
        f"""{C}typedef {kind} T; volatile long long edges[] = {{{", ".join(f"{it}LL" for it in edges)}}};
        int main(void) {{ unsigned long long h = 0;
          for (int i = 0; i < {len(edges)}; i++) {{ T x = edges[i]; {uses} }}
          printf("%llx", h); }}"""
    )
    program = Program(find_benchmark(path).source)
    plain, multiplied = (service.observe(program, ("sroa", *it), "Cost") for it in ((), ("divide-by-multiplying",)))
    assert multiplied.cycles < plain.cycles or kind in ("long long", "unsigned char", "short")


def test_a_chain_becomes_a_tree(load):
    terms = " + ".join(f"(x >> {n})" for n in range(16))
    run = load(f"int top(unsigned x) {{ return {terms}; }} int main(void) {{ top(-1); top(77); }}", "top")
    assert (run("sroa").call_cycles[0], run("sroa balance").call_cycles[0]) == (8, 2)


def test_state_goes_into_registers_and_is_kept_between_calls(load):
    run = load(
        """static int state[3], indexed[4];
        int top(int *a) {
          for (int i = 0; i < 20; i++) { a[i] += state[0]; state[0] = state[2]; state[2] += a[i] + indexed[i & 3]++; }
          return state[0];
        }
        int main(void) { int a[20] = {1}; top(a); top(a); }""",
        "top",
    )
    assert run(f"{PLAIN} globals-to-registers<2>").cost.cycles < run(f"{PLAIN} globals-to-registers<1>").cost.cycles


def test_short_copies_lose_their_loops(load):
    run = load(
        """typedef struct { int x[6]; } row;
        void top(row *a, char *text) { a[0] = a[1]; memset(a + 1, text[0], sizeof *a); memmove(text + 1, text, 5); }
        int main(void) { row a[2] = {{{0}}, {{1, 2, 3}}}; char text[] = "abcdef"; top(a, text); }""",
        "top",
    )
    assert [len(run(f"sroa expand-copies<{size}>").functions) for size in (4, 5, 6)] == [4, 3, 1]


def test_an_agent_has_the_hardware_actions_with_a_mask(make):
    env = make(benchmark="kernels-v0/xtea", passes="hardware", episode_length=2).unwrapped
    env.reset()
    masked = [name for name, is_valid in zip(env.passes.names, env.action_masks(), strict=True) if not is_valid]
    assert masked and all("<hot" in name for name in masked)
    env.step(1)
    reward = env.step(next(at for at, name in enumerate(env.passes.names) if "unroll<hot;near8>" in name))[1]
    assert reward > 0 and env.validate().okay()


@pytest.mark.parametrize(
    "body",
    [
        "for (int i = 0; i < 12; i++) a[i] = b[i] * 3 + b[0];",
        "for (int i = 0; i < 8; i++) { a[i * n] += b[i ^ n]; b[-i] ^= a[i + 1]; }",
        "for (int i = 0; i < 8; i++) ((char *)a)[i + 3] = ((short *)b)[i] + a[n];",
        "for (int i = 8; i > 0; i--) a[i] += a[i - n] + a[n] + b[b[i] & 3];",
    ],
)
def test_addresses_are_checked_on_each_trip(load, body):
    run = load(f"void top(int *a, int *b, int n) {{ {body} }} {SLIDING}", "top")
    unrolled = f"{WHOLE_LOOPS} unroll<hot1;4> instcombine simplifycfg"
    before, after = run(unrolled), run(f"{unrolled} check-addresses<hot1>")
    assert len(after.functions[0].blocks) == len(before.functions[0].blocks) + 3
    assert run(f"{unrolled} check-addresses<*> {' '.join((*CLEAN, *LAST))}").cost.cycles > 0


def test_checked_addresses_let_the_trips_overlap(load):
    run = load(
        """void top(float *a, int *order) { for (int i = 0; i < 64; i++) a[i] = a[i] * a[order[0] - i] + 1; }
        int main(void) { float a[200] = {1}; int order[] = {199}; top(a, order); }""",
        "top",
    )
    unrolled = f"{WHOLE_LOOPS} unroll<hot1;8> {' '.join(CLEAN)}"
    assert 3 * run(f"{unrolled} check-addresses<hot>").cost.cycles < run(unrolled).cost.cycles


_PLACES = st.tuples(st.sampled_from(["a", "b", "own"]), st.sampled_from(["char", "short", "int"]), st.integers(0, 5))


@settings(max_examples=12)
@given(
    runs=st.lists(st.tuples(_PLACES, _PLACES, st.integers(1, 5), st.sampled_from(["", "+ n"])), min_size=2, max_size=4)
)
def test_widened_accesses_keep_their_order(service, tmp_path_factory, runs):
    copies = (
        " = ".join(f"((unsigned {kind} *){array})[{at + step}]" for array, kind, at in (target, source)) + f"{change};"
        for target, source, length, change in runs
        for step in range(length)
    )
    path = tmp_path_factory.mktemp("widening") / "program.c"
    path.write_text(
        f"""static int own[10] = {{77777777, 88888888, 99999999}};
        __attribute__((noinline)) void top(int *a, int *b, int n) {{ {"".join(copies)} }}
        int main(void) {{ unsigned h = 0; int m[30];
          for (int d = -4; d < 5; d++) {{
            for (int i = 0; i < 30; i++) m[i] = i * 70104703;
            top(m + 10, m + 10 + d, d); top(own, m, d);
            for (int i = 0; i < 30; i++) h = h * 31 + m[i] + own[i % 10];
          }}
          return h % 251; }}"""
    )
    program = Program(find_benchmark(path).source)
    assert service.observe(program, ("sroa", "widen-accesses<8>"), "Cost").cycles > 0


def test_a_copy_through_pointers_moves_words(load):
    run = load(
        """char from[256] = "abc", to[256];
        int main(void) { char *p = from, *q = to; for (int n = 256; n--;) *q++ = *p++;
          return ((volatile char *)to)[2]; }"""
    )
    cycles = [
        run(f"{PLAIN} {first} unroll<*;32> instcombine simplifycfg {last}").cost.cycles
        for first, last in [("", "widen-accesses<8>"), ("index-pointers", ""), ("index-pointers", "widen-accesses<8>")]
    ]
    assert cycles[0] > 2 * cycles[1] > 6 * cycles[2]


def test_a_pointer_into_either_of_two_arrays_stays_a_pointer(load):
    run = load(
        """int a[9] = {1, 2, 3}, b[9] = {4, 5, 6};
        int main(void) { int *p = a, *q = b + 8, sum = 0;
          for (int i = 0; i < 8; i++) { sum = sum * 3 + *p++ + *q; q -= i & 1; if (i == 2) p = b; }
          return sum & 127; }"""
    )
    assert [run(f"{PLAIN} {it}", "Ir").count("phi ptr") for it in ("", "index-pointers")] == [2, 1]
    assert run(f"{PLAIN} index-pointers").cost.cycles > 0


@given(st.integers(-(2**63), 2**63))
def test_signed_digits_are_sparse_and_add_up(number):
    added, taken = signed_digits(number)
    assert sum(2**it for it in added) - sum(2**it for it in taken) == number
    assert all(high - low > 1 for low, high in pairwise(sorted(added + taken)))


def test_constant_factors_need_no_multiplier(load):
    run = load(
        """unsigned top(unsigned x) { return x * 255 ^ x * -6 ^ x * -1025 ^ x * 0x80000003; }
        int main(void) { top(1); top(-1); top(123456789); }""",
        "top",
    )
    dsps = [run(f"sroa multiply-by-shifting<{size}>").cost.area.dsps for size in (1, 2, 3)]
    assert dsps[0] > dsps[1] > dsps[2] == 0


def test_choices_take_fewer_cycles(load):
    steps = "".join(f"x < {10 * n} ? y + {n * n} : " for n in range(1, 9))
    largest = "".join(f"m = m > (y ^ {n * 37}) ? m : y ^ {n * 37};" for n in range(8))
    run = load(
        f"""int top(int x, int y) {{ int m = x; {largest} unsigned u = {steps} 0;
          u = u < 70 ? u : 70; u = u > (unsigned)y ? u : y; return m < (int)u ? m + 1 : u; }}
        int main(void) {{ for (int x = -15; x < 400; x += 9) top(x, x * x % 101 - 20); }}""",
        "top",
    )
    flat = f"{PLAIN} early-cse if-convert<*;200> instcombine"
    cycles = [run(f"{flat} {it}").cost.cycles for it in ("", "balance", "balance mask-selects<*>")]
    assert cycles[0] > 1.5 * cycles[1] > 1.8 * cycles[2]


NEST_OF_EIGHT = """void top(unsigned *restrict a, const unsigned *restrict b, int n) {
  for (int i = 0; i < 8; i++) { %s for (int j = 0; j < 8; j++) %s %s }
}
int main(void) { unsigned a[99] = {1, 2, 3}, b[64];
  for (int n = 9; n >= 0; n--) { for (int i = 0; i < 64; i++) b[i] = i * n %% 64; top(a, b, n); }
}"""


@pytest.mark.parametrize(
    ("before", "inner", "after", "is_jammed"),
    [
        ("unsigned s = a[i];", "s = s * 3 + b[8 * i + j];", "a[i] = s;", True),
        ("", "a[j] = a[j] * 3 + b[8 * i + j];", "", True),
        ("", "a[b[8 * i + j]] = 8 * i + j;", "", False),
        ("", "a[i + j] = 8 * i + j;", "", False),
        ("", "a[i * n + j] = 8 * i + j;", "", False),
        ("", "a[j * n] = a[j * n] * 3 + b[8 * i + j];", "", False),
        ("unsigned s = a[i * n];", "s = s * 3 + b[8 * i + j];", "a[i * n] = s;", False),
        ("unsigned s = ((unsigned char *)a)[4 * i + 1];", "s = s * 777 + b[j];", "a[i + 1] = s;", False),
    ],
)
def test_trips_are_jammed_only_if_that_is_right_for_any_input(load, before, inner, after, is_jammed):
    run = load(NEST_OF_EIGHT % (before, inner, after), "top")
    plain, jammed = (run(f"{WHOLE_LOOPS} {it}").cost.cycles for it in ("", "jam<*;2>"))
    assert (jammed < plain) == is_jammed


def test_a_loop_that_a_goto_enters_keeps_its_accesses(load):
    body = "int i = 1; if (n > 2) a[20]++; else goto in; for (; i < n; i++) { a[9] ^= i; in: a[0] += a[1] * 3 + i; }"
    run = load(f"void top(int *a, int *b, int n) {{ {body} }} {SLIDING}", "top")
    assert run(f"{PLAIN} keep-accumulators verify").cost.cycles > 0
