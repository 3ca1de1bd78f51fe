"""What a project file says. Every path is absolute and normalised."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ProjectFile:
    """A C or C++ source, with those of its flags that are safe and that change its meaning."""

    path: Path
    is_testbench: bool = False
    flags: tuple[str, ...] = ()
    simulation_flags: tuple[str, ...] = ()  # added when it is compiled for the testbench's run


@dataclass(frozen=True)
class Directive:
    """A pragma that stands in the project file, such as `set_directive_unroll -factor 4 fir/taps`."""

    name: str  # in lower case: unroll, inline, pipeline, array_partition, ...
    function: str
    label: str = ""
    options: tuple[tuple[str, str], ...] = ()  # names in lower case; a bare switch has the value ""

    def has(self, switch: str) -> bool:
        return switch in dict(self.options)


@dataclass(frozen=True)
class Project:
    path: Path  # the .cfg or .tcl file
    files: tuple[ProjectFile, ...]  # the design's first, each once
    top: str | None = None
    clock_ns: float | None = None
    data: tuple[Path, ...] = ()  # listed files and folders that are no source; a run finds each under its last name
    arguments: tuple[str, ...] = ()  # the testbench's
    link_flags: tuple[str, ...] = ()
    directives: tuple[Directive, ...] = ()
    warnings: tuple[str, ...] = ()
