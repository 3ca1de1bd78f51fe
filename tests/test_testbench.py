"""A top function, checked on the calls that its testbench makes."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_texts import MANY_KINDS, PADDED, C

from hls_gym.benchmarks import make_benchmark
from hls_service.errors import InputError, Miscompile
from hls_service.hls.program import Program
from hls_service.llvm.passes import AUTOPHASE_PASSES


@pytest.fixture
def load(service, write):
    """From the text of a kernel and that of its testbench."""

    def load(kernel, testbench=None, suffix="c", top="top", **options):
        texts = {"kernel": kernel, "testbench": testbench}
        files = [write(C + text, f"{name}.{suffix}") for name, text in texts.items() if text]
        program = Program(make_benchmark(files, top=top, **options).source, service=service)
        service.observe(program, (), "Parse")
        return program

    return load


@pytest.fixture
def measure(service):
    return lambda program, *passes: service.observe(program, passes, "Report", is_last=True)


SUM = "int top(const int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }"


def test_only_the_top_counts_and_each_call_has_its_cycles(load, measure):
    calls = (
        "int top(const int *, int); int main() { int a[30] = {1}; %s return top(a, 10) + top(a, 20) + top(a, 30) - 3; }"
    )
    lean, busy = (measure(load(SUM, calls % work)) for work in ("", "for (volatile int i = 0; i < 9999; i++);"))
    first, second, third = lean.call_cycles
    assert lean.cost == busy.cost and lean.cost.cycles == first + second + third
    assert third - second == second - first > 0
    assert [(function.name, function.calls) for function in lean.functions] == [("top", 3)]


def test_a_call_takes_what_it_takes_in_a_whole_program(load, measure):
    program = SUM + "int main() { int a[10] = {0}; return top(a, 10); }"
    whole = {function.name: function.cycles for function in measure(load(program, top=None)).functions}
    assert measure(load(program)).cost.cycles == whole["top"]


def test_the_optimiser_cannot_see_the_data(load, measure, service):
    kernel = "int gain = 987; extern const int bias[]; static int top(int x) { return x * gain + bias[1]; }"
    main = "int main() { gain = 654; return top(321) != 321 * 654 + 777; }"
    program = load(kernel + "int run(int x) { return top(x); }", "extern int gain; int run(int);"
                   "const int bias[] = {1, 777};" + main.replace("top(", "run("))  # fmt: skip
    body = service.observe(program, ("O3",), "Ir").partition("\n!")[0]
    assert " mul " in body and not re.search(r"\b(987|654|321|777)\b", body)
    assert measure(program, "O3").cost.cycles > 3


def test_pointers_may_alias_unless_they_are_restrict(load, measure):
    kernel = "void top(int *R to, const int *R from) { for (int i = 0; i < 16; i++) to[i] = from[i] + 1; }"
    main = "void top(int *, const int *); int main() { int a[40] = {0}; top(a + %d, a); return a[%d] != %d; }"
    overlapping = measure(load(kernel, main % (1, 16, 16), defines="R="), "O3")
    apart = measure(load(kernel, main % (20, 35, 1), defines="R=restrict"), "O3")
    assert apart.cost.cycles < overlapping.cost.cycles


def test_passes_that_change_a_result_are_caught(load, measure):
    kernel = "int top(int *restrict to, int *restrict from) { int x = *from; *to = x + 1; return *from; }"
    program = load(kernel + "int main() { int a = 0, b; top(&b, &a); top(&a, &a); }")
    with pytest.raises(Miscompile, match="call 2 returns another value than it did in the testbench's run"):
        measure(program, "O3")


@settings(max_examples=25)
@given(passes=st.lists(st.sampled_from([*AUTOPHASE_PASSES, "O3"]), max_size=30))
def test_any_order_replays_every_kind_of_argument(service, many_kinds, passes):
    report = service.observe(many_kinds, tuple(passes), "Report", is_last=True)
    assert len(report.call_cycles) == 6 and sum(report.call_cycles) == report.cost.cycles
    assert many_kinds.kernel.output == "96 6 two words"


@pytest.fixture(scope="module")
def many_kinds(service, tmp_path_factory):
    path = tmp_path_factory.mktemp("kinds") / "kinds.c"
    path.write_text(C + MANY_KINDS)
    return Program(make_benchmark(path, top="top", tb_args="'two words'").source, service=service)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("ret i32 %x", "ret i32 0", "call 2 returns another value"),
        ("store i32 %x, ptr %out", "store i32 0, ptr %out", "call 2 leaves another value near byte 0"),
        ("store i32 %x, ptr %out", "", "call 2 leaves another value"),
        ("store i32 %x, ptr @shared", "", "call 2 leaves another value near byte 0 of shared"),
        ("ret i32", "%far = getelementptr i8, ptr %out, i32 13\n store i8 1, ptr %far\n ret i32", "other memory"),
    ],
)
def test_whatever_the_kernel_gives_back_is_checked(load, service, right, wrong, message):
    kernel = "int shared; int top(int x, int *out) { *out = shared = x; return x; }"
    program = load(
        kernel, "extern int shared; int top(); int main() { int a[4]; top(0, a); top(5, a); return !shared; }"
    )
    text = """@shared = weak global i32 0
    define i32 @top(i32 %x, ptr %out) {
      store i32 %x, ptr %out
      store i32 %x, ptr @shared
      ret i32 %x
    }"""
    triple = re.search("target triple.*\n", service.observe(program, (), "Ir"))[0]

    def replay(ir):
        program.kernel, program.key = program.kernel._replace(bitcode=(triple + ir).encode()), program.key + ir
        return service.observe(program, (), "Cost")

    assert replay(text).cycles > 0
    with pytest.raises(InputError, match=message):
        replay(text.replace(right, wrong))


@pytest.mark.parametrize("unroll", ["", '_Pragma("HLS unroll")'])
def test_padding_is_no_value_and_a_pointer_to_a_table_is_one(load, measure, unroll):
    program = load(PADDED.replace("UNROLL", unroll))
    assert program.kernel.output == "11 163 11 "
    assert all(
        len(measure(program, *passes).call_cycles) == 3 for passes in (["O3"], ["sroa"], ["inline", "memcpyopt"])
    )


def test_a_constant_that_the_testbench_reads_too_is_hidden_in_a_single_file(load, measure):
    text = "const int data[] = {5, 6}; int top(void) { return data[0] * data[1]; }"
    hidden, own = (
        measure(load(f"{text} int main() {{ return top() - {it}; }}"), "O3") for it in ("6 * data[rand() < 0]", 30)
    )
    assert own.cost.cycles == 1 < hidden.cost.cycles


CPP_KERNEL = """
#include <complex>
#include <iostream>
struct Guard { int *count; ~Guard() { ++*count; } };
struct Table { int squares[8]; Table() { for (int i = 0; i < 8; i++) squares[i] = i * i; } } table;
void note(int n) { std::cout << "n is " << n << std::endl; fprintf(stderr, "%d\\n", n); }
namespace dsp {
template <int N> std::complex<float> top(std::complex<float> z, int &count, int (*rows)[2]) {
  Guard guard{&count};
  note(N);
#ifndef __SYNTHESIS__
  free(malloc(1));
#endif
  return z * z + float(table.squares[rows[1][1]]);
}
}
std::complex<float> run(int &count, int (*rows)[2]) { return dsp::top<3>({1, 2}, count, rows); }
"""
CPP_TESTBENCH = """
#include <complex>
#include <iostream>
#include <map>
#include <thread>
#include <vector>
std::complex<float> run(int &count, int (*rows)[2]);
int main() {
  std::map<std::string, std::vector<int>> data{{"rows", {0, 0, 0, 3}}};
  int count = 0;
  try { data.at("missing"); } catch (const std::out_of_range &) { count = 10; }
  std::thread([&] { std::cout << run(count, (int (*)[2])data["rows"].data()); }).join();
  std::cout << count;
}
"""


def test_cpp_with_its_library_and_code_that_is_only_for_simulation(load, measure):
    program = load(CPP_KERNEL, CPP_TESTBENCH, "cpp")
    assert program.kernel.output == "(6,4)11" and program.kernel.name == "dsp::top"
    assert measure(program, "O3").cost.cycles < measure(program).cost.cycles


STREAMS = """
#include <hls_stream.h>
struct item { char tag; long number; };
static void produce(hls::stream<int> &in, hls::stream<item> &out) {
  for (int x; in.read_nb(x);) { item it; it.tag = 1; it.number = x; out << it; }
}
static void top(hls::stream<int> &in, hls::stream<item> out[2]) {
  hls::stream<item, 2> between[2];
  static hls::stream<item> delayed("delayed");
  produce(in, between[1]);
  while (!between[1].empty()) delayed.write(between[1].read());
  for (int n = 0; delayed.size() > 1; n++) out[n & 1] << delayed.read();
}
int main() {
  hls::stream<int> in;
  hls::stream<item> out[2];
  long sum = 0;
  for (int call = 0; call < 3; call++) {
    for (int i = 0; i < COUNT; i++) in << i;
    top(in, out);
    for (auto &stream : out) while (!stream.empty()) sum += stream.read().number;
  }
  printf("%ld", sum);
  EXTRA;
}
"""


def test_streams_hold_as_much_as_the_testbench_needs(load, measure):
    program = load(STREAMS, suffix="cpp", defines=["COUNT=3000", "EXTRA="])
    assert program.kernel.output == str(3 * sum(range(3000)) - 2999)
    assert "is a memory of 16,384 items" in program.warnings[0]
    assert len(measure(program, "O3").call_cycles) == 3


def test_streams_in_a_whole_program(load, measure):
    def whole(count, extra="", *macros):
        return load(STREAMS, suffix="cpp", top=None, defines=[f"COUNT={count}", f"EXTRA={extra}", *macros])

    assert measure(whole(1500, "", "HLS_STREAM_DEPTH=2048"), "O3").output == str(3 * sum(range(1500)) - 1499)
    with pytest.raises(InputError, match=r"kernel.cpp:\d+: a stream overflows.*HLS_STREAM_DEPTH"):
        whole(1500)
    with pytest.raises(InputError, match=r"kernel.cpp:\d+: an empty stream is read"):
        whole(5, "in.read()")


def test_many_calls_on_a_large_array_cost_what_they_touch(load, measure):
    main = "int main() { int *a = calloc(1 << 26, 4); for (int i = 0; i < 50000; i++) top(a + 9000000 + i); }"
    program = load("void top(int *a) { a[1] = a[0] + 1; }" + main)
    assert program.kernel.recording.sizes.sum() < 1 << 20
    assert len(measure(program, "O3").call_cycles) == 50_000


def test_it_runs_once_in_a_scratch_copy(load, write, tmp_path, monkeypatch):
    for name in ("golden.txt", "data/in 1.txt"):
        write("7\n", f"tb/{name}")
    write("7\n", "common/other.txt"), write("7\n", "elsewhere/given.txt")
    count = write("", "count.txt")
    main = f"""int top(int);
    static int number(const char *name) {{ int n; fscanf(fopen(name, "r"), "%d", &n); return n; }}
    int main(int argc, char **argv) {{
      char name[99];
      sprintf(name, "data/in %d.txt", 1);
      assert(number(name) == 7 && number("../common/other.txt") == 7 && number(argv[1]) == 7);
      FILE *out = fopen("result.txt", "w");
      fprintf(out, "%d\\n", top(6)), fclose(out);
      return system("diff result.txt golden.txt && echo 8 > golden.txt && rm ../common/other.txt && echo x >> {count}");
    }}"""
    files = [write("int top(int x) { return x + 1; }", "src/kernel.c"), write(C + main, "tb/main.c")]
    monkeypatch.chdir(tmp_path / "elsewhere")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    program = Program(make_benchmark(files, top="top", tb_args="given.txt").source)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == {**before, count: b"x\n"}
    assert program.is_current()
    write("8\n", "tb/data/in 1.txt")
    assert not program.is_current()


def test_files_as_people_save_them(load, measure, write, service):
    text = (
        "// caf\xe9\nint top(int *a) {\n for (int i = 0; i < 4; i++) {\n#pragma HLS unroll\n a[i]++;\n}\nreturn 0; }\n"
    )
    main = "int main() { int a[4] = {0}; return top(a); }\n"
    saved = b"\xef\xbb\xbf" + (text + main).replace("\n", "\r\n").encode("latin-1")
    odd = Program(make_benchmark(write(saved, "my 'files'/-the kernel.c"), top="top").source, service=service)
    assert measure(odd).cost == measure(load(text + main)).cost


@pytest.mark.parametrize(
    ("kernel", "main", "message"),
    [
        (SUM, 'puts("expected 3"); return 4;', r"the testbench fails \(exit status 4\). It printed:\n  expected 3"),
        (SUM, "return 0;", "the testbench never calls top"),
        (
            SUM,
            "int a[4] = {0}; top(a, 6);",
            "kernel.c:6: in call 1, out-of-bounds access at byte 16 of a variable of 16",
        ),
        (SUM, "top(0, 0); top(0, 1);", r"kernel.c:6: in call 2, .* null .*\nThen the testbench fails \(Segmentation"),
        (SUM, "missing();", "the testbench uses missing, which no file defines"),
        (SUM, None, "there is no testbench"),
        ("int other() { return 1; }", "", "there is no function 'top'.*The files have: other."),
        ("void top() { free(malloc(1)); }", "top();", "kernel.c:6: malloc cannot become hardware"),
        ("void top() { exit(0); }", "top();", "top ends the program instead of returning"),
        (
            "int *top() { static int a[2]; return a; }",
            "top();",
            "hands out the address of a variable that only it has",
        ),
        ("void top() {}", "if (!fork()) top(); wait(0);", "calls the kernel after a fork"),
        (
            "struct __attribute__((packed)) s { int n, *p; }; int top(struct s *s) { return *s->p; }",
            "struct __attribute__((packed)) { int n, *p; } s = {0, &s.n}; top(&s);",
            "a pointer inside a packed struct",
        ),
        ('#include "hls_vector.h"', "", "kernel.c:6: the vendor header hls_vector.h is not supported"),
    ],
)
def test_each_failure_names_its_cause(load, kernel, main, message):
    with pytest.raises(InputError, match=message):
        load(kernel, main is not None and f"int top(); int main() {{ {main} }}")


def test_an_overloaded_top_is_chosen_by_its_symbol(load):
    text = "int top(int x) { return x; } int top(char *) { return 0; } int main() { return top(0); }"
    with pytest.raises(InputError, match=r"several functions could be the top 'top'. Name one of: _Z3topPc \(top\), "):
        load(text, suffix="cpp")
    assert load(text, suffix="cpp", top="_Z3topi").kernel.recording.calls == 1


def test_the_same_testbench_gives_the_same_program(load):
    text = SUM + "int main() { int *a = calloc(9, 4), b[3] = {0}; return top(a + 2, 5) + top(b, 3); }"
    assert load(text).key == load(text).key
