"""`hls-gym cycles` and `hls-gym doctor`, and files as people save them."""

import os
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import KERNELS, cli, cli_json, report

from hls_service.llvm.passes import AUTOPHASE_PASSES, split_actions
from hls_service.llvm.toolchain import find_toolchain

(FIR,) = KERNELS["fir"].source.files


def test_the_table_says_where_the_cycles_go():
    answer, text = cli_json("cycles", FIR), cli("cycles", "kernels-v0/fir").stdout
    assert text.startswith(f"{answer['cycles']:,} cycles")
    assert re.search(r"fir_step +[\d,]+ +8\d\.\d% +160\n +loop fir\.c:30 ", text)
    assert sum(function["cycles"] for function in answer["functions"].values()) == answer["cycles"]
    assert answer["area"].keys() == {"luts", "registers", "dsps", "memory_bits", "logic"}


def test_loops_nest_and_keep_their_lines_when_inlined(service, write):
    text = """volatile int v, n = 5;
        static void inner(void) { for (int j = 0; j < n; j++) v++; }
        int main(void) {
            for (int i = 0; i < n; i++)
                inner();
            while (v > n) v--;
        }"""
    (main,) = report(service, write(text), passes=["strip", "O3"]).functions
    assert [loop[:3] for loop in main.loops] == [("program.c:4", 1, 5), ("program.c:2", 2, 25), ("program.c:6", 1, 20)]
    assert main.cycles > main.loops[0].cycles > main.loops[1].cycles


def test_several_files_with_includes_and_defines(write):
    main = write('#include <stdio.h>\n#include "k.h"\nint main(void) { printf("%d", k(N)); }')
    kernel = write('extern "C" int k(int x) { return x * x; }', "k.cpp")
    header = write("int k(int);", "my headers/k.h")
    assert cli_json("cycles", main, kernel, f"-I{header.parent}", "-D", "N=3 + 4")["output"] == "49"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("crlf.c", lambda text: text.replace(b"\n", b"\r\n")),
        ("bom.c", lambda text: b"\xef\xbb\xbf" + text),
        ("latin.c", lambda text: b"/* caf\xe9 */" + text),
        ('a "b"/[bold] $(x).c', bytes),
        (os.fsdecode(b"caf\xe9.c"), bytes),
        ("-dash.c", bytes),
        ("@at.c", bytes),
    ],
)
def test_a_file_as_people_save_it(service, write, tmp_path, name, change):
    write(change(FIR.read_bytes()), name)
    done = cli("cycles", "--", name, cwd=tmp_path)
    assert done.stdout.startswith(f"{report(service, FIR).cost.cycles:,} cycles"), done.stderr


def test_old_c(service, write):
    text = 'add(a, b) char a; { return a + b; }\nmain() { printf("%d", add(1, later(2))); }\nlater(x) { return x; }'
    assert report(service, write(text), passes=["O3"]).output == "3"


@pytest.mark.parametrize("name", ["fir", "parser", "huffman", "nbody_float"])
def test_ir_from_a_plain_clang_command(service, tmp_path, name):
    """It is for a 64-bit machine, and its functions are marked as not to be optimised."""
    path, (source,) = tmp_path / "host.bc", KERNELS[name].source.files
    subprocess.run([find_toolchain().clang, "-c", "-g", "-emit-llvm", source, "-o", path], check=True)
    plain, optimised = (report(service, path, passes=passes) for passes in ([], ["O3"]))
    assert plain.output == optimised.output == report(service, source).output
    assert optimised.cost.cycles < plain.cost.cycles * 0.8


@given(
    st.lists(st.sampled_from([*AUTOPHASE_PASSES, "O3", "loop(indvars,loop-deletion)", "sroa<modify-cfg>"])), st.data()
)
def test_pass_lists_as_people_write_them(names, data):
    dashes, gaps = st.sampled_from(["", "-", "--"]), st.sampled_from([" ", ",", ", ", "\r\n", "\t "])
    assert split_actions("".join(data.draw(dashes) + name + data.draw(gaps) for name in names)) == names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([FIR, "--passes", "gvn instcombin"], "Did you mean 'instcombine'"),
        ([FIR, "--passes", "function(loop(licm))"], "the compiler crashed"),
        ([FIR, "--clock-ns", "nan"], "clock period"),
        (["missing.c"], "missing.c: no such file"),
        ([FIR.parent], "is a folder"),
    ],
)
def test_bad_arguments(arguments, message):
    done = cli("cycles", *arguments)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_doctor_names_the_tools():
    done = cli("doctor")
    assert done.returncode == 0 and str(find_toolchain().library) in done.stdout


@pytest.mark.parametrize("arguments", [["doctor"], ["cycles", FIR]])
def test_a_missing_llvm_comes_with_advice(arguments, tmp_path):
    done = cli(*arguments, env={**os.environ, "HLS_GYM_LLVM": str(tmp_path)})
    assert done.returncode == 1 and "apt-get install clang-19" in done.stdout + done.stderr


def test_a_cache_that_cannot_be_written_is_explained(write):
    done = cli("cycles", FIR, env={**os.environ, "HLS_GYM_CACHE": str(write("", "a file"))})
    assert done.returncode == 1 and "Set HLS_GYM_CACHE" in done.stderr and "Traceback" not in done.stderr


def test_vectorised_ir(service, write, tmp_path):
    text = "int a[99] = {5, 7}; int main(void) { int s = 0; for (int i = 0; i < 99; i++) s += a[i] * i; return s; }"
    subprocess.run(
        [find_toolchain().clang, "-O2", "-S", "-emit-llvm", write(text), "-o", tmp_path / "a.ll"], check=True
    )
    assert "vector.reduce" in (tmp_path / "a.ll").read_text()
    assert report(service, tmp_path / "a.ll").exit_code == 7


@pytest.mark.parametrize("value", ["cbrt(i) + sinh(i * 0.1) + log10(i)", "pow(8, x * i)", "0.0 / 0 + 0 * x"])
def test_o3_does_not_change_the_last_bit_of_a_result(service, write, value):
    text = f"""#include <math.h>
        #include <stdio.h>
        volatile double x = 0.37;
        int main(void) {{
            #pragma unroll
            for (int i = 1; i < 40; i++) printf("%a\\n", {value});
        }}"""
    plain, optimised = (report(service, write(text), passes=passes) for passes in ([], ["O3"]))
    assert plain.output == optimised.output and optimised.cost.cycles < plain.cost.cycles


@pytest.mark.parametrize("action", ["loop(indvars,loop-deletion)", "loop-mssa(licm)", "simplifycfg<switch-to-lookup>"])
def test_any_pass_of_opt_is_an_action(service, action):
    assert report(service, FIR, passes=["mem2reg", action]).cost != report(service, FIR).cost
