"""Datasets in the user's data folder: downloaded suites, and copies of the user's own folders."""

import os
import shutil
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from hls_gym.benchmarks import store
from hls_gym.benchmarks.dataset import Contents, FolderDataset, command
from hls_gym.benchmarks.index import FILES, Damaged, Index, read_index
from hls_gym.benchmarks.options import NO_OPTIONS, Options, PathLike
from hls_gym.benchmarks.tree import file_digest, files_in
from hls_gym.progress import progress, say
from hls_service.errors import InputError
from hls_service.llvm.clang import is_source
from hls_service.llvm.toolchain import find_toolchain

MAX_COPY_BYTES = 1 << 30


class StoredDataset(FolderDataset):
    @property
    def installed(self) -> bool:
        return store.is_stored(self.short_name)

    @property
    def folder(self) -> Path:
        return store.folder_of(self.short_name) / FILES

    @abstractmethod
    def _command(self, origins: dict[str, Path]) -> list[str]:
        """The words after `hls-gym datasets` that store this dataset."""

    def how_to_install(self) -> str:
        """With the options of the present copy, if there is one."""
        try:
            index = read_index(self.folder.parent)
        except Damaged:
            return command(*self._command({}))
        return command(*self._command(index.origins), *index.options)

    def contents(self) -> Contents:
        return self._index().contents

    def _index(self) -> Index:
        try:
            status = (store.folder_of(self.short_name) / store.INDEX).stat()
            return _checked_index(self, self.folder.parent, (status.st_ino, status.st_mtime_ns))
        except OSError:
            raise InputError(f"{self.short_name} is not installed. Run `{self.how_to_install()}`.") from None
        except Damaged as damage:
            raise InputError(f"{self.short_name} is damaged: {damage}. Run `{self.how_to_install()}`.") from None

    def uninstall(self) -> None:
        """Delete our copy, and nothing else."""
        if not self.installed:
            raise InputError(f"{self.short_name} is not installed, so there is nothing to remove.")
        with store.changing(self.short_name) as change:
            change.withdraw()


class Suite(StoredDataset):
    """A public suite: one commit of a git repository."""

    def __init__(self, name: str, address: str, commit: str, license: str) -> None:
        super().__init__(name, f"{address} at commit {commit[:12]}", license)
        self.address, self.commit = address, commit

    def _command(self, origins: dict[str, Path]) -> list[str]:
        return ["install", self.short_name]

    def install(self, mirror: PathLike | None = None, options: Options = NO_OPTIONS) -> None:
        """Download the suite, unless it is here and sound, and no other options are given."""
        from hls_gym.benchmarks.download import download

        find_toolchain()  # fail before the download
        with store.changing(self.short_name) as change:
            if not self._is_installed_with(options.words()):
                say(f"{self.short_name} is not part of hls-gym. Its licence: {self.license}")
                download(os.fspath(mirror or self.address), self.commit, change.draft / FILES)
                _publish(change, self.short_name, {}, options)

    def _is_installed_with(self, options: list[str]) -> bool:
        try:
            index = _sound_index(self.folder.parent)
        except Damaged:
            return False
        return not options or (options == index.options and not any(_changes_at_origin(index, self.folder.parent)))


