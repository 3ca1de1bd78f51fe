"""The rules that find the programs in a folder."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import report

from hls_gym.benchmarks.discovery import find_programs
from hls_gym.benchmarks.options import make_options

MAIN = "int main(void) { return 0; }\n"


def calls(*functions, header=None):
    include = f'#include "{header}"\n' if header else ""
    total = " + ".join(f"{function}()" for function in functions) or "0"
    return (
        include + "".join(f"int {function}();\n" for function in functions) + f"int main(void) {{ return {total}; }}\n"
    )


def defines(function, value=1):
    return f"int {function}() {{ return {value}; }}\n"


def programs_in(folder, files, **options):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return find_programs(folder, make_options(**options)).programs


def files_of(programs, folder):
    return {name: {str(file.relative_to(folder)) for file in source.files} for name, source in programs.items()}


TREES = {
    "a flat folder gives one program a file": (
        {"a.c": defines("f") + calls("f"), "b c.c": defines("f") + calls("f"), "d.cpp": MAIN, "notes.txt": MAIN},
        {"a": {"a.c"}, "b c": {"b c.c"}, "d": {"d.cpp"}},
    ),
    "included files are left out, and the folder names its program": (
        {"sha/driver.c": '#include "sha.c"\n' + calls("f"), "sha/sha.c": defines("f"), ".old/sha.c": MAIN},
        {"sha": {"sha/driver.c"}},
    ),
    "a file that one program includes can be linked to another": (
        {"a.c": '#include "f.c"\n' + calls("f"), "b.c": calls("f"), "f.c": defines("f")},
        {"a": {"a.c"}, "b": {"b.c", "f.c"}},
    ),
    "the nearest definition wins": (
        {"x/a/m.c": calls("f"), "x/lib/f.c": defines("f", "g()"), "y/f.c": defines("f"), "y/g.c": defines("g")},
        {"x/a": {"x/a/m.c", "x/lib/f.c", "y/g.c"}},
    ),
    "a harness makes a program of every folder that it can drive": (
        {"common/harness.c": calls("run"), "fft/k.c": defines("run"), "md/k.c": defines("run"), "md/gen.c": MAIN},
        {"fft": {"common/harness.c", "fft/k.c"}, "md": {"common/harness.c", "md/k.c"}, "md/gen": {"md/gen.c"}},
    ),
    "the C library is replaced only by the program's own files": (
        {"a/m.c": calls("rand"), "b/m.c": calls("rand"), "b/rand.c": defines("rand")},
        {"a": {"a/m.c"}, "b": {"b/m.c", "b/rand.c"}},
    ),
    "a tentative definition gets its value": (
        {"a/m.c": "int n; int main(void) { return n; }", "a/n.c": "int n = 3;", "b/n.c": "int n = 4;"},
        {"a": {"a/m.c", "a/n.c"}},
    ),
    "a constructor belongs to its folder's program": (
        {"a/m.c": MAIN, "a/early.c": "__attribute__((constructor)) static void early(void) {}"},
        {"a": {"a/m.c", "a/early.c"}},
    ),
    "of two ports, the one that links is taken": (
        {"m.c": calls("f"), "dos.c": defines("f", "int86()"), "unix.c": defines("f", "getpid()")},
        {"m": {"m.c", "unix.c"}},
    ),
    "system headers are no obstacle": (
        {"m.c": "#include <sys/resource.h>\n" + calls("f"), "lib/f.c": "#include <sched.h>\n" + defines("f")},
        {"m": {"m.c", "lib/f.c"}},
    ),
    "files that do not compile stay in their programs": (
        {"a/m.c": calls("f", header="none.h"), "a/f.c": defines("f"), "b/m.c": calls("g"), "b/g.c": defines("g", "!")},
        {"a": {"a/m.c", "a/f.c"}, "b": {"b/m.c", "b/g.c"}},
    ),
    "names that would collide are spelt out": (
        {"a.c": MAIN, "a.cpp": MAIN, "a/main.c": MAIN},
        {"a.c": {"a.c"}, "a.cpp": {"a.cpp"}, "a/main.c": {"a/main.c"}},
    ),
}


@pytest.mark.parametrize("rule", TREES)
def test_rule(rule, tmp_path):
    files, expected = TREES[rule]
    assert files_of(programs_in(tmp_path, files), tmp_path) == expected


def test_headers_come_from_the_nearest_folder_that_has_them(tmp_path, service):
    files = {
        "x/a/m.c": '#include <own.h>\n#include <sub/near.h>\n#include "err.h"\nint main(void) { return A + B + C; }',
        "x/a/own.h": "#define A 1",
        "x/inc/sub/near.h": "#define B 2",
        "y/sub/near.h": "#define B 50",
        "z/err.h": "#define C 4",  # the system has one too
    }
    source = programs_in(tmp_path, files)["x/a"]
    assert report(service, *source.files, include_dirs=source.include_dirs).exit_code == 7


def test_between_two_different_headers_the_user_decides(tmp_path):
    files = {"a/m.c": calls(header="config.h"), "b/config.h": "int b;", "c/config.h": "int c;"}
    assert programs_in(tmp_path, files)["a"].include_dirs == ()
    assert programs_in(tmp_path, {}, include_dirs=[tmp_path / "c"])["a"].include_dirs == (tmp_path / "c",)


def test_within_a_package_the_header_beside_the_sources_is_taken(tmp_path):
    files = {"p/a/m.c": calls("f", header="f.h"), "p/copy/f.h": "int old;", "p/lib/f.h": "", "p/lib/f.c": defines("f")}
    assert programs_in(tmp_path, files)["p/a"].include_dirs == (tmp_path / "p/lib",)


def test_links_that_loop_and_pipes_are_passed_over(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    (tmp_path / "a" / "self").symlink_to("self")
    os.mkfifo(tmp_path / "pipe.c")
    assert list(programs_in(tmp_path, {"a/m.c": MAIN})) == ["a"]


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from(["p", "p/q", "r"]), st.sets(st.integers(0, 4))), min_size=5, max_size=5))
def test_a_program_gets_exactly_the_files_that_it_can_reach(parts):
    files, reached = {"p/main.c": calls("f0")}, [0]
    for number, (folder, callees) in enumerate(parts):
        files[f"{folder}/f{number}.c"] = defines(f"f{number}", "".join(f"f{other}() + " for other in callees) + "1")
    for number in reached:
        reached += parts[number][1] - set(reached)
    with tempfile.TemporaryDirectory() as folder:
        found = files_of(programs_in(Path(folder), files), folder)
    assert found == {"p": {"p/main.c", *(f"{parts[number][0]}/f{number}.c" for number in reached)}}
