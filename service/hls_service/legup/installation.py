"""Finds the user's LegUp. Its licence forbids us to ship or download it."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from hls_service.errors import ToolError

SETTING = "LEGUP_PATH"
_INSTEAD = "The built-in back end, which is the default, gives the same cycle counts for the same IR without it."


@dataclass(frozen=True)
class Installation:
    root: Path

    @property
    def build(self) -> Path:
        return self.root / "llvm" / "Release+Asserts"

    @property
    def examples(self) -> Path:
        return self.root / "examples"

    @property
    def plug_in(self) -> Path:
        return self.build / "lib" / "LLVMLegUp.so"

    @property
    def configuration(self) -> Path:
        return self.examples / "legup.tcl"

    @property
    def libraries(self) -> list[Path]:
        return [self.examples / "lib" / "llvm" / name for name in ("liblegup.bc", "libm.bc")]

    def tool(self, name: str) -> Path:
        """LegUp's own build of an LLVM tool. The two compilers may also be the system's."""
        folders = [str(self.build / "bin"), *(os.get_exec_path() if name in ("clang-3.5", "gcc") else ())]
        if found := shutil.which(name, path=os.pathsep.join(folders)):
            return Path(found)
        raise ToolError(f"LegUp needs {name}, which is not in {self.build / 'bin'}. {_INSTEAD}")


def find_installation() -> Installation:
    if not os.environ.get(SETTING):
        raise ToolError(f"LegUp was not found: set {SETTING} to the folder of your LegUp 4.0. {_INSTEAD}")
    legup = Installation(Path(os.environ[SETTING]).expanduser().absolute())
    for path in (legup.plug_in, legup.configuration, *legup.libraries):
        if not path.is_file():
            raise ToolError(f"{SETTING} is not a built LegUp 4.0: there is no {path}. {_INSTEAD}")
    for name in ("clang-3.5", "opt", "llvm-link", "llc", "gcc"):
        legup.tool(name)
    return legup