class UserDataset(StoredDataset):
    """A copy of a user's folder. So the same URI is the same program, whatever becomes of the folder."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "A copy of your own folder", "your own")

    def _command(self, origins: dict[str, Path]) -> list[str]:
        return ["add", self.short_name, str(origins.get(FILES, "FOLDER"))]

    def copy(self, folder: PathLike, options: Options = NO_OPTIONS) -> None:
        """Take a copy of the folder, in place of any earlier copy of it."""
        origin = Path(os.path.abspath(os.path.expanduser(folder)))
        if not os.path.isdir(origin):
            raise InputError(f"{folder}: no such folder.")
        with store.changing(self.short_name) as change:
            self._refuse_to_replace_other_than(origin)
            _copy(origin, change.draft / FILES)
            _publish(change, self.short_name, {FILES: origin}, options)

    def _refuse_to_replace_other_than(self, origin: Path) -> None:
        try:
            earlier = read_index(self.folder.parent).origins.get(FILES)
        except Damaged:
            return
        if earlier != origin:
            raise InputError(
                f"{self.short_name} is already a copy of {earlier}. "
                f"Choose another name, or run `{command('remove', self.short_name)}` first."
            )


def _publish(change: store.Change, name: str, origins: dict[str, Path], options: Options) -> None:
    """Find the programs of a draft, and store it with its index."""
    from hls_gym.benchmarks.discovery import find_programs

    root = change.draft / FILES
    as_given, copies = [], []
    for folder in options.include_dirs:
        absolute = Path(os.path.abspath(folder))
        inside = absolute.relative_to(origins[FILES]) if origins.get(FILES) in (absolute, *absolute.parents) else None
        if not folder.is_absolute() and ".." not in folder.parts and os.path.isdir(root / folder):
            inside = folder
        if inside and os.path.isdir(root / inside):
            as_given.append(inside)
            copies.append(root / inside)
        elif os.path.isdir(absolute):
            as_given.append(absolute)
            copies.append(change.draft / f"include-{len(copies)}")
            origins[copies[-1].name] = absolute
            _copy(absolute, copies[-1])
        else:
            raise InputError(f"-I {folder}: no such folder, in {name} or in the working directory.")
    contents = find_programs(root, replace(options, include_dirs=tuple(copies)))
    if not contents.programs:
        raise InputError(f"{origins.get(FILES, name)} holds no program. A program is a C or C++ file with a `main`.")
    Index(contents, replace(options, include_dirs=tuple(as_given)).words(), origins).write(change.draft)
    change.publish()


def _files_to_copy(origin: Path) -> Iterable[Path]:
    return (file for file in files_in(origin) if not file.is_relative_to(store.store_root()))


def _copy(origin: Path, copy: Path) -> None:
    """Only contents are copied: no links, which could lead `remove` or an editor back to the user's files."""
    files, size = [], 0
    for file in _files_to_copy(origin):
        if not os.access(file, os.R_OK):
            raise InputError(f"{file}: no permission to read it.")
        if (size := size + file.stat().st_size) > MAX_COPY_BYTES:
            raise InputError(f"{origin} holds more than {MAX_COPY_BYTES >> 30} GB. Name a folder of only the sources.")
        files.append(file)
    copy.mkdir()
    with progress(f"Copying {origin}") as show:
        for done, file in enumerate(files, 1):
            target = copy / file.relative_to(origin)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
            show(done, len(files))


@lru_cache(64)
def _checked_index(dataset: StoredDataset, folder: Path, _version: object) -> Index:
    """Once a process, because it reads every source."""
    index = _sound_index(folder)
    if changed := next(_changes_at_origin(index, folder), None):
        advice = f"Run `{dataset.how_to_install()}` to take a new one."
        say(f"warning: {changed} has changed, and {dataset.short_name} holds an earlier copy. {advice}")
    return index


def _sound_index(folder: Path) -> Index:
    index = read_index(folder)
    for file, digest in index.contents.digests.items():
        if file_digest(file) != digest:
            raise Damaged(f"{file} was edited or deleted")
    return index


def _changes_at_origin(index: Index, folder: Path) -> Iterator[Path]:
    """A folder that was moved or deleted has none: our copy does not need it."""
    for name, origin in index.origins.items():
        copy, digests = folder / name, index.contents.digests
        if os.path.isdir(origin):
            known = {origin / file.relative_to(copy): digests[file] for file in digests if file.is_relative_to(copy)}
            yield from (file for file in known if file_digest(file) != known[file])
            if name == FILES:
                yield from (file for file in _files_to_copy(origin) if is_source(file) and file not in known)
