"""Compiles and assembles one source file as its build does, under any order. Nothing is written to disk."""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from hls_service.errors import CompilerCrash, CompilerTimeout, InputError, ToolError, ending
from hls_service.gcc.listing import Listing, as_bytes, as_text
from hls_service.gcc.orders import order_file
from hls_service.gcc.toolchain import PLUGIN_NAME, Gcc, first_error


@dataclass(frozen=True, eq=False)
class Unit:
    compiler: tuple[str, ...]  # both commands lack their output
    assembler: tuple[str, ...]
    folder: Path | None = None
    environment: Mapping[str, str] | None = None
    text: bytes = b""  # the compiler's standard input

    def command(self, plugin: Path, flags: Sequence[str] = (), **arguments: object) -> list[str]:
        own = (f"-fplugin-arg-{PLUGIN_NAME}-{name}={value}" for name, value in {"report": 1, **arguments}.items())
        return [*self.compiler, *flags, f"-fplugin={plugin}", *own]

    def compile(
        self,
        plugin: Path,
        order: Iterable[str] = (),
        flags: Sequence[str] = (),
        timeout: float | None = None,
        **arguments: object,
    ) -> Listing:
        """`order` is lines of an order file, and `arguments` are the plug-in's."""
        return Listing(as_text(self.output(plugin, order, flags, timeout, "-", **arguments)))

    def output(
        self,
        plugin: Path,
        order: Iterable[str],
        flags: Sequence[str],
        timeout: float | None,
        to: str,
        **arguments: object,
    ) -> bytes:
        """What the compiler prints, if its assembly goes `to` there."""
        with memory_file(order_file(order)) as file:
            command = self.command(plugin, flags, order=path_of(file), **arguments)
            return self.run([*command, "-o", to], self.text, timeout, file)

    def assemble(self, assembly: str) -> bytes:
        with memory_file() as file:
            self.run([*self.assembler, "-o", path_of(file)], as_bytes(assembly), None, file)
            return contents_of(file)

    def run(self, command: Sequence[str], text: bytes = b"", timeout: float | None = None, *files: int) -> bytes:
        """A tool's output."""
        try:
            done = subprocess.run(
                command,
                input=text,
                capture_output=True,
                timeout=timeout,
                cwd=self.folder,
                env=self.environment,
                pass_fds=files,
                start_new_session=True,  # Ctrl-C is for us to handle
            )
        except subprocess.TimeoutExpired:
            raise CompilerTimeout(f"the compiler did not finish within {timeout:.3g} seconds.") from None
        except OSError as error:
            raise ToolError(f"cannot run {command[0]}: {error.strerror}.") from None
        if done.returncode:
            raise CompilerCrash(first_error(done.stderr) if done.stderr else ending(done.returncode))
        return done.stdout


def without(command: Sequence[str], option: str) -> tuple[str, ...]:
    """Without the option and its value."""
    return tuple(word for last, word in pairwise(["", *command]) if option not in (last, word))


def plain_unit(gcc: Gcc, arguments: Sequence[str], text: bytes = b"") -> Unit:
    """What `gcc -c` would run, without the driver in between."""
    done = subprocess.run([gcc.driver, "-###", "-pipe", "-c", *arguments], capture_output=True)
    commands = [shlex.split(line.removesuffix("|")) for line in os.fsdecode(done.stderr).split("\n") if line[:1] == " "]
    if done.returncode or len(commands) != 2:
        raise InputError(first_error(done.stderr))
    return Unit(without(commands[0], "-o"), without(commands[1], "-o"), text=text)


@contextlib.contextmanager
def memory_file(contents: bytes = b"") -> Iterator[int]:
    with open(os.memfd_create("hls-gym"), "wb") as file:
        file.write(contents)
        file.flush()
        yield file.fileno()


def path_of(file: int) -> str:
    """For a child process that inherits it."""
    return f"/proc/self/fd/{file}"


def contents_of(file: int) -> bytes:
    return Path(path_of(file)).read_bytes()
