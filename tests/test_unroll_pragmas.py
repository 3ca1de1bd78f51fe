"""Writing unroll pragmas into source text."""

import pytest

from hls_gym.unroll.c_text import find_macros
from hls_gym.unroll.pragmas import DIALECTS, HAS_PRAGMA, add_pragmas

VITIS = "#pragma HLS unroll factor=4"


def annotate(text, factors, dialect="vitis"):
    written, left_out = add_pragmas(text.encode("latin-1"), factors, DIALECTS[dialect], find_macros([text]))
    return written.decode("latin-1"), left_out


@pytest.mark.parametrize(
    ("dialect", "factor", "expected"),
    [
        ("clang", 4, "  #pragma unroll 4\n  for (;;) { // go\n  }\n"),
        ("clang", 1, "  #pragma nounroll\n  for (;;) { // go\n  }\n"),
        ("vitis", 4, f"  for (;;) {{ // go\n  {VITIS}\n  }}\n"),
        ("vitis", 1, "  for (;;) { // go\n  #pragma HLS unroll off=true\n  }\n"),
        ("smarthls", 4, "  #pragma HLS loop unroll factor(4)\n  for (;;) { // go\n  }\n"),
    ],
)
def test_dialects(dialect, factor, expected):
    assert annotate("  for (;;) { // go\n  }\n", {1: factor}, dialect) == (expected, {})


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_bytes_and_line_endings_stay(ending):
    text = "\xef\xbb\xbf/* caf\xe9 \x85\x0c\n*/\nwhile (a)\n\tb(); // \xff\nc();"
    expected = f"\xef\xbb\xbf/* caf\xe9 \x85\x0c\n*/\nwhile (a) {{\n{VITIS}\n\tb(); // \xff\n}}\nc();"
    assert annotate(text.replace("\n", ending), {3: 4}) == (expected.replace("\n", ending), {})


@pytest.mark.parametrize(
    "body",
    [
        "if (a) b; else if (c) { d; } else e;",
        "if (a) do b; while (c);",
        "switch (a) { case 1: b; }",
        "here: a = f((struct s){1, 2});",
        "puts(\"; } for\"), c = ';';",
        "SAFE(a);",
        ";",
    ],
)
def test_a_bare_body_gets_braces(body):
    start = "#define SAFE(x) do { x; x; } while (0)\nfor (;;)"
    assert annotate(f"{start}\n{body}\nnext;", {2: 4}) == (f"{start} {{\n{VITIS}\n{body}\n}}\nnext;", {})


def test_only_the_innermost_loop_of_a_line_counts():
    assert annotate("for (;;) for (;;) a;", {1: 4}, "clang")[0] == "for (;;) \n#pragma unroll 4\nfor (;;) a;"


def test_the_end_of_a_do_is_no_loop():
    written, _ = annotate("do a; while (b); while (c) d;", {1: 2}, "clang")
    assert written == "#pragma unroll 2\ndo a; while (b); \n#pragma unroll 2\nwhile (c) d;"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("#define EACH for (;;)\nEACH a;", "a macro or a goto"),
        ("\n/* for (;;) */ again: goto again;", "a macro or a goto"),
        ("#define TWO a; b\nfor (;;) TWO;", "put the body in braces"),
        ("#define EACH for (;;)\nfor (;;) EACH { a; } b;", "put the body in braces"),
        ("\nfor (;;)\n#if A\na;\n#else\nb;\n#endif\n", "put the body in braces"),
        ("#define TIMED(x) x\nTIMED(for (;;) { a; })", "macro's argument"),
        ("#pragma unroll 2\nfor (;;) {}", HAS_PRAGMA),
        ("#pragma HLS loop unroll\nrows: for (;;) {}", HAS_PRAGMA),
        ('\n_Pragma("clang loop unroll_count(2)") for (;;) {}', HAS_PRAGMA),
        ("#line 2\nfor (;;) {}", "#line"),
    ],
)
def test_what_is_left_out_has_a_reason(text, reason):
    written, left_out = annotate(text, {2: 4})
    assert written == text
    assert reason in left_out[2]
