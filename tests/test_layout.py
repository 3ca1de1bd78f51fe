"""`hls-gym layout` on real builds."""

import io
import json
import re
import shlex
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from gcc_support import contents, packer_in, sh
from support import cli, cli_json

from hls_gym.layout.blocks import read_code
from hls_gym.layout.project import open_project
from hls_gym.layout.results import Trial, write_results
from hls_gym.layout.settings import Algorithms, Settings
from hls_service.errors import HlsGymError
from hls_service.hls.source import Source
from hls_service.llvm.toolchain import find_toolchain

CLANG = find_toolchain().clang
STEPS = 40
# Each step is short, but for a long way round that no run takes. Between the steps lie functions that are never called.
SERVER = "".join(
    [
        "#include <stdio.h>\n#include <stdlib.h>\nvolatile unsigned state, broken;\n",
        *(
            f"""
            __attribute__((noinline)) void step{n}(void) {{
                state += {n};
                if (broken) {{ {"state = state * 31 + 7;" * 6} }}
                state ^= {n};
                if (broken) {{ {"state = state * 17 + 5;" * 6} }}
                state++;
            }}
            void unused{n}(void) {{ state *= {n}; }}
            """
            for n in range(STEPS)
        ),
        "int main(int count, char **words) { for (int i = atoi(words[1]); i; i--) {",
        *(f"step{n * 7 % STEPS}();" for n in range(STEPS)),
        '} printf("%u %s\\n", state, __FILE__); }\n',
    ]
)
MAKEFILE = "CC = gcc\nCFLAGS = -O2 -g -Wall -Werror\nserver: server.o\n"


@pytest.fixture
def server(write):
    write(MAKEFILE, "my server, v2/Makefile")
    return write(SERVER, "my server, v2/server.c").parent


def sizes_of(program):
    """By name, in the order of their addresses. Unlike a function, a part of one has a symbol of no type."""
    file = ELFFile(io.BytesIO(program))
    text = file.get_section_index(".text")
    symbols = [s for s in file.get_section_by_name(".symtab").iter_symbols() if s["st_shndx"] == text and s["st_size"]]
    return {symbol.name: symbol["st_size"] for symbol in sorted(symbols, key=lambda symbol: symbol["st_value"])}


def symbols_of(program):
    return list(sizes_of(program))


def cachegrind(folder, command):
    tool = "valgrind --tool=cachegrind --cache-sim=yes --I1=4096,8,64 --cachegrind-out-file=../cachegrind.out"
    report = sh(f"objcopy --strip-debug server && {tool} {command}", folder).stderr
    return int(re.search(r"I1 +misses: +([\d,]+)", report)[1].replace(",", ""))


def test_a_make_build_misses_less_and_stock_tools_reproduce_it(server):
    sh(f"make CC={CLANG}", server)  # a tree that is built already
    before, output = contents(server), sh("./server 9", server).stdout
    runs = ("--run", "./server 50 | cat", "--measure", "./server 2000 | cat")
    result = cli_json("layout", "--build", "make", *runs, "--cache-kb", 4, cwd=server)
    folder = server.with_name("my server, v2-layout")
    assert contents(server) == before and json.loads((folder / "result.json").read_text()) == result
    assert result["misses"] < result["misses_before"] / 10 and result["timed"]["pairs"] >= 6
    assert result["misses_before"] == pytest.approx(cachegrind(server, "./server 2000"), rel=0.01)

    compiler = shlex.join([result["compiler"], f"@{folder}/flags"])
    assert sh(f"make -B CC={shlex.quote(compiler)}", server).stderr == ""
    program, wanted = (server / "server").read_bytes(), (folder / "symbols.txt").read_text().split()
    assert program == Path(result["binary"]).read_bytes() and sh("./server 9", server).stdout == output
    assert symbols_of(program)[: len(wanted)] == wanted and len(wanted) > STEPS
    assert result["misses"] == pytest.approx(cachegrind(server, "./server 2000"), rel=0.05)


def test_each_algorithm_does_its_own_part(server):
    with open_project(Settings(build="make", run="./server 50", folder=server)) as project:
        plain = project.baseline[project.binary]
        only = ({"chain": False, "split": False, "order": False, name: True} for name in ("chain", "split", "order"))
        chained, split, ordered = (project.make(Algorithms(**each)).image[project.binary] for each in only)
        steps = [name for name in symbols_of(plain) if re.fullmatch(r"(step|unused)\d+", name)]
        assert [name for name in symbols_of(chained) if name in steps] == steps
        assert not any("." in name for name in [*sizes_of(chained), *sizes_of(ordered)] if name.startswith("step"))
        assert (
            sizes_of(split)["step3"] < sizes_of(split)["step3.cold"]
            and sizes_of(ordered)["step3"] == sizes_of(plain)["step3"]
        )
        assert symbols_of(split)[:STEPS] == [f"step{n}" for n in range(STEPS)]
        assert set(symbols_of(ordered)[: STEPS + 1]) == {"main", *(f"step{n}" for n in range(STEPS))}
        # After chaining, the first return comes before the code that never runs.
        for program, is_early in ((plain, False), (chained, True)):
            (server / "program").write_bytes(program)
            listing = sh("objdump --disassemble=step3 program", server).stdout
            assert (listing.index("\tret") < listing.index("\tshl")) == is_early

        # A layout that is no gain is turned down.
        result = write_results(server / "out", project, Trial({}, {project.binary: chained}, 100, 120, None))
        assert (result["misses"], result["misses_turned_down"], result["flags"]) == (100, 120, [])
        assert Path(result["binary"]).read_bytes() == plain


