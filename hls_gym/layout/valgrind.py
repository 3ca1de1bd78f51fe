"""The user's run under valgrind: callgrind counts its jumps and calls, and cachegrind its misses."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path

from hls_gym.builds.runner import Runner
from hls_service.errors import InputError, Miscompile, ToolError

WAYS, LINE_BYTES = 8, 64
_PATIENCE = 30  # times the runner's own, which is tenfold
_EVERY_JUMP = (
    *("--dump-instr=yes", "--dump-line=no", "--collect-jumps=yes"),
    *("--compress-pos=no", "--compress-strings=no", "--show-below-main=yes"),
)


@dataclass
class Counts:
    """Of one program or library, by address."""

    instructions: Counter[int] = field(default_factory=Counter)
    transfers: Counter[tuple[int, int]] = field(default_factory=Counter)  # taken jumps and calls, within it


def find_valgrind() -> str:
    if not (valgrind := shutil.which("valgrind")):
        raise ToolError("laying out code needs valgrind. Run `sudo apt-get install valgrind`.")
    return valgrind


def count_jumps(runner: Runner) -> dict[Path, Counts]:
    counts: dict[Path, Counts] = defaultdict(Counts)
    for report in _reports(runner, "callgrind", *_EVERY_JUMP):
        _add_counts(counts, iter(report.split("\n")))
    return counts


def _add_counts(counts: dict[Path, Counts], lines: Iterator[str]) -> None:
    own, is_call_outside = Counts(), False
    for line in lines:
        if line.startswith("0x"):
            address, _, count = line.partition(" ")
            own.instructions[int(address, 16)] += int(count or 0)
            continue
        key, _, value = line.partition("=")
        if key == "ob":
            own = counts[Path(value)]
        elif key == "cob":
            is_call_outside = counts[Path(value)] is not own
        elif key in ("jump", "jcnd", "calls"):  # "COUNT TARGET" or "TAKEN/COUNT TARGET", and then the source's line
            taken, target, source = re.split("[/ ]", value)[0], value.split()[1], next(lines).split()[0]
            if not is_call_outside:
                own.transfers[int(source, 16), int(target, 16)] += int(taken)
            is_call_outside = False


def count_misses(runner: Runner, cache_kb: int, functions: Set[str]) -> int:
    """In the processes that run any of these functions, with their libraries. A shell or a filter is left out."""
    # The other caches are given, since valgrind cannot simulate every machine's own.
    caches = (f"--I1={cache_kb << 10},{WAYS},{LINE_BYTES}", "--D1=32768,8,64", "--LL=8388608,16,64")
    misses = []
    for report in _reports(runner, "cachegrind", "--cache-sim=yes", *caches):
        if not functions.isdisjoint(_values(report, "fn=")):
            totals = dict(zip(*(_values(report, key)[0].split() for key in ("events:", "summary:")), strict=True))
            misses.append(int(totals["I1mr"]))
    if not misses:
        raise InputError("cachegrind saw none of the build's code. The command must run what was built, to its end.")
    return sum(misses)


def _values(report: str, key: str) -> list[str]:
    return re.findall(f"^{key}(.*)", report, re.MULTILINE)


def _reports(runner: Runner, tool: str, *options: str) -> Iterator[str]:
    """One for each process."""
    with tempfile.TemporaryDirectory(prefix="hls-gym-") as folder:
        files = (f"--{tool}-out-file={folder}/%p.out", f"--log-file={folder}/%p.log")
        common = ("-q", "--command-line-only=yes", "--trace-children=yes", "--vgdb=no", "--demangle=no")
        try:
            runner.run(_PATIENCE, under=[find_valgrind(), f"--tool={tool}", *common, *files, *options])
        except Miscompile as error:
            raise InputError(
                f"the run goes wrong under valgrind: {error}.{_cause(Path(folder).glob('*.log'))}"
            ) from None
        yield from (os.fsdecode(path.read_bytes()) for path in Path(folder).glob("*.out"))


def _cause(logs: Iterable[Path]) -> str:
    text = "".join(log.read_text(errors="replace") for log in logs)
    if "unhandled instruction" in text or "Unrecognised instruction" in text:
        return " It has an instruction that valgrind lacks. Build without -march=native and AVX-512."
    return "".join(f"\n{line}" for line in text.splitlines()[-6:])
