"""The search gives untested orders to code that the user's run never reaches. So they must not miscompile."""

import os
import random
import subprocess

import pytest
from gcc_support import COMPILERS, unit_of

from hls_gym.benchmarks import find_benchmark
from hls_gym.gcc.breeding import Breeder
from hls_gym.gcc.proposer import load_proposer
from hls_service.errors import EvaluationError
from hls_service.gcc.program import pipeline_of

PROGRAMS = int(os.environ.get("CSMITH_PROGRAMS", 4))
ORDERS = 8
AS_A_LINUX_PROGRAM = """
#include <stdio.h>
int main(int, char **);
__attribute__((naked)) int _write(int file, char *data, int length)
{ asm("push {r7, lr}; movs r7, #4; svc 0; pop {r7, pc}"); }
void *_sbrk(int length) { static char heap[1 << 16], *top = heap; return (top += length) - length; }
void _start(void) { main(1, 0); fflush(stdout); asm("movs r7, #1; svc 0"); }
"""


@pytest.mark.parametrize("target", COMPILERS)
@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_bred_orders_keep_the_output(target, seed, tmp_path, write):
    source, rng = find_benchmark(f"generator://csmith-v0/{seed}").source, random.Random(f"{target} {seed}")
    gcc, unit = unit_of(target, source.files[0], *source.flags)
    pipeline, is_bare = pipeline_of(gcc), target == "cortex-m"
    breeders = [Breeder(pipeline, scope, False, {}) for scope in ("function", "file")]
    shipped = [order for portfolio in load_proposer().portfolios.values() for order in portfolio.orders]

    start = write(AS_A_LINUX_PROGRAM, "start.c")

    def output(lines):
        (tmp_path / "x.o").write_bytes(unit.assemble(unit.compile(gcc.plugin, lines, timeout=20).text))
        flags = [*COMPILERS[target][1], *(["-nostartfiles", "--specs=nosys.specs", start] if is_bare else [])]
        subprocess.run([gcc.driver, *flags, "x.o", "-lm"], cwd=tmp_path, check=True, capture_output=True)
        emulator = ["qemu-arm"] if is_bare else gcc.emulator
        return subprocess.run([*emulator, "./a.out"], cwd=tmp_path, capture_output=True, timeout=60).stdout

    expected, compiled = output(()), 0
    assert b"checksum" in expected
    for _ in range(ORDERS):
        order = breeders[0].repaired(rng.choice(shipped))
        for breeder in (*[breeders[0]] * rng.randint(0, 8), breeders[1]):
            order = breeder.mutated(order, rng, is_stuck=True)[0]
        try:
            assert output(order.lines(pipeline)) == expected, list(order.lines(pipeline))
            compiled += 1
        except EvaluationError:
            pass
    assert compiled >= ORDERS - 2
