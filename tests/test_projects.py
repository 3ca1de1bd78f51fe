"""Project files are read as the HLS tools would read them, and nothing in them is run."""

import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hls_service.errors import InputError
from hls_service.projects.project import Directive, Project, ProjectFile
from hls_service.projects.reading import is_project_file, project_file_in, read_project
from hls_service.projects.tcl_values import make_list, split_list

FILES = ("fir.cpp", "util.c", "tb.cpp", "fir.h", "in.dat", "inc/pre.h", "my src/a b.cpp")
START = "add_files fir.cpp\nset_top fir\n"

CONFIG = """\
# a comment
part=xc7z020
[hls]
syn.top=fir  # another
syn.file=fir.cpp
syn.file=fir.h
syn.file=my src/a b.cpp
syn.file_cflags=fir.cpp,-DN=4 \\
    -Iinc -O2
syn.file_csimflags=fir.cpp,-DSIM
tb.file=tb.cpp
tb.file=fir.cpp
tb.file=in.dat
tb.cflags=-I "my src" -std=c++11
csim.argv=in.dat "two words"
cosim.argv=other
csim.ldflags=-lm -Linc
clock=200MHz
syn.directive.unroll=factor=4 fir/taps
syn.directive.pipeline=fir/taps off=true
[connectivity]
syn.top=other
"""
SCRIPT = """\
# a comment
open_component -reset c -flow_target vivado
set_top fir ;# another
add_files fir.cpp -cflags "-DN=4 \\
    -Iinc -O2" -csimflags -DSIM
add_files {fir.h {my src/a b.cpp}}
add_files -tb "tb.cpp fir.cpp in.dat" \\
    -cflags {-I "my src" -std=c++11}
create_clock -period 5 -name default
set_directive_unroll -factor 4 fir/taps
set_directive_pipeline -off "fir/taps"
cosim_design -argv other
csim_design -argv {in.dat "two words"} -ldflags "-lm -Linc"
csynth_design
exit
"""


def fill(folder):
    for name in FILES:
        write(folder, name, "")
    return folder


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path.resolve() / "a project")


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("project"))


def tcl(folder, text):
    return read_project(write(folder, "run.tcl", text))


def config(folder, text):
    return read_project(write(folder, "a.cfg", f"[hls]\nsyn.file=fir.cpp\n{text}"))


def names(project):
    return [file.path.name for file in project.files]


SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: text.replace("a comment", "größe \x85 set_top x").encode("latin-1"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("name", "text"), [("hls_config.cfg", CONFIG), ("RUN.TCL", SCRIPT)], ids=["cfg", "tcl"])
def test_both_formats_give_the_same_project_however_they_are_saved(folder, name, text, saved):
    path = write(folder, name, SAVED[saved](text))
    assert is_project_file(path)
    assert project_file_in(folder) == path
    assert read_project(os.path.relpath(path)) == Project(
        path,
        files=(
            ProjectFile(folder / "fir.cpp", False, ("-DN=4", f"-I{folder}/inc"), ("-DSIM",)),
            ProjectFile(folder / "my src/a b.cpp"),
            ProjectFile(folder / "tb.cpp", True, (f"-I{folder}/my src",)),
        ),
        top="fir",
        clock_ns=5.0,
        data=(folder / "in.dat",),
        arguments=("in.dat", "two words"),
        link_flags=("-lm", f"-L{folder}/inc"),
        directives=(
            Directive("unroll", "fir", "taps", (("factor", "4"),)),
            Directive("pipeline", "fir", "taps", (("off", ""),)),
        ),
    )


@pytest.mark.parametrize("line", ["clock=4", "clock=4ns", "clock = 250 MHz", "freqhz=250000000", "freqhz=250MHz"])
def test_clocks(folder, line):
    assert config(folder, line).clock_ns == 4


def test_keys_outside_a_section(folder):
    project = read_project(write(folder, "a.cfg", "freqhz=1e8\nhls.syn.file=util.c\nhls.syn.top=f\nsyn.top=g"))
    assert (names(project), project.top, project.clock_ns) == (["util.c"], "f", 10)


