"""`hls-gym gcc tune` on real builds. The speed limit is wide where a busy machine's clock must not decide."""

import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from gcc_support import COMPILERS, PACKER, contents, packer_in, sh
from support import COMMAND, ROOT, cli, cli_json, is_gone, wait_until

from hls_gym.builds.timing import Timing
from hls_gym.gcc import finalists
from hls_gym.gcc.project import open_project
from hls_gym.gcc.proposer import load_proposer
from hls_gym.gcc.settings import Settings
from hls_gym.gcc.tuner import Tuner
from hls_service.builds.objects import function_symbols

RUN = ("--run", "./packer < input")
QUICK = ("--seconds", 1.5, "--max-slowdown", "200%")
QEMU = "qemu-system-arm -M lm3s6965evb -nic none -display none -monitor none -serial stdio -kernel firmware.bin"


@pytest.fixture
def project(tmp_path):
    return packer_in(tmp_path / "my project")


def tune(folder, *arguments):
    before = contents(folder)
    result = cli_json("gcc", "tune", *QUICK, *arguments, "-o", folder.parent / "the result", cwd=folder)
    assert contents(folder) == before
    return result


def flags_of(result):
    return shlex.quote(f"@{result['folder']}/flags")


def size_of(folder, *files):
    return int(sh(f"size -t {' '.join(files)}", folder).stdout.splitlines()[-1].split()[0])


def test_make_is_tuned_and_then_reproduces_the_binary_by_itself(project):
    sh("make", project)  # a tree that is built already
    plain, size = sh("./packer -d -H < input", project).stdout, size_of(project, "*.o")
    result = tune(project, "--build", "make", *RUN)
    assert result["size"] <= result["size_os"] < result["size_o2"] == result["size_baseline"] == size
    assert all(result["builds"][name]["timed"] for name in ("-Os", "-Oz", "profile-guided", "tuned"))
    assert {row["name"]: row["share"] > 0.5 for row in result["functions"]}.items() >= {
        "pack": True,
        "print_dump": False,
    }.items()
    assert sh(f'make -B CC="gcc {flags_of(result)}"', project).stderr == ""
    assert (project / "packer").read_bytes() == Path(result["binary"]).read_bytes()
    assert size_of(project, "*.o") == result["size"]
    assert sh(f"{shlex.quote(result['binary'])} -d -H < input", project).stdout == plain


@pytest.mark.parametrize(
    ("before", "build"),
    [
        ("cmake -B build && cmake --build build", "cmake --build build"),
        ("cmake -B build -G Ninja && ninja -C build", "ninja -C build"),
        ("true", "mkdir build && cd build && cmake .. && make"),
    ],
)
def test_cmake_is_tuned_whether_it_was_configured_or_not(project, before, build):
    sh(before, project)
    result = tune(project, "--build", build, "--run", f"{shlex.quote(str(project))}/build/packer < input")
    assert result["size"] < result["size_os"] and {row["file"] for row in result["functions"]} == {"main.c", "pack.c"}
    sh(
        f"rm -rf build && cmake -B build -DCMAKE_C_FLAGS='\"@{result['folder']}/flags\"' && cmake --build build",
        project,
    )
    assert (project / "build" / "packer").read_bytes() == Path(result["binary"]).read_bytes()


@pytest.mark.parametrize(
    "build",
    [
        "make -B CFLAGS='-O2 -save-temps'",
        "$CC -O2 -pipe -MMD -static -DNOW=$(date +%N) main.c pack.c -o new && mv new packer",
        "for n in 1 2; do $CC -O$n -c pack.c && $CC -O2 main.c pack.o -o packer$n; done; cp packer1 packer",
    ],
)
def test_unusual_builds_reproduce_their_binary(project, build):
    result = tune(project, "--build", f"export CC=gcc; {build}", *RUN)
    (project.parent / "flags").symlink_to("the result/flags")
    sh(f'export CC="gcc @../flags"; {build}', project)
    assert result["size"] < result["size_baseline"]
    assert (project / "packer").read_bytes() == Path(result["binary"]).read_bytes()


