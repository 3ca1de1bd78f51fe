"""Makes the user's build compile with clang, and with further flags."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hls_gym.builds.results import response_file
from hls_service.builds.build import Build, Image
from hls_service.builds.tree import Tree
from hls_service.errors import ToolError
from hls_service.llvm.toolchain import VERSIONS, find_toolchain

_USUAL_NAMES = ("cc", "gcc", "clang", "c++", "g++", "clang++")


class Clang(NamedTuple):
    driver: Path
    version: int
    linker: Path  # lld, since GNU ld takes no order of symbols


def versions_in(text: bytes) -> set[int]:
    """Of clang, as it names itself in its banner and in what it compiles."""
    return set(map(int, re.findall(rb"clang version (\d+)", text)))


def find_clang(name: str | None = None) -> Clang:
    if not (found := shutil.which(name or find_toolchain().clang)):
        raise ToolError(f"there is no compiler {name!r}. Install clang, or give its path.")
    driver = Path(found).absolute()
    banner = subprocess.run([driver, "--version"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    version = max(versions_in(banner), default=0)
    if version < min(VERSIONS):
        raise ToolError(f"{driver} is not clang {min(VERSIONS)} or later.")
    names = (str(driver.resolve().with_name("ld.lld")), *(f"ld.lld-{v}" for v in (version, *VERSIONS)), "ld.lld")
    if not (linker := next(filter(None, map(shutil.which, names)), None)):
        raise ToolError(f"laying out code needs LLVM's linker. Run `sudo apt-get install lld-{version}`.")
    return Clang(driver, version, Path(linker).absolute())


class ClangBuild(Build):
    """The compilers' usual names lead to clang, and any clang, however it is called, reads our file of flags."""

    def __init__(self, tree: Tree, store: Path, command: str, clang: Clang) -> None:
        super().__init__(tree, store, command)
        (tools := store / "tools").mkdir()
        for name in _USUAL_NAMES:
            (tools / name).symlink_to(clang.driver)  # which tells C from C++ by the name
        self._flags = store / "flags.cfg"
        self._hooks = {
            "PATH": f"{tools}:{os.environ.get('PATH', os.defpath)}",
            "CC": "clang",
            "CXX": "clang++",
            "CCC_OVERRIDE_OPTIONS": f"# +--config={self._flags}",  # the # keeps it quiet
        }

    def make(self, flags: Sequence[str]) -> Image:
        same_paths = f"-ffile-prefix-map={self.tree.copy}={self.tree.original}"  # for __FILE__
        self._flags.write_bytes(response_file([same_paths, *flags]))
        self._run_afresh(**self._hooks)
        self.linked = self._find_linked()
        return self.image()

    def install_for_valgrind(self, image: Image) -> None:
        """Without debugging information: before version 3.20 valgrind gives up on clang's."""
        self.install(image)
        for path in self.linked:
            if b".debug_info" in image.get(path, b""):
                subprocess.run(["objcopy", "--strip-debug", path], capture_output=True)
