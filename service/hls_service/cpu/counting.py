"""Counts what each function does in a run, with the block counters that GCC's builds get."""

import re
from pathlib import Path
from typing import NamedTuple

from hls_service.cpu.measurement import function_texts
from hls_service.cpu.targets import Target
from hls_service.gcc.counters import Counted
from hls_service.gcc.listing import REMARK, Listing
from hls_service.gcc.machines import MACHINES

_LABEL = re.compile(r"\.LBB(\d+)_(\d+)")
_USERS_OWN = re.compile(r"^\t(?:#|//)(?=(NO_)?APP$)", re.MULTILINE)


class Assembling(NamedTuple):
    """A job for a worker."""

    assembly: str
    target: Target

    def run(self) -> bytes:
        from hls_service.cpu.stages import assemble

        return assemble(self.assembly, self.target)


def with_counters(assembly: str, target: Target, path: Path) -> Counted:
    """LLVM's assembly is first spelled as GCC's."""
    assembly = _LABEL.sub(lambda label: f".L{label[1]}{label[2]:0>7}", _USERS_OWN.sub("#", assembly))
    head, texts = function_texts(assembly.replace("\trep;", "\trep "))
    pieces = [head]
    for name, text in texts.items():
        body, mark, rest = text.partition("\n.Lfunc_end")
        pieces.append(f"\t.type\t{name},@function\n{body}\n{REMARK}function {name} - 0 0\n{mark}{rest}")
    return Counted(Listing("".join(pieces)), MACHINES[target.machine](is_atomic=False), path)
