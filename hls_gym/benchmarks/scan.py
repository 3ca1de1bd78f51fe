"""Asks clang what one source file defines, needs and includes."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from hls_gym.benchmarks.tree import best_of, file_digest, nearness
from hls_service.errors import InputError
from hls_service.hls.target import HEADERS, VENDOR_HEADERS, clang_flags
from hls_service.llvm.clang import Unit, compile_file, is_source

# An object file lists its symbols, and can be read without loading LLVM.
_AS_OBJECT = ("-O0", "-Xclang", "-emit-obj", "-fno-color-diagnostics")
_MISSING_HEADER = re.compile(r"error: '(.+)' file not found")
_QUOTED_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\0\n]+)"', re.MULTILINE)
_CALL = re.compile(r"\b(\w+)[ \t]*\(")
_FUNCTION_HEAD = re.compile(r"^(static\s+)?(?:\w[\w \t*]*[ \t*])?(\w+)[ \t]*\((?![^{\n]*;)", re.MULTILINE)


@dataclass(eq=False)
class Scan:
    path: Path
    include_dirs: list[Path]  # the folders of the tree that it takes headers from
    includes: set[Path]  # only files of the tree
    defines: set[str] = field(default_factory=set)
    defaults: set[str] = field(default_factory=set)  # weak and tentative definitions, which give way to others
    needs: set[str] = field(default_factory=set)
    has_constructors: bool = False
    compiles: bool = True

    @property
    def folder(self) -> Path:
        return self.path.parent


class Scanner:
    """Scans the files of one tree."""

    def __init__(self, root: Path, files: Iterable[Path], include_dirs: Iterable[Path], defines: Iterable[str]) -> None:
        self._root, self._files = root, set(files)
        self._source_folders = {file.parent for file in self._files if is_source(file)}
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for file in sorted(self._files):
            self._by_name[file.name].append(file)
        self._flags = [*_AS_OBJECT, f"-isystem{VENDOR_HEADERS}", *(f"-I{folder}" for folder in include_dirs)]
        self._flags += [f"--define-macro={define}" for define in defines]

    def scan(self, path: Path) -> Scan:
        text = os.fsdecode(path.read_bytes())
        quoted = _QUOTED_INCLUDE.findall(text)
        # The host's headers come first, because a program that no circuit can run is still a program.
        unit, folders = self._compile(path, [], quoted)
        if unit is None and (second_try := self._compile(path, clang_flags(), quoted))[0]:
            unit, folders = second_try
        if unit is None:
            # A guess from the text puts the file in its program, where the user gets to see clang's message.
            headers = self._in_tree(folder / name for name in quoted for folder in (path.parent, *folders))
            return _guess_symbols(text, Scan(path, folders, headers, compiles=False))
        return _read_symbols(unit.ir, Scan(path, folders, self._in_tree(unit.inputs) - {path}))

    def _compile(self, path: Path, target: list[str], quoted: list[str]) -> tuple[Unit | None, list[Path]]:
        """Adds folders until the file has all the headers that the tree can give it."""
        folders: list[Path] = []
        while True:
            try:
                unit = compile_file(path, [*target, *self._flags, *(f"-I{folder}" for folder in folders)])
                # If the system happens to have a "zlib.h" too, the tree's own is still the one that is meant.
                found = {file.name for file in self._in_tree(unit.inputs)}
                foreign = {file.name for file in unit.inputs} - found
                wanted = [name for name in quoted if name in foreign and not _is_standard(name)]
            except InputError as error:
                unit, wanted = None, _MISSING_HEADER.findall(str(error))
            nearest = (self._nearest_folder_with(header, path) for header in wanted)
            folder = next((folder for folder in nearest if folder and folder not in folders), None)
            if folder is None:
                return unit, folders
            folders.append(folder)

    def _nearest_folder_with(self, header: str, user: Path) -> Path | None:
        parts = Path(header).parts
        files = [file for file in self._by_name.get(parts[-1], ()) if file.parts[-len(parts) :] == parts]

        def merit(file: Path) -> tuple[int, ...]:
            # Within one package, the header beside the sources is the original. Across packages that says nothing.
            in_package = nearness(file, user) > nearness(self._root, user)
            return nearness(file, user), -len(file.parts), in_package and file.parent in self._source_folders

        nearest = best_of(files, merit)
        # Between two different `config.h`, a guess could silently build another program. The user's -I decides.
        return nearest[0].parents[len(parts) - 1] if len(set(map(file_digest, nearest))) == 1 else None

    def _in_tree(self, paths: Iterable[Path]) -> set[Path]:
        return {Path(os.path.normpath(path)) for path in paths} & self._files


def _is_standard(header: str) -> bool:
    return (HEADERS / header).exists()


def _read_symbols(object_file: bytes, scan: Scan) -> Scan:
    elf = ELFFile(io.BytesIO(object_file))
    for section in elf.iter_sections():
        scan.has_constructors |= section.name.startswith(".init_array")
        if isinstance(section, SymbolTableSection):
            for symbol in map(section.get_symbol, range(section["sh_info"], section.num_symbols())):  # not local
                if symbol["st_shndx"] == "SHN_UNDEF":
                    scan.needs.add(symbol.name)
                elif symbol["st_shndx"] == "SHN_COMMON" or symbol["st_info"]["bind"] == "STB_WEAK":
                    scan.defaults.add(symbol.name)
                else:
                    scan.defines.add(symbol.name)
    return scan


def _guess_symbols(text: str, scan: Scan) -> Scan:
    heads = _FUNCTION_HEAD.findall(text)
    scan.defines = {name for static, name in heads if not static}
    scan.needs = set(_CALL.findall(text)) - {name for _, name in heads}
    return scan
