"""Gets the files of one commit with git."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from hls_gym.progress import progress, say
from hls_service.errors import InputError, ToolError
from hls_service.llvm.clang import is_source

Show = Callable[[int, int], None]

_SETTINGS = (
    # The user's own settings must not change the files, or run anything in them.
    *("core.autocrlf=false", "core.eol=lf", f"core.attributesFile={os.devnull}", f"core.hooksPath={os.devnull}"),
    *("http.lowSpeedLimit=1", "http.lowSpeedTime=60"),  # a dead connection is an error, not a hang
    *("gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1"),
)
_COUNT = re.compile(r"% \((\d+)/(\d+)\)")
_COMPLAINT = re.compile(r"(?:fatal|error): (.*)")


class _GitFailed(Exception):
    pass


def find_git() -> str:
    if git := shutil.which("git"):
        return git
    raise ToolError(
        "git is needed to install a suite. Run `sudo apt-get install git`, or `conda install -c conda-forge git`."
    )


def download(address: str, commit: str, folder: Path) -> None:
    """Fill a new folder. git names every object by its contents, so these can only be the files of `commit`."""
    if os.path.exists(os.path.expanduser(address)):
        address = os.path.abspath(os.path.expanduser(address))
    folder.mkdir()
    try:
        with progress(f"Downloading {commit[:12]} from {address}") as show:
            _git(folder, show, "init", "--template=")
            _fetch(folder, show, address, commit)
            _check_out(folder, show, address, commit)
    except _GitFailed as failure:
        raise InputError(
            f"cannot download {address}: {failure}. Try again, or name a git repository that mirrors it with --from."
        ) from None
    shutil.rmtree(folder / ".git")


def _fetch(folder: Path, show: Show, address: str, commit: str) -> None:
    try:
        _git(folder, show, "fetch", "--progress", "--depth=1", "--", address, commit)
    except _GitFailed:
        if os.path.isdir(address):  # a mirror that left out its large files can be read, but not fetched from
            objects = _git(Path(address), show, "rev-parse", "--git-path", "objects").removesuffix("\n")
            (folder / ".git/objects/info/alternates").write_bytes(os.fsencode(os.path.join(address, objects)))
        else:  # some servers and bundles give only whole branches
            _git(folder, show, "fetch", "--progress", "--update-shallow", "--", address, "+refs/*:refs/mirror/*")


def _check_out(folder: Path, show: Show, address: str, commit: str) -> None:
    try:
        listing = _git(folder, show, "rev-list", "--objects", "--missing=print", "--no-walk", commit)
    except _GitFailed:
        raise InputError(f"{address} does not have commit {commit}. Name a full mirror with --from.") from None
    absent = {line[1:] for line in listing.splitlines() if line.startswith("?")}
    entries = (entry.split(maxsplit=3) for entry in _git(folder, show, "ls-tree", "-rz", commit).split("\0")[:-1])
    missing = [path for _, _, blob, path in entries if blob in absent]
    if code := next((path for path in missing if is_source(Path(path)) or path.endswith(".h")), None):
        raise InputError(f"{address} lacks {code}. Name a full mirror with --from.")
    if missing:
        say(f"warning: {address} lacks these data files, so the suite will too: {', '.join(missing)}")
    _git(folder, show, "read-tree", commit)
    _git(folder, show, "update-index", "--force-remove", "--", *missing)
    _git(folder, show, "checkout-index", "--all")
    _git(folder, show, "diff", "--quiet")  # reads every file back, and checks it against its hash


def _git(folder: Path, show: Show, *arguments: str) -> str:
    """Returns what git printed."""
    with (
        tempfile.TemporaryFile() as output,
        subprocess.Popen(
            [find_git(), *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments],
            cwd=folder,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            errors="replace",  # text mode also ends a line where git redraws its progress
        ) as git,
    ):
        complaints = []
        try:
            for line in git.stderr or ():
                complaints += _COMPLAINT.findall(line)
                if count := _COUNT.search(line):
                    show(int(count[1]), int(count[2]))
        except BaseException:
            git.terminate()
            raise
        if git.wait():
            raise _GitFailed(complaints[0].rstrip(".") if complaints else f"git {arguments[0]} failed")
        output.seek(0)
        return os.fsdecode(output.read())


def _environment() -> dict[str, str]:
    # Inside a git hook, these would point us at the user's own repository.
    theirs = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}
    kept = {name: value for name, value in os.environ.items() if name not in theirs}
    return {**kept, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
