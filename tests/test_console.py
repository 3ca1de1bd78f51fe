"""Ordinary programs in the interpreter: they print what a native build prints, and their faults have a line."""

import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import ROOT

from hls_service.console.jobs import Check
from hls_service.errors import InputError

PROGRAM = ROOT / "tests/data/console.c"
HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"


def run(service, body, before="", fuel=5_000_000):
    """The body starts on line 5."""
    text = f"{HEADERS}{before} int main(void) {{\n{body}\nreturn 0; }}"
    return service.run(Check(PROGRAM, text.encode(), [(b"7 abcdefgh", fuel)]))


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    binary = tmp_path_factory.mktemp("console") / "native"
    subprocess.run(["gcc", "-w", PROGRAM, "-o", binary, "-lm"], check=True)
    return binary


@settings(max_examples=20)
@given(
    st.lists(st.integers(-999, 999), min_size=1, max_size=12),
    st.from_regex(
        r"[a-z]{1,7} [0-9]{1,6}\.[0-9]{0,6}(e-?[0-9])? -?[0-9]\.[0-9] (0x)?[0-9a-f]{1,6} z +rest\n", fullmatch=True
    ),
    st.text("0123456789- az\n", max_size=30),
)
@example([0], "a 0. 0.0 0 z rest\n", "-")
def test_output_equals_a_native_builds(service, native, numbers, fields, lines):
    text = f"{len(numbers)} {','.join(map(str, numbers))} {fields}{lines}".encode()
    [outcome] = service.run(Check(PROGRAM, PROGRAM.read_bytes(), [(text, 10**7)])).outcomes
    assert outcome.failure is None
    assert outcome.output == subprocess.run(native, input=text, capture_output=True).stdout


@pytest.mark.parametrize(
    ("setup", "fault", "message"),
    [
        ("int a[3], i = 3;", "a[i] = 1;", "byte 12 of a variable of 12"),
        ("int n = 2; int a[n];", "a[n] = 1;", "byte 8 of a variable of 8"),
        ("char *p = malloc(3);", 'strcpy(p, "abc");', "out-of-bounds"),
        ("char word[4];", 'scanf("%*d %s", word);', "out-of-bounds"),
        ("int n = 0;", 'scanf("%d", n);', "null"),
        ("long n = -5;", 'printf("%s", n);', "out-of-bounds"),
        ("int *p = malloc(4); free(p);", "*p = 1;", "freed"),
        ("int *p = malloc(4); free(p);", "free(p);", "free already"),
        ("int n = 0;", "n = 1 / n;", "division by zero"),
        ("int sum;", 'sum += 2;\nprintf("%d", sum);', "no value yet"),
        ("int *counts = malloc(8);", 'counts[1]++;\nprintf("%d", counts[1]);', "no value yet"),
        ("", "main();", "nest too deeply"),
        ("int (*f)(void) = 0;", "f();", "no function"),
        ("", "for (;;);", "endless"),
        ("", 'for (;;) printf("%5000d", 1);', "output passes the limit"),
        ("", "malloc(1L << 40);", "heap passes the limit"),
    ],
)
def test_a_fault_is_found_on_its_line(service, setup, fault, message):
    [outcome] = run(service, f"{setup}\n{fault}").outcomes
    assert outcome.failure.line == 6
    assert message in outcome.failure.message


def test_garbage_that_changes_nothing_is_no_fault(service):
    [outcome] = run(service, 'int x, y = x; y = 2; printf("%d", y);').outcomes
    assert (outcome.output, outcome.failure) == (b"2", None)


def test_a_routine_that_is_named_but_not_called_does_no_harm(service):
    assert run(service, 'printf("%d", scanf("%*d", scanf) + !!fopen);').outcomes[0].output == b"1"


def test_a_program_cannot_reach_files(service, write):
    precious = write("keep me", "precious.txt")
    for call in (f'remove("{precious}");', f'fopen("{precious}", "w");'):
        with pytest.raises(InputError, match=r":5: \w+ cannot run here"):
            run(service, call)
    assert run(service, f'printf("%d", system("rm {precious}"));').outcomes[0].output == b"-1"
    assert precious.read_text() == "keep me"


def test_an_undefined_function_is_an_error_of_its_line(service):
    [error] = run(service, "\nhelper();", before="void helper(void);").errors
    assert (error.line, error.message) == (6, "undefined reference to 'helper'")
