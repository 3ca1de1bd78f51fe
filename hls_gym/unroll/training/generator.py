"""Writes random loop nests of the kinds that kernels have. Csmith's loops are too unlike those to learn from."""

import random
from pathlib import Path

from hls_service.hls.source import Source

_TYPES = ("uint8_t", "uint8_t", "int16_t", "int32_t", "int32_t", "uint32_t", "uint64_t", "float", "double", "double")
_SHORT_TRIPS = (2, 3, 3, 4, 4, 4, 5, 6, 7, 8, 8, 8, 9, 10, 12, 14, 16, 16)
_LONG_TRIPS = (20, 24, 30, 32, 32, 40, 50, 64, 64, 80, 100, 128, 200, 256, 500)
_SIDES = (8, 10, 16, 20, 25, 30, 32, 40, 62)
_MAX_ITERATIONS = 12_000  # of a nest

# `v` is an element that is written, `e` an expression, `x` an element that is read, and `i` the innermost counter.
_STATEMENTS = (
    *("{v} = {e};",) * 5,
    *("{v} = {x};", "{v} = 0;") * 2,
    *("sum += {e};", "{v} += {e};") * 3,
    *("{v} -= {x} * {y};", "{v} += k * {x} * {y};", "{v} *= k;", "sum += {x} * {y};", "{v} /= k;"),
    *("a[{i} + 1] = a[{i}] + {x};", "b[{i}] = b[{i} + 1];", "c[{i} + 2] = c[{i}] * k + {x};"),
    *("{v} = (a[{i}] + a[{i} + 1] + a[{i} + 2]) * k;", "sum += {x} * b[at[{i}]];", "c[at[{i}]] += 1;"),
    *("if ({x} > sum) sum = {e};", "if ({x} < {y}) {v} = {e};", "if ({i} & 1) {v} = {x}; else sum += {y};"),
    *("{{ T t = {x}; {v} = t < k ? k : t; }}", "{{ T t = a[{i}]; a[{i}] = b[{i}]; b[{i}] = t; }}"),
    *("{v} = table[{i} & 63] * {x};", "{v} = helper({x}, {y});", "{v} = {i};"),
    *("{{ T t = {x}; if (t > {y}) t = t * t / 3; else if (t > 9) t -= {y} * {x}; {v} = t; }}",) * 2,
)
_OF_INTEGERS = (
    *("{v} ^= {x};", "{v} = table[{x} & 63];", "sum = (sum << 5 | sum >> 3) ^ {x};", "{v} = ({e}) >> 3;"),
    *("sum = sum & 1 ? sum >> 1 ^ 113 : sum >> 1;", "sum = sum * 31 + {x};", "{v} = {x} << 1 ^ ({y} >> 7 & 1) * 27;"),
    *("{v} = {x} % 7;", "sum += {x} != {y};", "sum += {x} >> ({i} & 7);", "{v} = sum >> 4, sum = sum >> 1 ^ {x};"),
)
_SEARCHES = (
    "for (int q = 0; q < {n}; q++) {{\nif (a[q] == k + 101) break;\nsum += b[q];\n}}",
    "for (unsigned q = at[{i}] + 9; q; q >>= 1)\nsum += a[q & 7];",
    "for (int q = {n}; q > 0 && b[q] > k; q--)\nc[q] = c[q - 1];",
    "for (int q = at[{i}]; q < at[{i} + 1] + 6; q++)\nsum += a[q] * b[at[q]];",
    "{{\nT *to = a, *from = b;\nfor (int q = {n}; q--;)\n*to++ = *from++;\n}}",
)
_PROGRAM = """#include <stdint.h>
#include <stdio.h>
typedef {type} T;
static const T table[64] = {{{table}}};
static T a[{length}], b[{length}], c[{length}], A[{rows}][{rows}], B[{rows}][{rows}], C[{rows}][{rows}];
static int at[{length}];
volatile int size = {side};
static __attribute__((noinline)) T helper(T x, T y) {{ return x < y ? y - x : x + y; }}
T kernel(int n, T k{parameters}) {{
T sum = 1;
{nests}
return sum;
}}
int main(void) {{
uint32_t state = size;
for (int i = 0; i < {length}; i++) {{
state = state * 1664525u + 1013904223u;
a[i] = state >> 26, b[i] = state >> 20 & 31, c[i] = state >> 12 & 15, at[i] = state >> 16 & 7;
}}
for (int i = 0; i < {rows}; i++)
for (int j = 0; j < {rows}; j++)
A[i][j] = a[i] + j, B[i][j] = b[j] + i, C[i][j] = 1;
T sum = kernel(size, size / 8 + 2{arguments});
printf("%d\\n", sum + a[size] + b[size] + c[size] + A[size][1] + B[1][size] + C[size][size] > 9);
return 0;
}}
"""


