"""A program that cannot be used gets one message, with its source line."""

import pytest
from support import cli, report

from hls_gym import InputError

CASES = {
    "syntax": ("int main(void) {\nreturn 1 +; }", r"program.c:2:\d+: error: expected expression"),
    "recursion": (
        "int odd(int); int even(int n) { return !n || odd(n - 1); } int odd(int n) { return n && even(n - 1); }"
        "\nint main(void) { return even(4); }",
        r"program.c:1: recursion \((even -> odd -> even|odd -> even -> odd)\)",
    ),
    "malloc": ("#include <stdlib.h>\nint main(void) { return !malloc(4); }", "program.c:2: malloc cannot become"),
    "pointer": ("int f(void) { return 0; } int (*p)(void) = f;\nint main(void) { return p(); }", ":2: .*pointer"),
    "no main": ("int kernel(int x) { return x; }", "no function main"),
    "empty": ("", "no function main"),
    "function": ("int f(void);\nint main(void) { return f(); }", "program.c:2: f is used but not defined"),
    "variable": ("extern int x;\nint main(void) { return x; }", "program.c:2: x is used but not defined"),
    "initialiser": ("extern int x; int *p = &x;\nint main(void) { return *p; }", "x is used but not defined"),
    "file": ('#include <stdio.h>\nint main(void) { return !fopen("a", "r"); }', ":2: fopen cannot become"),
    "read": ("int a[4], b[4], i = 4;\nint main(void) { return a[i]; }", ":2: out-of-bounds access at byte 16 of"),
    "far write": ("int a[4], b[9999], i = 5000;\nint main(void) { a[i] = 1; }", ":2: out-of-bounds .* 20,000"),
    "before": ("int i = -1;\nint main(void) { char a[4]; a[i] = 1; }", ":2: out-of-bounds access at byte -1"),
    "table": ("const int a[2] = {1}; int i = 2;\nint main(void) { int x = a[i]; return x; }", ":2: out-of-bounds"),
    "search": ("const int a[2] = {1}; int i = 2;\nint main(void) { return a[i] == 7; }", ":2: out-of-bounds"),
    "null": ("int *p;\nint main(void) { return *p; }", ":2: .*null"),
    "strlen": ("#include <string.h>\nchar s[1] = {1}; int main(void) { return strlen(s); }", ":2: out-of-bounds"),
    "string": ('#include <stdio.h>\nchar s[1] = {1}; int main(void) { printf("%s", s); }', ":2: out-of-bounds"),
    "constant": ('char *s = "a";\nint main(void) { *s = 0; }', ":2: this writes to a constant"),
    "division": ("int zero;\nint main(void) { return 1 % zero; }", "program.c:2: division by zero"),
    "endless": ("int main(void) {\nfor (;;); }", "program.c:2: still running .* endless"),
    "wide": ("volatile _BitInt(256) x = -7, m = 99;\nint main(void) { while (x) x = x * x % m + 1; }", ":2: .*endless"),
    "destructor": ("__attribute__((destructor)) void f(void) {} int main(void) {}", "a destructor"),
    "flood": ('#include <stdio.h>\nint main(void) { for (;;) printf("%999d", 1); }', ":2: the output passes"),
    "format": ('#include <stdio.h>\nint main(void) { printf("%d %d", 1); }', ":2: printf's format"),
    "assert": ("#include <assert.h>\nint main(void) { assert(0); }", ":2: an assertion fails"),
    "array": ("int n = 3; int main(void) {\nint a[n]; a[0] = 0; return a[0]; }", ":2: an array of variable length"),
    "varargs": (
        "#include <stdarg.h>\nint f(int n, ...) { va_list v; va_start(v, n); return n; } int main(void) { f(1); }",
        ":2: a variable number of arguments",
    ),
    "assembly": ('int main(void) {\n__asm__("nop"); }', ":2: inline assembly"),
    "memory": ("char a[1 << 30];\nint main(void) { return a[0]; }", "limit of 256 MB"),
    "type": ("__float128 x;\nint main(void) { return x * x; }", ":2: this type"),
}


@pytest.mark.parametrize(("text", "message"), CASES.values(), ids=CASES)
def test_message(service, write, text, message):
    with pytest.raises(InputError, match=message):
        report(service, write(text))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ll", "define i32 @main() {\n nonsense }", "a.ll:2"),
        ("a.ll", "define i32 @main() {\n %x = add i32 %x, 1\n ret i32 %x }", "Only PHI nodes"),
        ("a.bc", b"BC\xc0\xde\x00\x01", "not IR that LLVM"),
        ("a.txt", "", "must end in"),
        ("a.cpp", "int main() {\nreturn *new int; }", "a.cpp:2: operator new cannot become"),
    ],
)
def test_other_kinds_of_file(service, write, name, text, message):
    with pytest.raises(InputError, match=message):
        report(service, write(text, name))


def test_two_definitions(service, write):
    with pytest.raises(InputError, match=r"cannot link b\.c.*main"):
        report(service, write("int main(void) {}", "a.c"), write("int main(void) {}", "b.c"))


def test_what_main_cannot_reach_does_not_matter(service, write):
    text = "#include <stdlib.h>\nvoid *f(int n) { return n ? f(n - 1) : malloc(1); }\nint main(void) { return 7; }"
    assert report(service, write(text)).exit_code == 7


def test_an_unused_copy_from_beyond_a_table_is_only_a_warning(service, write):
    text = "const int a[2] = {1, 2}; int b[8];\n"
    text += "int main(void) { for (int i = 0; i < 8; i++) b[i] = a[i]; return b[1]; }"
    result = report(service, write(text))
    assert result.exit_code == 2
    assert result.warnings[0].startswith("program.c:2: out-of-bounds")


@pytest.mark.parametrize("command", ["cycles", "tune"])
def test_commands_print_just_the_message(command, write, tmp_path):
    done = cli(command, write(CASES["malloc"][0]), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: program.c:2: malloc cannot become hardware. Use an array of fixed size.\n"
    assert [path.name for path in tmp_path.iterdir()] == ["program.c"]
