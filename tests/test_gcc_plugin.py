"""The plug-in and the rules for orders, on each compiler."""

import random
import subprocess

import pytest
from gcc_support import COMPILERS, KERNEL_FILES, PACKER, sh, unit_of
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, cli

from hls_gym.gcc.breeding import Breeder
from hls_service.builds.objects import sizes_of
from hls_service.gcc.listing import as_text
from hls_service.gcc.orders import FileOrder, Order, order_file
from hls_service.gcc.passes import REGIONS
from hls_service.gcc.program import pipeline_of
from hls_service.gcc.sweep import Sweep
from hls_service.gcc.toolchain import find_gcc

every_target = pytest.mark.parametrize("target", COMPILERS)


def random_order(pipeline, rng, regions):
    def passes(default):
        if rng.random() < 0.5:
            return rng.choices(default, k=rng.randint(0, len(default)))
        return rng.sample(default, rng.randint(len(default) // 2, len(default)))

    return Order(**{region: pipeline.valid_part(region, passes(pipeline.default[region])) for region in regions})


def compile_with(text, source, tmp_path, *flags):
    (tmp_path / "order.txt").write_bytes(text)
    plugin = [f"-fplugin={find_gcc().plugin}", f"-fplugin-arg-hls_gym-order={tmp_path / 'order.txt'}"]
    return subprocess.run(["gcc", "-O2", *plugin, *flags, "-S", "-o", "-", source], capture_output=True, text=True)


def test_the_newer_gcc_is_newer():
    assert int(find_gcc(COMPILERS["newer"][0]).version.split(".")[0]) > 12


@every_target
def test_the_default_order_is_plain_o2_byte_for_byte(target):
    for file in [*KERNEL_FILES, *PACKER.glob("*.c")]:
        gcc, unit = unit_of(target, file)
        pipeline = pipeline_of(gcc)
        spelled_out = unit.compile(gcc.plugin, Order(**pipeline.default).lines(pipeline))
        assert unit.assemble(spelled_out.text) == unit.assemble(as_text(unit.run([*unit.compiler, "-o", "-"]))), file


def test_the_default_order_changes_no_cxx_either():
    gcc, unit = unit_of("native", ROOT / "tests" / "programs" / "classes.cpp", "-O3")
    lines = Order(**pipeline_of(gcc).default).lines(pipeline_of(gcc))
    plain = as_text(unit.run([*unit.compiler, "-o", "-"]))
    assert unit.assemble(unit.compile(gcc.plugin, lines).text) == unit.assemble(plain)


@every_target
def test_under_one_percent_of_generated_orders_crash(target):
    rng, trials = random.Random(0), []
    for file in KERNEL_FILES[::2]:
        gcc, unit = unit_of(target, file, "-fno-inline")
        pipeline = pipeline_of(gcc)
        breeder, early = Breeder(pipeline, "function", False, {}), random_order(pipeline, rng, REGIONS[:2])
        with Sweep(unit, gcc.plugin, pipeline, early.lines(pipeline)) as sweep:
            for _ in sweep:
                order = Order()
                for _ in range(4):
                    order = breeder.mutated(breeder.mutated(order, rng)[0], rng)[0]
                    trials += (sweep.attempt(o, 5) for o in (order, random_order(pipeline, rng, REGIONS[2:])))
                sweep.go(Order())
            assert sweep.listing().functions
    assert len(trials) > 200 and trials.count(None) < len(trials) / 100
    assert len({trial.code for trial in trials if trial}) > len(trials) / 3


@every_target
def test_every_option_that_the_search_may_choose_exists(target):
    gcc, unit = unit_of(target, PACKER / "pack.c")
    pipeline = pipeline_of(gcc)
    edits = [edit for scope in ("function", "file") for edit in Breeder(pipeline, scope, False, {}).rates()]
    order = Order(**{part: tuple(e.name for e in edits if e.part == part) for part in ("options", "early_options")})
    assert "checksum" in unit.compile(gcc.plugin, order.lines(pipeline)).functions


@given(st.sampled_from(REGIONS), st.data())
def test_a_valid_order_keeps_every_fixed_pass_once_and_in_order(region, data):
    pipeline = pipeline_of(find_gcc())
    order = pipeline.valid_part(region, data.draw(st.lists(st.sampled_from([*pipeline.default[region], "nonsense"]))))
    fixed, expanded = pipeline.expand(region, ()), pipeline.expand(region, order)
    assert pipeline.valid_part(region, order) == order
    assert region != "rtl" or not {"cse1", "cprop#2", "fwprop2"} & set(expanded[expanded.index("auto_inc_dec") :])
    assert tuple(name for name in expanded if name in fixed) == fixed
    assert tuple(name for name in expanded if name in pipeline.default[region]) == order


def test_a_trial_predicts_the_size_of_the_real_compile_and_a_crash_costs_only_itself():
    gcc, unit = unit_of(
        "native", PACKER / "pack.c", "-ffunction-sections", "-falign-functions=1", "-falign-loops=1", "-falign-jumps=1"
    )
    pipeline, small, saved = pipeline_of(gcc), Order(options=("-Oz",), gimple=("fre", "dce")), 0
    with Sweep(unit, gcc.plugin, pipeline) as sweep:
        for name in sweep:
            assert sweep.attempt(Order(options=("-fno-such-thing",)), 20) is None
            if name == "pack":
                saved = sweep.attempt(Order(), 20).size - sweep.attempt(small, 20).size
            sweep.go(small if name == "pack" else Order())
        swept = unit.assemble(sweep.listing().text)
    assert swept == unit.assemble(unit.compile(gcc.plugin, FileOrder(functions={"pack": small}).lines(pipeline)).text)
    assert abs(sizes_of(unit.assemble(unit.compile(gcc.plugin).text)).text - sizes_of(swept).text - saved) <= 4 < saved


def test_a_fingerprint_tells_small_edits_apart_but_not_debugging_or_other_functions(write):
    def fingerprint(body, *flags, before=""):
        head = "int a(void), b(void); struct s { int one, two; } g, h;"
        gcc, unit = unit_of("native", write(f"{head} {before}\nint f(int x, int y) {{ {body}; return 0; }}"), *flags)
        return unit.compile(gcc.plugin).functions["f"].fingerprint

    bodies = [f"if (x {test} y) {act}" for test in ("<", "<=", "==", "!=") for act in ("a()", "b()")]
    bodies += ["g.one = x", "g.two = x", "h.one = x", "g.one = x * 1.5", "g.one = x * 2.5"]
    assert len(set(map(fingerprint, bodies))) == len(bodies)
    body, other = "static int n; n += x ? g.one : a()", "int e(int x) { static int n; return x ? n++ : g.two; }"
    assert fingerprint(body) == fingerprint(body, "-g", before=other)


def test_a_function_keeps_its_order_until_it_changes(write, tmp_path):
    text = (PACKER / "pack.c").read_text()
    write((PACKER / "pack.h").read_text(), "src/pack.h")
    gcc, unit = unit_of("native", source := write(text, "src/pack.c"))
    fingerprint = unit.compile(gcc.plugin).functions["checksum"].fingerprint
    order = order_file(
        ["file src/pack.c", f"function checksum {fingerprint}", "options -Os", "file other/pack.c", "gimple"]
    )
    assert "div" in compile_with(order, source, tmp_path).stdout
    write(f"\n\nint added(int x) {{ return x; }}\n{text}", "src/pack.c")
    moved = compile_with(order, source, tmp_path, "-g", "-Werror")
    assert "\tdiv" in moved.stdout and not moved.stderr
    write(text.replace("high + low", "high + 2 * low"), "src/pack.c")
    changed = compile_with(order, source, tmp_path, "-Werror")
    assert "has changed since it was tuned" in changed.stderr
    assert changed.stdout == sh(f"gcc -O2 -S -o - {source}", tmp_path).stdout


def test_a_clone_follows_its_origin_only_if_told(write, tmp_path):
    source = write("""__attribute__((noinline)) static unsigned f(unsigned x, int unused) { return x / 7; }
        unsigned g(unsigned x) { return f(x, 1) + f(x + 1, 1); }""")
    alone, both = (
        compile_with(order_file([f"function f{end}", "options -Os"]), source, tmp_path) for end in ("", " *")
    )
    assert "f." in alone.stdout and "div" not in alone.stdout and "div" in both.stdout


def test_an_order_file_reads_the_same_as_windows_saves_it(tmp_path):
    clean = order_file(["file packer/pack.c", "function checksum", "options -Os"])
    saved = b"\xef\xbb\xbf" + (clean + b"# caf\xe9\n").replace(b"\n", b"\r\n")
    assert (
        compile_with(saved, PACKER / "pack.c", tmp_path).stdout
        == compile_with(clean, PACKER / "pack.c", tmp_path).stdout
    )
    assert "\tdiv" in compile_with(saved, PACKER / "pack.c", tmp_path).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "cannot read the order file"),
        (b"hls-gym order 2\n", "does not start with"),
        (order_file(["passes fre"]), "order.txt:2"),
        (order_file(["gimple fre nonsense"]), "has no pass"),
        (order_file(["gimple dce..fre"]), "runs backwards"),
        (order_file(["ipa cp cp"]), "cannot be repeated"),
        (order_file(["options -o/etc/passwd"]), "is not an option"),
        (order_file(["options -Wall"]), "is not an option"),
    ],
)
def test_a_bad_order_file_is_named(text, message, tmp_path):
    done = compile_with(text, PACKER / "pack.c", tmp_path)
    assert done.returncode == 1 and message in done.stderr and "internal" not in done.stderr


def test_the_builds_own_flags_and_attributes_win(write, tmp_path):
    source = write(
        "int h(void); int f(void) { return h() + 1; }\n"
        "__attribute__((optimize(2))) unsigned g(unsigned x) { return x / 7; }"
    )
    order = order_file(["options -Os -fno-omit-frame-pointer"])
    assert "rbp" in (plain := compile_with(order, source, tmp_path).stdout) and "div" not in plain
    assert "rbp" not in compile_with(order, source, tmp_path, "-fomit-frame-pointer").stdout


def test_doctor_names_missing_headers(write):
    wrapper = write('#!/bin/sh\n[ "$1" = -print-file-name=plugin ] && echo plugin || exec gcc "$@"\n', "gcc")
    wrapper.chmod(0o755)
    said = cli("doctor", "--cc", wrapper, "--cc", "gcc", "--cc", "clang-19").stdout
    assert "plug-in headers" in said and "-plugin-dev" in said and "plug-in at" in said and "is not GCC" in said