class _Writer:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._pick = self._random.choice
        self.has_top = seed % 2 == 1
        self._type, self._side = self._pick(_TYPES), self._pick(_SIDES)
        self._longest = max(self._pick(_LONG_TRIPS), self._side)
        self._share_unknown = self._pick((0, 0.1, 0.9))  # of the limits
        self._reads_tables = False

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def program(self) -> str:
        rows, length = self._side + 2, 2 * self._longest + 24
        pointer = "*restrict " if self._chance(0.15) else "*"
        vectors, matrices = (f"T {pointer}{it}" for it in "abc"), (f"T ({pointer}{it})[{rows}]" for it in "ABC")
        depths = [self._pick((1, 1, 1, 2, 2, 3)) for _ in range(self._random.randint(2, 6))]
        return _PROGRAM.format(
            type=self._type,
            table=", ".join(str(self._random.randrange(1, 120)) for _ in range(64)),
            length=length,
            rows=rows,
            side=self._side,
            parameters=", ".join(["", *vectors, *matrices, "int *at"]) * self.has_top,
            arguments=", a, b, c, A, B, C, at" * self.has_top,
            nests="\n".join(map(self._outermost, depths)),
        )

    def _outermost(self, depth: int) -> str:
        self._reads_tables = depth == 1 and self._chance(0.15)  # so that complete unrolling works out the results
        return self._nest([], depth, _MAX_ITERATIONS)

    def _nest(self, outer: list[str], depth: int, budget: int) -> str:
        is_long = depth == 1 and not outer and self._chance(0.5)
        counter = "z" if is_long else "ijl"[len(outer)]  # z is too large to index a matrix
        header, trips = self._header(counter, outer, budget)
        counters = [*outer, counter]
        if depth == 1:
            parts = [self._statement(counters) for _ in range(self._pick((1, 1, 1, 1, 2, 2, 3, 5)))]
        else:
            inner = [self._nest(counters, depth - 1, budget // trips) for _ in range(self._pick((1, 1, 1, 2)))]
            before, after = ([self._statement(counters)] * self._chance(0.35) for _ in range(2))
            parts = [*before, *inner, *after]
        if self._chance(0.07):
            parts.append(self._pick(_SEARCHES).format(i=counter, n=self._pick(("n", 8))))
        return "\n".join([header + " {", *parts, "}"])

    def _header(self, counter: str, outer: list[str], budget: int) -> tuple[str, int]:
        trips = min(self._pick(_SHORT_TRIPS), self._side)
        start, limit = self._pick(("0", "0", "0", "0", "1")), str(trips)
        if counter == "z":
            limit = str(trips := min(self._pick(_LONG_TRIPS), self._longest))
        elif budget >= self._side and self._chance(max(0.45, self._share_unknown)):
            trips, limit = self._side, "n" if self._chance(self._share_unknown) else str(self._side)
            if outer and self._chance(0.25):
                start, limit = self._pick(
                    (("0", outer[-1]), ("0", f"{outer[-1]} + 1"), (outer[-1], limit), (f"{outer[-1]} + 1", limit))
                )
        if self._chance(0.1):
            return f"for (int {counter} = {limit} - 1; {counter} >= {start}; {counter}--)", trips
        return f"for (int {counter} = {start}; {counter} < {limit}; {counter} += {1 + self._chance(0.05)})", trips

    def _statement(self, counters: list[str]) -> str:
        template = self._pick(_STATEMENTS if self._type in ("float", "double") else _STATEMENTS + 2 * _OF_INTEGERS)
        written, one, other = self._element(counters), self._input(counters), self._input(counters)
        expression = self._expression(counters, self._pick((1, 1, 2, 2, 3)))
        return template.format(v=written, x=one, y=other, e=expression, i=counters[-1])

    def _expression(self, counters: list[str], depth: int) -> str:
        if not depth:
            return self._input(counters) if self._chance(0.8) else self._pick(("k", "3", "5"))
        left, right = self._expression(counters, depth - 1), self._expression(counters, self._random.randrange(depth))
        return f"({left} {self._pick('++-**' if depth == 1 else '++-')} {right})"

    def _input(self, counters: list[str]) -> str:
        if self._reads_tables or self._chance(0.04):
            return f"table[({counters[-1]} + {self._random.randrange(4)}) & 63]"
        return self._element(counters)

    def _element(self, counters: list[str]) -> str:
        def index(counter: str) -> str:
            return counter + self._pick(("", "", "", "", "", " + 1", " + 2"))

        last, other = counters[-1], self._pick(counters[:-1] or counters)
        if len(counters) > 1 and self._chance(0.65):
            row, column = self._pick(((other, last),) * 3 + ((last, other), (counters[0], counters[-2])))
            return f"{self._pick('ABC')}[{index(row)}][{index(column)}]"
        position = self._pick((*(index(last),) * 6, other, f"2 * {last}", f"{last} + {other}"))
        return f"{self._pick('abc')}[{position}]"


def generate(seed: int, folder: Path) -> Source:
    """Odd seeds have a top function, whose pointers may overlap. Even ones are whole programs."""
    writer, path = _Writer(seed), folder / f"nests{seed}.c"
    path.write_text(writer.program())
    return Source((path,), top="kernel" if writer.has_top else None)
