"""The circuits simulate to the right output in exactly the predicted cycles."""

import random
import subprocess

import pytest
from kernel_texts import MANY_KINDS, PADDED, C
from support import ROOT, cli, cli_json

from hls_gym.benchmarks import find_benchmark, make_benchmark
from hls_gym.circuits import make_design, save_design
from hls_service.errors import Miscompile, Unsynthesisable
from hls_service.hls.program import Program
from hls_service.hls.verilog.simulation import simulate
from hls_service.llvm.passes import AUTOPHASE_PASSES


def tool(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def check(service, tmp_path):
    """Lints a design and runs it, in Verilator or in Icarus, which starts sooner and runs slower."""

    def check(benchmark, *passes, clock_ns=None, icarus=False):
        program = Program(find_benchmark(benchmark).source, clock_ns, service)
        report = service.observe(program, passes, "Report", is_last=True)
        design, folder = make_design(service, program, passes), tmp_path / "a circuit"
        save_design(design, folder)
        assert tool("verilator", "--lint-only", "-Wall", *design.sources, cwd=folder) == ""
        if icarus:
            tool("iverilog", "-g2005", "-o", tmp_path / "run", "test/testbench.v", *design.sources, cwd=folder)
            verdict = f"\nPASS: {report.cost.cycles} cycles"
            assert tool("vvp", "-n", tmp_path / "run", cwd=folder).startswith(report.output + verdict)
        else:
            result = simulate(design)
            assert (result.cycles, result.output) == (report.cost.cycles, report.output)
            assert result.call_cycles == list(report.call_cycles or [result.cycles])
        return design

    return check


@pytest.mark.parametrize(
    ("benchmark", "passes"),
    [
        ("kernels-v0/nbody_float", ()),
        ("kernels-v0/gcd_modexp", ("O3",)),
        ("generator://csmith-v0/2", ()),
        ("generator://csmith-v0/0", ("O3",)),
        (ROOT / "tests/programs/structs.c", ()),
    ],
)
def test_a_sample_in_verilator(check, benchmark, passes):
    check(benchmark, *passes)


@pytest.mark.parametrize("seed", range(5))
def test_random_orders_and_clocks_in_icarus(check, seed):
    choose = random.Random(seed)
    kernel = choose.choice(["fir", "chacha", "cordic", "matmul_int", "sbox_cipher", "xtea", "rle", "parser"])
    passes = ["sroa", *choose.choices([*AUTOPHASE_PASSES, "O3"], k=25)]
    check(f"kernels-v0/{kernel}", *passes, clock_ns=choose.choice([1, 5, 20]), icarus=True)


# In each, the schedule does something that a careless circuit would get wrong.
TRAPS = {
    "a unit runs on during a call that uses it too": """
        volatile int n = 1000, d = 7; volatile double x = 1.5;
        __attribute__((noinline)) static int part(int a) { return a > 9 ? a / d + x * x : a; }
        int main(void) { int a = n, b = d; double y = x; printf("%d %f", a / b + part(b) + part(a), y * y); }""",
    "a store overtakes the printing of what it replaces": """
        char text[8] = "before"; volatile int n = 1000, d = 7;
        int main(void) { printf("%s %d ", text, n / d); text[0] = 'B'; text[1] = 0; puts(text); }""",
    "accesses that span two rows of the memory": """
        struct __attribute__((packed)) item { char tag; long long wide; short half; } items[3]; volatile int n = 3;
        int main(void) {
          for (int i = 0; i < n; i++) items[i] = (struct item){i, 0x0102030405060708 << i, -i};
          for (int i = 0; i < n; i++) printf("%llx %d,", items[i].wide + items[i].tag, items[i].half);
        }""",
    "wide and odd integers": """
        volatile int seed = -77; _BitInt(100) kept[2];
        int main(void) {
          _BitInt(100) a = (_BitInt(100))seed << 70; unsigned _BitInt(3) b = seed; _BitInt(9) c = seed;
          kept[seed & 1] = a * 12345 + b;
          printf("%d %d %g %u", (int)(kept[1] >> 80), (int)(c % (c >> 4)), (float)a, (unsigned)(seed * -4e7));
        }""",
    "phis that swap, and a switch": """
        volatile int n = 9;
        int main(void) {
          int a = 1, b = 2;
          for (int i = n; i; i--) { int t = a; a = b; b = t; switch (i) { case 2: putchar(48 + a); case 7: b += n; } }
          return a - 10 * b;
        }""",
    "no memory at all": "int main(void) { return 3; }",
    "exit from main": 'volatile int n = 4; int main(void) { assert(n); if (n > 3) { puts("early"); exit(n); } }',
}


@pytest.mark.parametrize("text", TRAPS.values(), ids=TRAPS)
@pytest.mark.parametrize("passes", [(), ("O3",)])
def test_traps(check, write, text, passes):
    check(write(C + text), *passes, icarus=True)


def test_the_traps_are_set(service, write):
    for text, sign in zip(TRAPS.values(), ("_due <=", "add(SWAP", ".ALIGNED(0)"), strict=False):
        design = make_design(service, Program(find_benchmark(write(C + text)).source), ["O3"])
        assert any(sign in contents for contents in design.files.values())


@pytest.mark.parametrize("icarus", [False, True])
def test_every_kind_of_printing(check, write, icarus):
    text = r"""volatile int n = -42; volatile double x = 1234.5678; char name[] = "some text";
    int main(void) {
      printf("[%d|%5d|%-5d|%05d|%+d|% d|%.4d|%8.4d|%.0d|%hhu|%hd|%i]\n", n, n, n, n, -n, -n, n, n, 0, n, n << 12, 0);
      printf("[%u|%x|%#X|%#o|%lld|%llu|%016llx|%*d|%*d]\n", n, n, n, 8, 1LL << 63, -1LL, 5LL * n, 6, n, -6, n);
      printf("[%c|%3c|%s|%12s|%-12s|%.4s|%.*s|%%]\n", 65, 66, name, name, name, name, 2, name);
      printf("[%f|%.0f|%10.2f|%-+10.1f|%010.3f|%e|%.3E|%g|%G|%.*f]\n", x, x, -x, x, -x, x, x, x, x / 1e9, 12, x);
      printf("[%f|%5f|%f|%.30f]", x / 0, -x / 0, x * 1e300, x);
      printf(n > 0 ? "%d up" : "%d down", n);
      return puts(name), putchar('!') != '!';
    }"""
    check(write(C + text), "sroa", icarus=icarus)


def test_the_result_of_printf_is_refused(service, write):
    program = Program(find_benchmark(write(C + 'int main(void) { return printf("%d", rand()); }')).source)
    with pytest.raises(Unsynthesisable, match=r"program\.c:6: a circuit cannot know how much its host prints"):
        make_design(service, program, ())


def test_exit_from_a_callee_is_sooner_than_predicted(write):
    text = "void end(void) { exit(7); } volatile int n; int main(void) { end(); return n / n; }"
    found = cli_json("simulate", write(C + text))
    # The model counts the rest of main's block: the return from `end`, then the steps of a load and a division.
    assert found["exit_code"] == 7 and found["predicted_cycles"] - found["cycles"] == 1 + (2 + 32 + 1)


@pytest.mark.parametrize(("text", "passes", "icarus"), [(MANY_KINDS, ["O3"], False), (PADDED, [], True)])
def test_a_top_function_has_ports_for_its_arguments_and_memory(check, write, text, passes, icarus):
    benchmark = make_benchmark(write(C + text), defines="UNROLL=", top="top", tb_args="words")
    ports = check(benchmark, *passes, icarus=icarus).files["top_top.v"]
    assert "output wire [30:0] memory0_address" in ports and ("arg_mapped" in ports or "arg_how" in ports)


def test_the_testbench_finds_a_wrong_circuit(service):
    for benchmark, message in (("kernels-v0/xtea", "printed text is wrong"), (ROOT / "examples/fir", "memory word")):
        design = make_design(service, Program(find_benchmark(benchmark).source), ["O3"])
        name = design.sources[1]
        broken = (
            design.files[name].replace(" ^ ", " | ")
            if "printed" in message
            else design.files[name].replace(" * ", " + ")
        )
        with pytest.raises(Miscompile, match=message):
            simulate(design._replace(files={**design.files, name: broken}))


def test_names_stay_names(check, write):
    text = """volatile int n = 2;
    int memory(int x) { return x + n; } int Memory(int x) { return x - n; } int $end(int x) { return x; }
    #line 1 "verilator lint_off\\nendmodule `x.c"
    int module(int input, int *wire) { return memory(input) + Memory(*wire) + $end(1); }
    int main(void) { int one = 1; return module(2, &one) - 4; }"""
    check(make_benchmark(write(text), top="module"), icarus=True)


def test_the_commands(tmp_path, write):
    folder, program = tmp_path / "out", write(C + TRAPS["a unit runs on during a call that uses it too"])
    first = cli_json("verilog", program, "-o", folder)
    mine = write("// mine", "out/wrapper.v")
    simulated = cli_json("simulate", program)
    assert (simulated["cycles"], simulated["output"]) == (first["cycles"], "293 2.250000")
    second = cli_json("verilog", "kernels-v0/xtea", "--passes", "O3", "-o", folder)
    assert (
        {path.name for path in folder.glob("*.v")} == {*second["sources"], mine.name} != {*first["sources"], mine.name}
    )
    taken = write("// mine too", "other/main_top.v")
    refused = cli("verilog", program, "-o", taken.parent)
    assert "would overwrite" in refused.stderr and [path.read_text() for path in taken.parent.iterdir()] == [
        "// mine too"
    ]