@pytest.mark.parametrize(
    ("setting", "command", "expected"),
    [
        ("inline=off f", "inline -off f", Directive("inline", "f", "", (("off", ""),))),
        ("inline=f off=false", "inline -off=false f", Directive("inline", "f")),
        ("inline=block", "inline block", Directive("inline", "block")),
        ("inline=f recursive", "inline f -recursive", Directive("inline", "f", "", (("recursive", ""),))),
        ("pipeline=II = 2 f/l", "pipeline f/l -II 2", Directive("pipeline", "f", "l", (("ii", "2"),))),
        (
            "unroll=skip_exit_check f/l factor=2",
            "unroll -skip_exit_check -factor 2 f/l",
            Directive("unroll", "f", "l", (("factor", "2"), ("skip_exit_check", ""))),
        ),
        (
            "interface=f x mode=m_axi",
            "interface -mode m_axi f x",
            Directive("interface", "f", "", (("mode", "m_axi"), ("variable", "x"))),
        ),
    ],
)
def test_directives(folder, setting, command, expected):
    assert config(folder, f"syn.directive.{setting}").directives == (expected,)
    assert tcl(folder, f"{START}set_directive_{command}").directives == (expected,)


def test_data_is_what_is_no_source(folder):
    project = tcl(folder, f"{START}add_files {{in.dat gone.dat fir.h}}; add_files -tb {{inc inc/pre.h}}")
    assert project.data == (folder / "in.dat", folder / "inc", folder / "inc/pre.h")
    assert project.warnings == (f"{folder}/run.tcl:3: {folder}/gone.dat is missing",)


def test_a_black_box_counts_as_its_c_model(folder):
    write(folder, "box.json", '{"c_files": [{"c_file": "util.c", "cflag": "-DBOX -fplugin=x"}]}')
    for project in config(folder, "syn.blackbox.file=box.json"), tcl(folder, f"{START}add_files -blackbox box.json"):
        assert project.files[1] == ProjectFile(folder / "util.c", flags=("-DBOX",))
        assert "in place of its RTL" in project.warnings[0]


@pytest.mark.parametrize("text", ["{", "[]", '{"c_files": ["a.c"]}', '{"c_files": [{"c_file": 1}]}', "[" * 100_000])
def test_a_bad_black_box(folder, text):
    write(folder, "box.json", text)
    with pytest.raises(InputError, match=r"box\.json"):
        config(folder, "syn.blackbox.file=box.json")


def test_only_safe_flags_pass(folder):
    unsafe = "-fplugin=x.so -Xclang -DHIDDEN -B. @more -o out -Wl,-x -Wp,-MD,f -MF f -D@more -U @more -include-pch p"
    safe = "-D A=@b -UB -I@more -isystem -o -iquoteinc -Iinc -include pre.h -fwrapv -Wall -O3 -g"
    project = config(folder, f"syn.cflags={unsafe} {safe}\ncsim.ldflags=-lm -l @more -Wl,-x -pthread x.so")
    paths = (f"-I{folder}/@more", f"-isystem{folder}/-o", f"-iquote{folder}/inc", f"-I{folder}/inc")
    assert project.files[0].flags == ("-DA=@b", "-UB", *paths, f"-include{folder}/inc/pre.h", "-fwrapv")
    assert project.link_flags == ("-lm", "-pthread")
    (warning,) = project.warnings
    assert all(word in warning for word in ("-fplugin=x.so", "-Wp,", "x.so"))
    assert "-Wall" not in warning