def test_the_profile_is_exact_across_processes(write, tmp_path):
    program = """
        volatile int sink;
        __attribute__((noinline)) void rare(void) { sink++; }
        __attribute__((noinline)) void pick(int i) {
            switch (i % 5) {
            case 0: sink += 3; break;
            case 1: sink *= 5; break;
            case 2: sink ^= 9; break;
            case 3: sink /= 7; break;
            default: if (i % 25 == 4) rare();
            }
        }
        int main(void) { for (int i = 0; i < 500; i++) pick(i); }"""
    settings = Settings(source=Source((write(program),)), run="./program; ./a.out", folder=tmp_path)
    with open_project(settings) as project:
        profile, code = project.profile, read_code(project.baseline[project.binary])
        sizes = sizes_of(project.baseline[project.binary])
    assert all(blocks[-1].address + blocks[-1].size - blocks[0].address == sizes[names[0]] for names, blocks in code)
    calls = {(caller.names[0], callee.names[0]): count for ((caller, _), (callee, _)), count in profile.calls.items()}
    assert calls == {("main", "pick"): 1000, ("pick", "rare"): 40}
    for function in profile.functions:
        for block in range(1, len(function.blocks)):
            assert sum(n for (_, target), n in function.edges.items() if target == block) == function.counts[block]


def test_cmake_with_a_library_exceptions_and_two_functions_of_one_name(write):
    twin = "__attribute__((noinline)) static int twin(int n) {{ {} }}\n"
    write(
        twin.format("for (volatile int i = n; i < 9; i = i + 1) n += 2; return n;")
        + "int parse(int n) { if (n % 50 == 7) throw n; return twin(n); }",
        "app/parse.cpp",
    )
    write(
        "#include <cstdio>\nint parse(int);\n"
        + twin.format("return n * n;")
        + """int main() {
            int sum = 0;
            for (int i = 0; i < 200; i++) try { sum += parse(i); } catch (int n) { sum += twin(n); }
            std::printf("%d", sum);
        }""",
        "app/main.cpp",
    )
    lists = "project(app CXX)\nadd_library(parse SHARED parse.cpp)\nadd_executable(app main.cpp)\n"
    folder = write(f"{lists}target_link_libraries(app parse)\n", "app/CMakeLists.txt").parent
    build = "mkdir b && cd b && cmake -DCMAKE_BUILD_TYPE=Release .. && make"
    with open_project(Settings(build=build, run="b/app", folder=folder)) as project:
        files, image = project.make(Algorithms())
        result = write_results(folder / "out", project, Trial(files, image, 2, 1, None))
        assert sh(shlex.quote(result["binary"]), folder).stdout.encode() == project.runner.expected.finished.output.end
    assert b"f _Z5parsei\n" in files["clusters.txt"] and b"twin" not in files["clusters.txt"]
    assert b"_ZL4twini\n" in files["symbols.txt"] and (folder / "out" / "bin" / "libparse.so").is_file()


def test_a_bare_file_as_windows_saves_it_gets_a_report(write, tmp_path):
    text = SERVER.replace("atoi(words[1])", "300").replace("\n", "\r\n")
    write(b"\xef\xbb\xbf/* caf\xe9 */" + text.encode(), "-my server.c")
    done = cli("layout", "--cache-kb", 4, "--no-order", "--", "-my server.c", cwd=tmp_path)
    assert done.returncode == 0 and re.search(r"laid out +[\d,]+ +-\d\d\.\d%", done.stdout), done.stderr
    assert json.loads((tmp_path / "-my server-layout" / "result.json").read_text())["algorithms"] == ["chain", "split"]


RUN = "./packer < input"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"run": None}, "nothing to profile"),
        ({"cache_kb": 48}, "power of two"),
        ({"compiler": "gcc"}, "is not clang"),
        ({"compiler": "no-clang"}, "no compiler"),
        ({"build": "make nothing"}, "No rule to make target"),
        ({"build": "make pack.o"}, "linked no program"),
        ({"build": "make CC=/usr/bin/gcc"}, "configure it again with CC=clang"),
        ({"build": "make && strip packer"}, "not strip"),
        ({"run": f"{RUN}; date +%N"}, "varies by itself"),
        ({"run": "sleep 99", "timeout": 0.2}, "did not end"),
        ({"run": "echo hello"}, "reached no code"),
        ({"run": 'echo "$LD_PRELOAD"'}, "goes wrong under valgrind"),
        ({"run": f"{RUN}; wc -c < packer"}, "goes wrong with the new layout"),
    ],
)
def test_what_cannot_be_laid_out_is_refused_with_its_cause(tmp_path, settings, message):
    settings = {"build": "make", "run": RUN, "folder": packer_in(tmp_path / "packer"), **settings}
    with pytest.raises(HlsGymError, match=message), open_project(Settings(**settings)) as project:
        project.make(Algorithms())


def test_the_users_own_files_are_not_overwritten(server):
    (server / "flags").write_text("the user's own")
    done = cli("layout", "--build", "make", "--run", "./server 1", "-o", ".", cwd=server)
    assert done.returncode == 1 and done.stderr.startswith("error: the results would overwrite flags")
