"""The environment's back end: a program under one order for all its functions."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hls_service.builds.commands import Finished, run_command
from hls_service.builds.objects import sizes_of
from hls_service.builds.sources import language_of
from hls_service.cache import digest
from hls_service.errors import CompilerCrash, EvaluationError, InputError, Miscompile, ToolError, ending
from hls_service.gcc.counters import Counted
from hls_service.gcc.features import read_gimple
from hls_service.gcc.listing import REMARK, Listing, as_bytes, as_text
from hls_service.gcc.machines import MACHINES
from hls_service.gcc.orders import Order
from hls_service.gcc.passes import Pipeline
from hls_service.gcc.toolchain import Gcc, find_gcc, first_error
from hls_service.gcc.unit import plain_unit
from hls_service.gcc.work import total_work
from hls_service.hls.program import stamps_of
from hls_service.hls.source import Source, check_defines
from hls_service.worker import Standalone

BASELINE = "O2"
_FIRST_RUN_SECONDS = 60
_LINE_MARKER = re.compile(rb'^# \d+ "([^"<]+)"(?: [12])?$', re.MULTILINE)  # but not of a system header
_REMARKS = re.compile(rf"^{REMARK}.*\n", re.MULTILINE)


class Measurement(NamedTuple):
    size: int  # bytes of code and read-only data
    runtime: int  # weighted instructions


@lru_cache(16)
def pipeline_of(gcc: Gcc) -> Pipeline:
    return plain_unit(gcc, ["-O2", "-xc", "-"], b"int main(void) { return 0; }").compile(gcc.plugin).pipeline


def action_names(pipeline: Pipeline) -> list[str]:
    """GCC's own order."""
    return [f"{region}:{name}" for region, names in pipeline.default.items() for name in names]


def order_after(pipeline: Pipeline, actions: Iterable[str]) -> Order:
    """Each action appends its pass to its region, if it may. A region that has had none is as GCC has it."""
    lists: dict[str, list[str]] = {}
    for action in actions:
        for part in action_names(pipeline) if action == BASELINE else (action,):
            region, _, name = part.partition(":")
            lists.setdefault(region, []).append(name)
    return Order(**{region: pipeline.valid_part(region, names) for region, names in lists.items()})


class Program(Standalone):
    """It holds its preprocessed files, so it also runs where they are not."""

    def __init__(self, source: Source, gcc: Gcc) -> None:
        check_defines(source.defines)
        self.compiler, self.compiler_version = gcc.driver, str(gcc)
        self.files = tuple((language_of(file), _preprocess(gcc, file, source.flags)) for file in source.files)
        self.key = digest([str(gcc).encode(), *(text for _, text in self.files)])
        self._inputs = sorted({os.fsdecode(name) for _, text in self.files for name in _LINE_MARKER.findall(text)})
        self._stamps = stamps_of(self._inputs)

    def is_current(self) -> bool:
        return stamps_of(self._inputs) == self._stamps

    def observe(self, name: str, actions: tuple[str, ...], timeout: float | None) -> Any:
        evaluator = _load(self)
        return getattr(evaluator, name)(order_after(evaluator.pipeline, actions), timeout)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)