def test_a_standard_is_kept_for_its_own_language(folder):
    project = config(folder, "syn.file=util.c\nsyn.cflags=-std=c99 -std=c++14 -std=gnu++20")
    assert [file.flags for file in project.files] == [("-std=gnu++20",), ("-std=c99",)]
    assert not project.warnings


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (r'set a 1; set r "$a${a}\x41\$a[set a]$"', "11A$a1$"),
        ("set r {a {$b} \\\n   [c]}", "a {$b}  [c]"),
        ("# hidden \\\nset r 1\nset r a#b;# no", "a#b"),
        ("set a(x) 1; set i x; set r $a($i)", "1"),
        ("set r [list a {b c} {} {*}{d e}]", "a {b c} {} d e"),
        ("lappend l a {b c}; append r [llength $l] [lindex $l end] [join [concat $l { d }] ,]", "2b ca,b c,d"),
        ("if 0 {set r a} elseif {2 > 1 && {x} ne {y}} then {set r b} else {set r c}", "b"),
        ("foreach {a b} {1 2 3} c {x y z} {if {$c eq {z}} break; append r $a$b$c}", "12x3y"),
        ("for {set i 0} {$i < 4} {incr i} {if {$i == 1} continue; append r $i}", "023"),
        ("switch -glob ab {x {set r 1} a* - y {set r 2} default {set r 3}}", "2"),
        ("set g 1; proc f {a {b 2} args} {global g; return $g$a$b$args}; set r [f 0][f 3 4 5 6]", "1021345 6"),
        ("proc f n {upvar $n v; set v 7}; f r", "7"),
        ("set r [catch {error no}][catch {set x 1}][catch {set nothing}][catch {source gone.tcl}]", "1011"),
        ("set r [expr {-7 / 2 + 2 ** 3 ** 2 % 5}],[expr 1000.0 / 400],[expr {0 ? [error x] : max(1, 2)}]", "-2,2.5,2"),
        ("set r [expr {0 && [exec x]}][expr {[exec x] || 1}][expr {{a} in {a b}}]", "011"),
        ("set r [file join a /b c],[file dirname a],[file tail a/b.c],[file rootname a.x/b.c]", "/b/c,.,b.c,a.x/b"),
        ("set r [file tail [info script]][info exists r][file exists fir.h][file exists no]", "run.tcl010"),
        ("cd inc; set r [file tail [pwd]],[glob *.h]; cd [file normalize ..]", "inc,pre.h"),
        ("set r [glob *.{c,cpp}][glob -nocomplain *.no],[glob -directory inc *]", "util.c fir.cpp tb.cpp,inc/pre.h"),
        ("set r $::env(SIZE)[info exists ::env(NO_SUCH_SETTING)]", "80"),
    ],
)
def test_tcl(folder, monkeypatch, script, expected):
    monkeypatch.setenv("SIZE", "8")
    assert tcl(folder, f"{START}{script}\ncsim_design -argv '$r'").arguments == (expected,)


@given(st.lists(st.text(' \n\t{}[]"\\$;#a', max_size=6), max_size=4))
def test_a_list_gives_its_items_back(items):
    assert split_list(make_list(items)) == items


def test_source_and_exit(folder):
    write(folder, "inc/one.tcl", "source two.tcl\nreturn\nset_top no")
    write(folder, "inc/two.tcl", "add_files [file dirname [info script]]/../util.c")
    project = tcl(folder, f"{START}source inc/one.tcl\nexit\nset_top no {{")
    assert (project.files[1].path, project.top) == (folder / "util.c", "fir")


def test_a_generated_script_runs_from_the_folder_that_holds_its_project(folder):
    write(folder, "proj/solution1/directives.tcl", "set_directive_inline f")
    text = 'open_project proj\nadd_files fir.cpp -cflags -I.\nsource "./proj/solution1/directives.tcl"'
    project = read_project(write(folder, "proj/solution1/script.tcl", text))
    assert project.files == (ProjectFile(folder / "fir.cpp", flags=(f"-I{folder}",)),)
    assert project.directives == (Directive("inline", "f"),)


@pytest.mark.parametrize(
    ("later", "warnings"),
    [
        ("open_solution two; create_clock -period 4", 0),
        ("open_solution two; create_clock -period 8", 1),
        ("open_project other; add_files util.c; set_top g", 1),
        ("open_project other; add_files [exec ls]", 1),
    ],
)
def test_the_first_solution_counts(folder, later, warnings):
    project = tcl(folder, f"open_project p\n{START}open_solution one\ncreate_clock -period 4\n{later}")
    assert (names(project), project.top, project.clock_ns, len(project.warnings)) == (["fir.cpp"], "fir", 4, warnings)


