"""One file that is being shrunk, and the versions of it that some passes and choices give."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from hls_gym.search.evolution import Actions
from hls_service.cpu.choices import IN_CODE, IN_OZ, OZ, Chosen, separate
from hls_service.cpu.measurement import Measurement, measure
from hls_service.cpu.program import Program
from hls_service.errors import EvaluationError
from hls_service.service import Service

_LIKENESS = 0.25  # the two are usually equal, but now and then they inline differently
# Passes turn these into each other, and they are all in the C library.
_INTERCHANGEABLE = frozenset(
    [
        *("memcpy", "memmove", "memset", "memcmp", "bcmp", "memchr", "strlen", "strcpy", "stpcpy", "strcmp", "strchr"),
        *("printf", "fprintf", "sprintf", "puts", "fputs", "putchar", "fputc", "fwrite", "_GLOBAL_OFFSET_TABLE_"),
    ]
)


class Recipe(NamedTuple):
    passes: Actions = (OZ,)
    chosen: Chosen = Chosen()

    @staticmethod
    def of(actions: Iterable[str]) -> Recipe:
        return Recipe(*separate(actions))

    @property
    def actions(self) -> Actions:
        return (*self.passes, *sorted(self.chosen))

    def toggled(self, actions: Iterable[str]) -> Recipe:
        """Without those of the actions that it has, and with the others."""
        passes, chosen = separate(actions)
        kept = [name for name in self.passes if name not in passes]
        return Recipe((*kept, *(name for name in passes if name not in self.passes)), Chosen(self.chosen ^ chosen))

    def having(self, actions: Iterable[str]) -> Recipe:
        return self.toggled(action for action in actions if action not in self.actions)

    def without(self, actions: Iterable[str]) -> Recipe:
        return self.toggled(action for action in actions if action in self.actions)

    def like(self, other: Recipe, functions: Iterable[str]) -> Recipe:
        """With the other's choices in these functions."""
        pairs = ((name, function) for function in functions for name in IN_OZ | IN_CODE)
        return self.toggled("@".join(pair) for pair in pairs if self.chosen.holds(*pair) != other.chosen.holds(*pair))


class Version(NamedTuple):
    recipe: Recipe
    measurement: Measurement


@dataclass(eq=False)
class File:
    path: Path
    program: Program
    service: Service

    def __post_init__(self) -> None:
        self.object_at_oz = self.program.object_at_oz(self.path)
        self.at_oz = measure(self.object_at_oz)

    def observe(self, recipe: Recipe, name: str) -> Any:
        return self.service.observe(self.program, recipe.actions, name)

    def version(self, recipe: Recipe) -> Version | None:
        """None if LLVM fails, or if the object might not link where -Oz's does."""
        try:
            measurement = self.observe(recipe, "measurement")
        except EvaluationError:
            return None
        return Version(recipe, measurement) if measurement.needs <= self.at_oz.needs | _INTERCHANGEABLE else None

    def plain(self) -> Version | None:
        """Our own -Oz. None unless it is like clang's, for then something in the file has been misread."""
        version = self.version(Recipe())
        return (
            version
            if version and abs(version.measurement.code - self.at_oz.code) <= _LIKENESS * self.at_oz.code
            else None
        )

    def is_no_larger(self, version: Version) -> bool:
        """Than -Oz's, either in all or in its instructions."""
        return version.measurement.size <= self.at_oz.size and version.measurement.code <= self.at_oz.code