def test_a_generator_is_no_part_of_the_run_and_a_library_comes_along(project, write):
    write(
        '#include <stdio.h>\nint main(void) { for (volatile int i = 0; i < 9e6; i++); puts("int made;"); }',
        "my project/tool.c",
    )
    steps = (
        "tool.c -o tool && ./tool > made.c",
        "-shared -fPIC pack.c -o libpack.so",
        'main.c made.c -L. -lpack "-Wl,-rpath,$PWD" -o packer',
    )
    result = tune(project, "--build", " && ".join(f"gcc -O2 {step}" for step in steps), *RUN)
    assert max(result["functions"], key=lambda row: row["share"])["name"] == "pack"
    assert "bytes became" in sh(f"{shlex.quote(result['binary'])} < input", project).stdout


def test_nothing_behind_a_link_or_in_git_is_touched(project, tmp_path):
    sh("make && git init -q && git add . && git -c user.name=test -c user.email= commit -qm all", project)
    (entry := tmp_path / "link").symlink_to(project)
    before, build = contents(project), f"cd {entry} && git describe --always --dirty && rm packer && make"
    cli_json("gcc", "tune", "--build", build, *RUN, *QUICK, cwd=entry, env={**os.environ, "PWD": str(entry)})
    assert contents(project) == before
    (tmp_path / "elsewhere").mkdir()
    (project / "out").symlink_to(tmp_path / "elsewhere")
    assert "varies" in cli("gcc", "tune", "--build=make", "--run=./packer; date +%N > out/stamp", cwd=project).stderr
    assert "is outside" in cli("gcc", "tune", "--build=gcc -O2 *.c -o out/app", "--run=out/app", cwd=project).stderr


@pytest.mark.parametrize(
    ("build", "keeps_inputs"),
    [("make", True), ("rm -rf b; mkdir b; cd b; gcc -O2 ../*.c", False), ("echo > made.h; make", False)],
)
def test_compilers_work_beside_a_build_only_if_it_leaves_their_inputs(project, build, keeps_inputs):
    with open_project(Settings(build=build, unchecked=True, folder=project)) as opened:
        assert opened.build.keeps_inputs == keeps_inputs


def test_the_default_limit_holds_by_callgrinds_count(project):
    result = tune(project, "main.c", "pack.c", "--run", "./main < input", "--max-slowdown", "1%", "--seconds", 3)
    sh("gcc -O2 main.c pack.c -o plain", project)

    def instructions(program):
        sh(f"valgrind --tool=callgrind --callgrind-out-file=out {shlex.quote(program)} < input", project)
        return int((project / "out").read_text().rpartition("totals:")[2])

    assert result["slowdown"] <= 0.01 and instructions(result["binary"]) <= 1.01 * instructions("./plain")


@pytest.mark.parametrize("target", ["aarch64", "newer"])
def test_other_compilers(project, target):
    (project / "Makefile").write_text("CC = cc\n" + (PACKER / "Makefile").read_text())
    result = tune(project, "--build", "make", *RUN, "--cc", COMPILERS[target][0])
    assert result["size"] < result["size_o2"] and result["counted_by"] == "block counters"
    sh(f'make CC="{COMPILERS[target][0]} {flags_of(result)}"', project)
    assert (project / "packer").read_bytes() == Path(result["binary"]).read_bytes()


def test_reordering_alone_and_exclusions(project):
    result = tune(project, "--build", "make", *RUN, "--reorder-only", "--exclude", "print_d*,match_length")
    order = Path(result["order"]).read_text()
    assert result["size"] < result["size_o2"] and "options" not in order and len(result["flags"]) == 2
    assert {row["name"] for row in result["functions"] if row["size"] == row["size_baseline"]} >= {"print_dump", "pack"}