def test_nothing_is_run(folder):
    script = f"""{START}
        exec touch {{{folder}/made}}
        set f [open {{{folder}/in.dat}} w]; puts $f text; close $f
        file delete -force {{{folder}/fir.h}}
        file mkdir {{{folder}/new}}
        eval exec touch [list {{{folder}/made}}]
        set ::env(MADE_BY_A_SCRIPT) 1
        cd inc
    """
    path, start = write(folder, "run.tcl", script), Path.cwd()
    before = {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}
    assert names(read_project(path)) == ["fir.cpp"]
    assert {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")} == before
    assert Path.cwd() == start
    assert "MADE_BY_A_SCRIPT" not in os.environ


@pytest.mark.parametrize(
    "line",
    [
        "add_files $u",
        "add_files util.c -cflags -DN=[lindex $u 0]",
        "add_files util.c {*}$u",
        "set_top $u",
        "set_top $::env(NO_SUCH_SETTING)",
        "set_top [lindex $argv 0]",
        "create_clock -period [expr {$u + 1}]",
        "source $u",
        "cd $u; add_files util.c",
        "if {$u} {add_files util.c}",
        "if {$u} {} elseif 1 {set_top g}",
        "set t f; if {$u} {set t g}; set_top $t",
        "set t f; expr {$u && [set t 1]}; set_top $t",
        "set t f; regexp {(.*)} $u all t; set_top $t",
        "if {$u} exit; add_files util.c",
        "proc f u {if {$u} {return a}; return b}; set_top [f $u]",
        "proc f u {if {$u} return; exit}; f $u; set_top g",
        "if {$u} {proc f {} {return a}}; set_top [f]",
        "foreach f {util.c} {if {$u} continue; add_files $f}",
        "set n 0; foreach x $u {if {$n} {set_top g}; set n 1}",
        "while {[gets $u line] >= 0} {add_files $line}",
        "switch $u {a {set_top g}}",
        "if {[catch {exec x}]} {set_top g}",
        "try {add_files util.c} on error e {}",
        "catch {set_top $tcl_platform(os)}",
    ],
)
def test_an_unknown_value_that_matters_is_an_error(folder, line):
    with pytest.raises(InputError, match=r"run\.tcl:4: .* depends on .* sources and --top"):
        tcl(folder, f"{START}set u [exec x]\n{line}")


@pytest.mark.parametrize(
    "line",
    [
        "if {$u} {csynth_design} else {puts $u}",
        "if {[catch {csim_design} e]} {puts $e; exit 1}",
        "if {$u} {error no}",
        "proc f u {if {$u} return; csynth_design}; f $u",
        "while 1 {if {[eof $u]} break}",
        "set_part $u; open_solution $u",
    ],
)
def test_an_unknown_value_that_does_not_matter_is_passed_over(folder, line):
    project = tcl(folder, f"set u [exec x]\n{line}\n{START}")
    assert (names(project), project.warnings) == (["fir.cpp"], ())


def test_an_unknown_directive_is_a_warning(folder):
    project = tcl(folder, f"{START}set_directive_unroll -factor [exec x] f/l")
    assert not project.directives
    assert "run.tcl:3: this directive is left out" in project.warnings[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tcl", "if 1 {\n  set a \\\n 1\n  add_files gone.c\n}", r"a\.tcl:4: the source .*gone\.c is missing"),
        ("a.tcl", "switch b {\n a {}\n b {\n  error no\n }\n}", r"a\.tcl:4: the script stops"),
        ("a.tcl", "\nif 1 {\n", r"a\.tcl:2: this \{ is never closed"),
        ("a.tcl", "\nexpr 1 / 0", r"a\.tcl:2: `/` cannot"),
        ("a.tcl", "source gone.tcl", r"a\.tcl:1: cannot read"),
        ("a.tcl", "set_directive_inline f", r"names no C or C\+\+ source"),
        ("a.tcl", START.encode("utf-16"), "Save it as UTF-8"),
        ("a.cfg", "[hls]\nclock=0", r"a\.cfg:2: '0' is no clock"),
        ("a.cfg", "[hls]\nsyn.file fir.cpp", r"a\.cfg:2: .* KEY=VALUE"),
        ("a.cfg", "[hls]\nsyn.cflags=-D'a", r"a\.cfg:2: .* quotes"),
        ("a.cfg", "[hls]\nsyn.file_cflags=-DA", r"a\.cfg:2: .*=FILE,FLAGS"),
        ("a.cfg", "[hls]\nsyn.directive.unroll=f/l factor=x", r"a\.cfg:2: 'x' is no unroll factor"),
        ("a.txt", "", "no project file"),
    ],
)
def test_errors_say_where(folder, name, text, message):
    with pytest.raises(InputError, match=message):
        read_project(write(folder, name, text))


