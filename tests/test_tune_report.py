"""`hls-gym tune --report`, and the front and progress that a search keeps."""

import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import KERNELS, ROOT, cli, cli_json, report

from hls_gym.search import tune
from hls_gym.search.front import Design, with_design
from hls_gym.tune_report import make_page
from hls_gym.tune_report.lines import cycles_by_line
from hls_gym.tune_report.sources import Sources
from hls_service.errors import CompilerTimeout
from hls_service.hls.program import Program
from hls_service.hls.results import Area, Cost
from hls_service.hls.source import Source
from hls_service.service import Service

LOOP = """int data[64];
int main(void) {
  int sum = 0;
  for (int i = 0; i < 64; i++) sum += data[i] += i;
  return sum & 1;
}
"""


class Page(HTMLParser):
    """What a browser would make of it. `rows` are those of the tables of cycles by line."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.rows = set(), [], "", []
        self._table = self._cells = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        if tag == "table":
            self._table = dict(attributes).get("class")
        elif tag == "tr":
            self._cells = []
        elif tag == "td":
            self._cells.append("")

    def handle_endtag(self, tag):
        if tag == "tr":
            if self._table == "source lines" and len(self._cells) == 6:
                self.rows.append(self._cells)
            self._cells = None

    def handle_data(self, data):
        self.text += data
        if self._cells:
            self._cells[-1] += data

    def sums(self):
        return [sum(int("0" + "".join(filter(str.isdigit, row[at]))) for row in self.rows) for at in (2, 3, 4)]


def checked(html, *totals):
    page = Page(html)
    assert page.sums() == list(totals)
    assert not page.tags & {"script", "img", "iframe", "a"} and "url(" not in html
    assert [value for name, value in page.attributes if name in ("src", "href") or name.startswith("on")] == ["data:,"]
    return page


def page_of(result):
    return checked(make_page(result, "name"), result.unoptimised.cycles, result.o3.cycles, result.tuned.cycles)


def page_from_command(folder, *arguments, **options):
    result = cli_json("tune", *arguments, "--evaluations", 3, "-j", 1, "--report", "-o", folder, **options)
    html = (folder / "report.html").read_bytes().decode()
    return checked(html, result["cycles_o0"], result["cycles_o3"], result["cycles"])


def by_line(service, path, *passes):
    program = Program(Source((path,)))
    profile = service.observe(program, passes, "Profile", is_last=True)
    found = cycles_by_line(profile, Sources(program, [profile]))
    assert sum(found.values()) == service.observe(program, passes, "Cost", is_last=True).cycles
    return {getattr(owner, "line", owner): cycles for owner, cycles in found.items()}


@pytest.mark.parametrize("name", ["nbody_float", "parser", "gcd_modexp", "chacha"])
@pytest.mark.parametrize("passes", [(), ("O3",)])
def test_nearly_all_cycles_have_a_line(service, name, passes):
    found = by_line(service, *KERNELS[name].source.files, *passes)
    assert sum(cycles for owner, cycles in found.items() if isinstance(owner, str)) < 0.1 * sum(found.values())


def test_a_state_is_split_among_the_operations_at_work(service, write):
    text = "volatile int a = 9, b = 2;\nint main(void) {\nint x = a;\nint y = b;\nint z = x / y;\nreturn z;\n}"
    # The loads share two states, the division has 32, and in the last there is only the return.
    assert by_line(service, write(text), "mem2reg") == {3: 1, 4: 1, 5: 32, 6: 1}


@pytest.mark.parametrize("passes", [(), ("O3",)])
def test_the_runtime_counts_for_its_callers(service, write, passes):
    text = """#include <math.h>
    volatile double x = 2, y; volatile int n = 10;
    int main(void) {
      for (int i = 0; i < n; i++) y = sin(x);
      for (int i = 0; i < 3 * n; i++) y = sin(x);
    }"""
    found = by_line(service, write(text), *passes)
    assert found[5] == pytest.approx(3 * found[4], rel=0.05) and found[4] + found[5] > 0.99 * sum(found.values())


def test_a_system_header_counts_for_its_caller(write):
    kernel = write("#include <algorithm>\nvoid top(int *a) {\n  std::reverse(a, a + 50);\n}\n", "top.cpp")
    bench = write("void top(int *);\nint a[50];\nint main() { top(a); }\n", "bench.cpp")
    result = tune(Source((kernel, bench), top="top"), evaluations=1, profile=True)
    for profile in result.profiles:
        found = cycles_by_line(profile, Sources(result.program, result.profiles))
        assert found[str(kernel), 3] > 0.9 * profile.cycles


def test_a_program_that_exits_in_a_call_adds_up(service, write):
    text = "#include <stdlib.h>\nint n;\nvoid f(void) { exit(0); }\nvoid g(void) { n++; }\nint main() { f(); g(); }"
    assert by_line(service, write(text)).keys() == {3, 5}


def test_a_project(tmp_path):
    page = page_from_command(tmp_path, ROOT / "examples/fir")
    assert ["14", "      sum += window[i] * weights[i];"] in [row[:2] for row in page.rows]
    assert "3 calls of fir" in page.text and "memory port 2" in page.text and "bound: 1.5x -O3" in page.text


def test_the_caveat_shows(write):
    result = tune(write(LOOP.replace("  int sum", "#pragma HLS pipeline\n  int sum")), evaluations=1, profile=True)
    assert "pipeline" in result.program.caveat and result.program.caveat in page_of(result).text


def test_the_users_text_stays_text(tmp_path, write):
    function = 'int f(int) __asm__("<script>\\"f"); // caf\xe9 </td><script>&amp;\nint f(int x) { return x / 3; }\n'
    text = (function + LOOP.replace("+= i", "+= f(i)")).replace("\n", "\r\n")
    name = os.fsdecode(b"<script>\"a' onclick=\xe9.c")
    write(b"\xef\xbb\xbf" + text.encode("latin-1"), name)
    page = page_from_command(tmp_path / "out", name, cwd=tmp_path)
    assert [row[1] for row in page.rows[:2]] == function.splitlines()
    assert "<script>\"a' onclick=" in page.text


def test_ir_without_lines_is_listed_by_function(tmp_path, write):
    text = """@x = global i32 7
    define i32 @"<script>"() noinline {
      %a = load volatile i32, ptr @x
      ret i32 %a
    }
    define i32 @main() {
      %a = call i32 @"<script>"()
      ret i32 %a
    }"""
    page = page_from_command(tmp_path / "out", write(text, "plain.ll"), "--max-area", "inf")
    assert {row[1] for row in page.rows} == {"main", "<script>"} and "bound:" not in page.text


def test_a_file_that_was_only_named_is_not_quoted(write):
    other = write("private\n" * 9, "notes.txt")
    page = page_of(tune(write(f'#line 1 "{other}"\n{LOOP}'), evaluations=1, profile=True))
    assert "notes.txt" in page.text and "private" not in page.text


def test_an_edited_file_is_not_quoted(write):
    result = tune(write(LOOP), evaluations=1, profile=True)
    write("// edited\n" + LOOP)
    assert "have changed" in page_of(result).text and "data[i]" not in page_of(result).text


def test_a_block_of_thousands_of_instructions_makes_a_small_page(write):
    body = "".join(f"a[{n % 50}] += a[{n * 7 % 50}] * 3;" for n in range(1500))
    path = write(f"volatile unsigned a[50];\nint main(void) {{ {body} }}")
    result = tune(path, evaluations=1, actions="autophase", profile=True)
    assert len(result.profiles.tuned.hottest[0].operations) > 5000
    assert "The first 64 of" in page_of(result).text and len(make_page(result, "")) < 300_000


def test_an_interrupted_search_has_a_page(write):
    result = tune(write(LOOP), seconds=100, jobs=1, profile=True, should_stop=lambda: True)
    assert result.evaluations == 0 and "(interrupted)" in page_of(result).text


def test_a_failed_profile_does_not_cost_the_result(write, monkeypatch):
    def observe(service, program, actions, name, *more, real=Service.observe, **settings):
        if name == "Profile":
            raise CompilerTimeout("too slow")
        return real(service, program, actions, name, *more, **settings)

    monkeypatch.setattr(Service, "observe", observe)
    result = tune(write(LOOP), evaluations=1, profile=True)
    assert result.profiles is None and "no lines and no schedules: too slow" in make_page(result, "")


def test_legup_is_refused_at_once(tmp_path):
    done = cli("tune", "kernels-v0/fir", "--report", "--backend", "legup", cwd=tmp_path)
    assert done.returncode == 1 and "built-in back end" in done.stderr and not list(tmp_path.iterdir())


def test_the_page_needs_nothing_heavy():
    code = "import sys, hls_gym.cli.tune; print(sys.modules.keys() & {'matplotlib', 'numba', 'hls_service.llvm.capi'})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6), st.integers(0, 2))))
def test_the_front_holds_exactly_the_unbeaten(tried):
    front = ()
    for cycles, logic, length in tried:
        front = with_design(front, Design(Cost(cycles, Area(logic, 0, 0, 0)), ("gvn",) * length))
    unbeaten = {it for it in tried if not any(other < it and other[1] <= it[1] for other in tried)}
    assert [(cost.cycles, cost.area.luts, len(passes)) for cost, passes in front] == sorted(unbeaten, reverse=True)


def test_the_front_is_written_without_a_report_and_replays(tmp_path, service):
    cli_json("tune", "kernels-v0/crc32", "--evaluations", 12, "-j", 1, "-o", tmp_path)
    result = json.loads((tmp_path / "result.json").read_text())
    within = [entry for entry in result["front"] if entry["logic"] <= 1.5 * result["area_o3"]["logic"]]
    assert within[-1] == {"cycles": result["cycles"], "logic": result["area"]["logic"], "passes": result["passes"]}
    for entry in result["front"]:
        cost = report(service, *KERNELS["crc32"].source.files, passes=entry["passes"]).cost
        assert (cost.cycles, cost.area.logic) == (entry["cycles"], entry["logic"])


def test_the_gains_lead_from_o3_to_the_result():
    result = tune("kernels-v0/huffman", evaluations=60, actions="autophase", jobs=1)
    assert result.gains[0] == (0, result.o3.cycles) and result.gains[-1].cycles == result.tuned.cycles
    assert len(result.gains) > 1
    assert all(a.evaluations <= b.evaluations <= 60 and a.cycles > b.cycles for a, b in pairwise(result.gains))