def test_a_cortex_m_image(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "firmware", tmp_path / "firmware")
    for name in ("pack.c", "pack.h"):
        shutil.copy(PACKER / name, folder)
    check = f"echo >> {tmp_path}/checks; test -s firmware.bin"
    options = ["--until", r"^done, wrong: \d+", "--elf", "firmware.elf", "--exclude", "delay", "--check", check]
    result = tune(folder, "--build", "make", "--run", QEMU, *options, "--seconds", 4)
    assert result["size"] < result["size_baseline"] == result["size_os"] and result["counted_by"] == "QEMU's trace"
    assert result["builds"]["tuned"]["ram"] == 1600 and result["builds"]["tuned"]["stack"] > 0
    assert 2 <= len((tmp_path / "checks").read_text()) < 10 < result["evaluations"]
    assert max(result["functions"], key=lambda row: row["share"])["name"] == "pack"
    sh(f'make CC="arm-none-eabi-gcc {flags_of(result)}"', folder)
    image = Path(result["binary"]).read_bytes()
    assert (folder / "firmware.elf").read_bytes() == image and (folder / "firmware.bin").stat().st_size == result[
        "size"
    ]
    assert Path(result["binary"]).with_suffix(".bin").read_bytes() == (folder / "firmware.bin").read_bytes()
    assert "never_called" not in [symbol.name for symbol in function_symbols(image)]


def test_a_bare_file_as_windows_saves_it_gets_a_report(write, tmp_path):
    text = (ROOT / "datasets" / "kernels-v0" / "huffman.c").read_bytes()
    write(b"\xef\xbb\xbf/* caf\xe9 */\r\n" + text.replace(b"\n", b"\r\n"), "-it's $here.c")
    done = cli("gcc", "tune", *QUICK, "--", "-it's $here.c", cwd=tmp_path)
    for words in ("-Os", "-Oz", "profile-guided", "stack", "largest gains", "% smaller", "checked by your run alone"):
        assert words in done.stdout, done.stderr
    assert os.access(tmp_path / "-it's $here-tuned" / "bin" / "-it's $here", os.X_OK)


def test_cxx_and_a_build_that_does_not_optimise(tmp_path):
    shutil.copy(ROOT / "tests" / "programs" / "classes.cpp", folder := packer_in(tmp_path / "cxx"))
    result = tune(folder, "--build", "g++ classes.cpp -o app", "--run", "./app")
    assert result["size"] <= result["size_os"] < result["size_baseline"]
    sh(f"g++ {flags_of(result)} -O0 classes.cpp -o app", folder)
    assert (folder / "app").read_bytes() == Path(result["binary"]).read_bytes()


def test_with_nothing_to_run_it_says_so(project):
    done = cli("gcc", "tune", "--build", "make pack.o main.o", "--unchecked", *QUICK, cwd=project)
    assert "% smaller" in done.stdout and "never run" in done.stdout
    assert (project.parent / "my project-tuned" / "order.txt").exists()


def test_a_result_in_a_written_file_is_checked_too(write, tmp_path):
    write(
        """#include <stdio.h>
        __attribute__((noipa)) long probe(void) { return *(volatile long *)probe; }
        __attribute__((noipa)) unsigned other(unsigned x) { return x % 10 + x / 7; }
        int main(void) { fprintf(fopen("log", "a"), "%ld %u", probe(), other(99)); return remove("input"); }""",
        "p/app.c",
    )
    write("", "p/input")
    result = tune(tmp_path / "p", "app.c", "--run", "./app", "--seconds", 3)
    sh(
        f"gcc -O2 app.c && ./a.out && mv log plain && touch input && {shlex.quote(result['binary'])} && cmp log plain",
        tmp_path / "p",
    )
    assert result["size"] < result["size_o2"]


