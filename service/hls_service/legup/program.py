"""A user's program, compiled by LegUp's clang."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from hls_service.errors import InputError
from hls_service.hls.program import CompiledSource
from hls_service.hls.source import Source
from hls_service.legup.installation import find_installation
from hls_service.llvm.clang import Unit, compile_with
from hls_service.service import Service

if TYPE_CHECKING:
    from hls_service.legup.evaluator import LegUpEvaluator


class LegUpProgram(CompiledSource):
    def _compile(self, source: Source, service: Service | None) -> list[Unit]:
        if source.has_testbench:
            raise InputError(
                "LegUp counts the cycles of a whole program. Use the built-in back end for a top function."
            )
        self.legup = find_installation()
        for file in source.files:
            if file.suffix != ".c":
                raise InputError(f"{file}: LegUp takes only C files. Use the built-in back end for this one.")
        flags = ["-fno-builtin", "-I", str(self.legup.examples / "lib" / "include"), "-m32", "-O0"]
        flags += ["-fno-vectorize", "-fno-slp-vectorize", *source.flags]
        return [compile_with(self.legup.tool("clang-3.5"), file, flags) for file in source.files]

    @staticmethod
    def installation() -> Path:
        return find_installation().root

    def load(self) -> LegUpEvaluator:
        from hls_service.legup.evaluator import LegUpEvaluator

        return LegUpEvaluator(self)
