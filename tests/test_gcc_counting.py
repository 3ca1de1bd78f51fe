"""Counted work against the real thing."""

import re

import pytest
from gcc_support import KERNEL_FILES, sh, unit_of

from hls_service.builds.commands import run_command, shell
from hls_service.gcc.counters import Counted
from hls_service.gcc.machines import MACHINES
from hls_service.gcc.work import total_work

CASES = "".join(f"case {n}: sum = sum * {n + 3} + (i & {1 << n % 9} ? f(i) : {n}); break;" for n in range(14))
SWITCH = f"""
__attribute__((noipa)) static unsigned f(unsigned x) {{ return x * x; }}
int main(void) {{ unsigned sum = 0;
    for (unsigned i = 0; i < 999; i++) switch (i % 15) {{ {CASES} }} return sum % 100; }}
"""


def count(target, file, folder, *flags, is_atomic=False):
    """Each function's work, and what the program did with and without its counters."""
    gcc, unit = unit_of(target, file, *flags)
    listing, runs = unit.compile(gcc.plugin), []
    counted = Counted(listing, MACHINES[gcc.machine](is_atomic), folder / "counts")
    counted.clear()
    for name, text in (("counted", counted.text), ("plain", listing.text)):
        (folder / "x.o").write_bytes(unit.assemble(text))
        sh(f"{gcc.driver} x.o -o {name} -lm -pthread", folder)
        done = run_command([*gcc.emulator, f"./{name}"], folder, timeout=60)
        runs.append((done.status, done.output.start))
    assert runs[0] == runs[1]
    return counted.read()


@pytest.mark.parametrize("target", ["native", "aarch64"])
@pytest.mark.parametrize("is_atomic", [False, True])
def test_counters_change_no_result(target, is_atomic, tmp_path, write):
    for file in [*KERNEL_FILES[is_atomic::3], write(SWITCH)]:
        work = count(target, file, tmp_path, "-Os" if is_atomic else "-O2", is_atomic=is_atomic)
        assert 0 < work["main"].instructions <= work["main"].weighted


def test_counted_instructions_are_callgrinds(tmp_path, write):
    work = count("native", write(SWITCH), tmp_path, "-Os")
    sh("valgrind --tool=callgrind --callgrind-out-file=out --toggle-collect=main ./plain || true", tmp_path)
    assert total_work(work.values()).instructions == int(
        re.search(r"summary: (\d+)", (tmp_path / "out").read_text())[1]
    )


def test_divisions_and_string_instructions_weigh_more(tmp_path, write):
    source = write("""
        struct big { char bytes[4000]; } a, b;
        __attribute__((noipa)) unsigned divide(unsigned x) { return x / 7; }
        __attribute__((noipa)) void copy(void) { a = b; }
        int main(void) { copy(); return divide(3); }""")
    small, fast = (count("native", source, tmp_path, level) for level in ("-Os", "-O2"))
    assert (
        small["divide"].instructions < fast["divide"].instructions
        and small["divide"].weighted > 2 * fast["divide"].weighted
    )
    assert small["copy"].instructions >= 1000


def test_threads_lose_no_count(tmp_path, write):
    source = write("""
        #include <pthread.h>
        void *spin(void *p) { for (volatile int i = 0; i < 2000000; i++); return p; }
        int main(void) { pthread_t t; pthread_create(&t, 0, spin, 0); spin(0); return pthread_join(t, 0); }""")
    assert count("native", source, tmp_path, is_atomic=True) == count("native", source, tmp_path, is_atomic=True)


def test_a_run_ends_at_the_matching_line_or_prompt_or_at_its_time_limit(tmp_path):
    def run(command, timeout=60):
        return run_command(shell(command), tmp_path, timeout=timeout, until=re.compile(rb"^done \d+$|login:"))

    assert run("echo a; printf 'done 1'; printf '2\\r\\nmore\\n'; sleep 99").output.start.startswith(b"a\ndone 1")
    assert run("printf 'login: ' >&2; sleep 99")[:1] == (0,)
    assert run("echo other; sleep 99", 0.2).status is None