def test_it_backs_off_while_the_clock_objects(project, monkeypatch):
    with open_project(Settings(build="make", run=RUN[1], seconds=6, max_slowdown=0.04, folder=project)) as opened:

        def slow_unless_pack_is_plain(build, runner, baseline, other, *_):
            sizes = {
                s.size
                for image in (baseline, other)
                for s in function_symbols(image[opened.binary])
                if s.name == "pack"
            }
            return Timing(0, -0.01, 0.01, 20) if len(sizes) == 1 else Timing(0.05, 0.04, 0.06, 20)

        monkeypatch.setattr(finalists, "time_pairs", slow_unless_pack_is_plain)
        tuner = Tuner(opened, load_proposer(), lambda *_: None, lambda: False)
        tuner.prepare()
        tuned = tuner.tune()
        assert "took 5.0% longer" in tuned.setbacks[0]
        assert tuned.result.timing.median == 0 and tuned.result.size < tuned.baseline.size


def test_a_failing_check_turns_every_result_down(project):
    sh("make && mv packer plain", project)
    result = tune(project, "--build", "make", *RUN, "--check", "cmp packer plain")
    assert result["size"] == result["size_o2"] and "--check failed" in result["setbacks"][0]
    assert Path(result["binary"]).read_bytes() == (project / "plain").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give source files or --build"),
        (["--build", "make"], "--unchecked"),
        (["--build", "make CFLAGS='-O2 -flto'", *RUN], "-flto"),
        (["--build", "make nothing", *RUN], "No rule to make target"),
        (["--build", "make CC=clang-19", *RUN], "compiled no C"),
        (["--build", "make", "--run", "./missing"], "not found"),
        (["--build", "make", "--run", "./packer < input; date +%N"], "varies by itself"),
        (["--build", "make", "--run", "./packer < input; date +%N > stamp"], "the file stamp differs"),
        (["--build", "make", "--run", "echo hello"], "checks nothing"),
        (["--build", "make", "--run", "sleep 99", "--timeout", 0.2], "--until"),
        (["--build", "make", *RUN, "--until", "never"], "no line that matches"),
        (["--build", "make", *RUN, "--until", "("], "regular expression"),
        (["--build", "make", *RUN, "--check", "false"], "fails on the unchanged build"),
        (["--build", "make", *RUN, "--exclude", "pak"], "matches no function"),
        (["--build", "make", *RUN, "--elf", "input"], "no ELF file"),
        (["--build", "make", *RUN, "--max-slowdown", "5"], "ambiguous"),
        (["--build", "make", *RUN, "--cc", "no-gcc"], "no compiler"),
        (["--build", 'cd "$HOME_OF_PROJECT" && make', *RUN], "left its copy"),
        (["--build", "make", *RUN, "-o", "."], "would overwrite"),
        (["missing.c"], "no such file"),
        (["pack.c"], "undefined reference to `main'"),
        (["main.c", "pack.c", "--cc", "arm-none-eabi-gcc"], "error"),
    ],
)
def test_what_cannot_be_tuned_is_refused_with_its_cause(project, arguments, message):
    (project / "flags").write_text("the user's own")
    before = contents(project.parent)
    done = cli("gcc", "tune", *arguments, cwd=project, env={**os.environ, "HOME_OF_PROJECT": str(project)})
    assert done.returncode == 1 and done.stderr.startswith("error: ") and message in done.stderr
    assert contents(project.parent) == before


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGTERM, 143)])
def test_ctrl_c_keeps_the_best_so_far_and_nothing_is_left_behind(project, tmp_path, number, status):
    (temporary := tmp_path / "temporary").mkdir()
    command = [*COMMAND, "gcc", "tune", "--build=make", *RUN, "--seconds=20", "--max-slowdown=200%"]
    options = {"cwd": project, "env": {**os.environ, "TMPDIR": str(temporary)}, "start_new_session": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:

        def paused_compilers():
            try:
                return [child for child in psutil.Process(process.pid).children() if "-serve=" in str(child.cmdline())]
            except psutil.Error:
                return []

        compilers = wait_until(paused_compilers)
        os.killpg(process.pid, number)
        assert process.wait(60) == status
    assert (tmp_path / "my project-tuned" / "order.txt").exists() == (status == 0)
    assert not list(temporary.iterdir()) and wait_until(lambda: all(map(is_gone, compilers)))