def _preprocess(gcc: Gcc, file: Path, flags: list[str]) -> bytes:
    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    # __FILE__ loses its folder, or the size would depend on where the program lies.
    options = ["-E", "-O2", *flags, f"-fmacro-prefix-map={file.absolute().parent}/=", "-x", language_of(file)]
    done = subprocess.run([gcc.driver, *options, file.absolute()], stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        raise InputError(first_error(done.stderr))
    return done.stdout


class _Evaluator:
    """Its methods are the observations. Each is remembered by its order, and a run also by its assembly."""

    def __init__(self, program: Program) -> None:
        self._gcc = gcc = find_gcc(program.compiler)
        if str(gcc) != program.compiler_version:
            raise ToolError(f"it has {gcc}, which would give other results than {program.compiler_version}.")
        if gcc.machine not in MACHINES or "linux" not in gcc.target:
            raise InputError(f"the environment runs programs for Linux on x86-64 or AArch64, not for {gcc.target}.")
        self.pipeline = pipeline_of(gcc)
        kinds = {"c": "cpp-output", "c++": "c++-cpp-output"}
        self._units = [plain_unit(gcc, ["-O2", "-w", "-x", kinds[kind], "-"], text) for kind, text in program.files]
        self._libraries = ["-lstdc++", "-lm"] if any(kind == "c++" for kind, _ in program.files) else ["-lm"]
        self._listings = lru_cache(8)(self._compile)
        self._embeddings = lru_cache(4096)(self._embed)
        self._by_order: dict[Order, Measurement | EvaluationError] = {}
        self._by_code: dict[str, Measurement] = {}
        self._expected: Finished | None = None
        try:
            for _ in range(2):
                self._run(self._listings(Order(), None))
        except Miscompile:
            raise InputError("the program's output varies by itself, so no order could be checked.") from None
        except EvaluationError as error:
            raise InputError(str(error)) from None

    def _compile(self, order: Order, timeout: float | None) -> list[Listing]:
        lines = list(order.lines(self.pipeline))
        patience = timeout or 30 + sum(len(unit.text) for unit in self._units) / 5000
        return [unit.compile(self._gcc.plugin, lines, timeout=patience, bodies=1) for unit in self._units]

    def assembly(self, order: Order, timeout: float | None) -> str:
        return _REMARKS.sub("", "".join(listing.text for listing in self._listings(order, timeout)))

    def Digest(self, order: Order, timeout: float | None) -> str:
        """Under the name that every back end has for it."""
        return digest([as_bytes(self.assembly(order, timeout))])

    def gimple(self, order: Order, timeout: float | None) -> str:
        """As GCC dumps it before RTL."""
        lines, flags = list(order.lines(self.pipeline)), ["-fdump-tree-optimized=stdout"]
        return "".join(as_text(u.output(self._gcc.plugin, lines, flags, timeout, os.devnull)) for u in self._units)

    def features(self, order: Order, timeout: float | None) -> Any:
        return self._embeddings(order.changed(rtl=None, late=None), timeout)

    def _embed(self, order: Order, timeout: float | None) -> Any:
        from hls_service.gcc.embedding import embed

        gimple = read_gimple("".join(listing.text for listing in self._listings(order, timeout)))
        return gimple.counts, embed(gimple.control_flow), embed(gimple.value_flow)

    def measurement(self, order: Order, timeout: float | None) -> Measurement:
        if (known := self._by_order.get(order)) is None:
            if len(self._by_order) > 20_000:
                self._by_order, self._by_code = {}, {}
            code = self.Digest(order, timeout)
            try:
                known = self._by_code[code] = self._by_code.get(code) or self._run(self._listings(order, timeout))
            except EvaluationError as error:
                known = type(error)(*error.args)
            self._by_order[order] = known
        if isinstance(known, EvaluationError):
            raise type(known)(*known.args)
        return known

    def _run(self, listings: list[Listing]) -> Measurement:
        machine, pairs = MACHINES[self._gcc.machine](is_atomic=False), list(zip(self._units, listings, strict=True))
        with tempfile.TemporaryDirectory(prefix="hls-gym-") as name:
            folder = Path(name)
            counted = [Counted(listing, machine, folder / f"{at}.counts") for at, listing in enumerate(listings)]
            for at, (unit, each) in enumerate(zip(self._units, counted, strict=True)):
                (folder / f"{at}.o").write_bytes(unit.assemble(each.text))
                each.clear()
            objects = [f"{at}.o" for at in range(len(counted))]
            link = subprocess.run([self._gcc.driver, *objects, *self._libraries], cwd=folder, capture_output=True)
            if link.returncode:
                raise CompilerCrash(f"cannot link the program: {first_error(link.stderr)}")
            patience = 10 * self._expected.seconds + 5 if self._expected else _FIRST_RUN_SECONDS
            self._check(run_command([*self._gcc.emulator, "./a.out"], folder, timeout=patience))
            work = total_work(work for each in counted for work in each.read().values())
        return Measurement(
            sum(sizes_of(unit.assemble(listing.text)).text for unit, listing in pairs), int(work.weighted)
        )

    def _check(self, run: Finished) -> None:
        expected = self._expected = self._expected or run
        if run is expected and run.status is None:
            raise InputError(f"the program did not end within {_FIRST_RUN_SECONDS} seconds.")
        if run is expected and run.status and run.status < 0:
            raise InputError(f"the program crashes at -O2 ({ending(run.status)}).")
        if (run.status, run.output.digest) != (expected.status, expected.output.digest):
            raise Miscompile("the program's output or exit status is no longer that of -O2.")


@lru_cache(256)
def _load(program: Program) -> _Evaluator:
    return _Evaluator(program)