LIMITED = {
    "loop": ("while 1 {catch {}}", "steps"),
    "doubling": ("set a x; while 1 {catch {append a $a}}", "characters"),
    "recursion": ("proc f {} {catch f}; f", "levels"),
    "source": ("source run.tcl", "levels"),
    "brackets": ("[" * 5000, "levels"),
    "parentheses": ("expr " + "(" * 5000, "levels"),
    "pattern": ("glob {" + "{a,b}" * 40 + "}", "steps"),
    "file": ("#" * (2 << 20), "bytes"),
}


@pytest.mark.parametrize("case", LIMITED)
def test_limits(folder, case):
    script, unit = LIMITED[case]
    with pytest.raises(InputError, match=f"more than [0-9,]+ {unit}"):
        tcl(folder, script)


def test_a_large_project_is_within_the_limits(folder):
    for number in range(1000):
        write(folder, f"src/module_{number}.c", "")
    script = "foreach f [glob src/*.c] {lappend all $f}; foreach f $all {add_files $f -cflags {-DA -Iinc}}"
    assert len(tcl(folder, script).files) == 1000


def test_a_folder_without_a_project(folder):
    write(folder, "setup.cfg", "[metadata]\nname = x")
    write(folder, "binary.cfg", b"\0\xff")
    write(folder, "directives.tcl", "# add_files fir.cpp\nset_directive_inline f")
    write(folder, "vivado.tcl", "create_project p\nadd_files top.v\nsource [exec x]")
    os.mkfifo(folder / "pipe.tcl")
    assert project_file_in(folder) is None
    assert project_file_in(folder / "gone") is None


def test_a_folder_s_best_project_file(folder):
    for name, text in [
        ("files.tcl", START),
        ("main.tcl", "source files.tcl\ncreate_clock -period 2"),
        ("run_hls.tcl", "set_top f; add_files gone.c"),
        ("other.cfg", "[hls]\nsyn.file=util.c"),
        ("hls_config.cfg", ""),
    ]:
        assert write(folder, name, text) == project_file_in(folder)


def test_several_projects_in_a_folder(folder):
    first = write(folder, "a.tcl", START)
    write(folder, "b.tcl", f"{START}csynth_design")
    assert project_file_in(folder) == first
    write(folder, "c.tcl", f"{START}set_top g")
    with pytest.raises(InputError, match=r"a\.tcl, b\.tcl, c\.tcl"):
        project_file_in(folder)


COMMANDS = (
    "set append lappend lassign unset incr list concat join split lindex lrange llength string if foreach switch proc "
    "f return break global upvar uplevel catch eval expr source file info cd glob array dict try exec add_files "
    "set_top remove_files create_clock csim_design set_directive_unroll open_project open_solution"
)
WORDS = (
    "a $a $u $a(1) {} 0 1 -1 1e999 end end-x else elseif default - -- -tb -cflags -blackbox -argv -period -factor -dir "
    r"join normalize exists match set fir.cpp in.dat .. * [ ] { } \" \ \0 \ud800 {*}$a + / ** << ? : ( ) && max( é #0"
)
KEYS = "syn.file syn.top syn.cflags syn.file_cflags tb.file clock freqhz csim.ldflags syn.directive.x syn.blackbox.file"
words = st.sampled_from(WORDS.split())


def commands_of(word):
    return st.builds(
        lambda name, rest: " ".join([name, *rest]), st.sampled_from(COMMANDS.split()), st.lists(word, max_size=4)
    )


nested = st.recursive(
    words, lambda word: st.builds(str.format, st.sampled_from(["[{}]", "{{{}}}"]), commands_of(word)), max_leaves=4
)
scripts = st.lists(commands_of(nested), max_size=3).map(lambda lines: "\n".join([START, "set a 1; set u [x]", *lines]))
configs = st.builds(
    "[hls]\nsyn.file=fir.cpp\n{}={}".format, st.sampled_from(KEYS.split()), st.lists(words).map(" ".join)
)


@settings(max_examples=300)
@given(st.tuples(st.just("a.tcl"), scripts | st.binary()) | st.tuples(st.just("a.cfg"), configs | st.binary()))
def test_bad_input_raises_only_input_errors(shared_folder, file):
    with contextlib.suppress(InputError):
        assert read_project(write(shared_folder, *file)).files
