"""A user's files after clang's front end, ready to send to a worker."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hls_service.cache import digest
from hls_service.cpu.targets import HOST, Target, check_flags
from hls_service.errors import InputError
from hls_service.hls.compiling import own_inputs
from hls_service.hls.program import stamps_of
from hls_service.hls.source import Source, check_defines
from hls_service.llvm.clang import LENIENT_C, as_argument, check_file, compile_with, is_cpp, is_source, run_clang
from hls_service.llvm.toolchain import find_toolchain

if TYPE_CHECKING:
    from hls_service.cpu.evaluator import Evaluator

# The order of uses is kept, so that our -Oz nearly always gives the very code that clang's does.
_BEFORE_PASSES = ("-Xclang", "-disable-llvm-passes", "-Xclang", "-emit-llvm-uselists")


class Program:
    """Several files are linked into one module. Every state begins with the actions `start`."""

    def __init__(self, source: Source, target: Target, flags: Sequence[str] = ()) -> None:
        if source.has_testbench or source.project:
            raise InputError(f"{source.origin} is an HLS project. Name its C or C++ files instead.")
        check_defines(source.defines)
        check_flags(flags)
        self.target, self._flags = target, [*source.flags, *flags]
        self.start: tuple[str, ...] = ()
        self.neighbours: frozenset[str] = frozenset()
        try:
            clang = find_toolchain().clang
            self.units = [compile_with(clang, file, [*self._flags_for(file), *_BEFORE_PASSES]) for file in source.files]
        except InputError as error:
            if target != HOST and "/usr/include/" in str(error) and "file not found" in str(error):
                raise InputError(
                    f"{error}\nInstall {target.name}'s headers, which come with g++-{target.triple}."
                ) from None
            raise
        self.key = digest([*(unit.ir for unit in self.units), os.fsencode(clang)])
        self._inputs = list(map(str, own_inputs(self.units)))
        self._stamps = stamps_of(self._inputs)

    def _flags_for(self, file: Path) -> list[str]:
        check_file(file)
        if not is_source(file):
            raise InputError(f"{file}: not a C or C++ file. Its name must end in .c or .cpp.")
        return [*self.target.clang_flags, "-Oz", *(() if is_cpp(file) else LENIENT_C), *self._flags]

    def object_at_oz(self, file: Path) -> bytes:
        """What `clang -Oz -c` itself makes of one of the files."""
        done = run_clang(find_toolchain().clang, [*self._flags_for(file), "-w", "-c", "-o-", as_argument(file)], file)
        if done.returncode:
            raise InputError(f"{file} does not compile:\n{os.fsdecode(done.stderr).rstrip()}")
        return done.stdout

    def add_neighbours(self, variables: Iterable[str]) -> None:
        """Those that other objects of the same link define."""
        self.neighbours |= set(variables)
        self.key = digest(map(os.fsencode, [self.key, *sorted(self.neighbours)]))

    def starting_with(self, action: str) -> Program:
        """The same program, for an environment whose episodes start after this action, if there is one."""
        if not action:
            return self
        twin = copy.copy(self)
        twin.start, twin.key = (action,), f"{self.key} {action}"
        return twin

    def is_current(self) -> bool:
        return stamps_of(self._inputs) == self._stamps

    def load(self) -> Evaluator:
        from hls_service.cpu.evaluator import Evaluator

        return Evaluator(self)
