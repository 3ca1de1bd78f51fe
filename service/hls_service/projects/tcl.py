"""Evaluates Tcl with a given table of commands. A command outside the table is not run, and its result is unknown.

Code under an unknown condition is evaluated "in doubt": each variable that it sets becomes unknown, and a command that
matters can refuse to go on.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hls_service.errors import InputError
from hls_service.projects.files import Place
from hls_service.projects.limits import CHARACTERS_A_STEP, COPIED_A_STEP, INSTEAD, Budget
from hls_service.projects.tcl_syntax import Braced, Command, Parser, Part, Substitution, Variable
from hls_service.projects.tcl_values import TclError, Unknown, Unsupported, Value, first_unknown, split_list

Handler = Callable[["Interpreter", list[Value]], Value]

_STEPS_A_BODY = 4
_SET_BY_THE_TOOL = ("argc", "argv", "argv0", "tcl_platform", "tcl_version", "tcl_patchLevel", "errorInfo", "errorCode")
_TOOL_FOLDERS = ("XILINX_HLS", "XILINX_VITIS", "XILINX_VIVADO")


class Jump(Exception):
    def __init__(self, kind: str, value: Value = "") -> None:
        self.kind = kind  # return, break, continue or exit
        self.value = value


@dataclass
class Frame:
    variables: dict[str, Value] = field(default_factory=dict)
    links: dict[str, tuple["Frame", str]] = field(default_factory=dict)  # made by `global` and `upvar`


@dataclass
class Outcome:
    value: Value = ""


class Interpreter:
    def __init__(self, script: Path, commands: Mapping[str, Handler], fallback: Callable[[str], Handler | None]):
        self.commands = dict(commands)
        self.budget = Budget()
        self.script = script
        self.place = Place(script, 1)
        self.folder: Path | Unknown = script.parent
        self.other_folders: tuple[Path, ...] = ()  # where a file may be that `folder` lacks
        self.frames = [Frame()]
        self.catching = 0
        self.skipped = 0  # how often something was left unevaluated, which might have failed
        self.possible_jumps: dict[str, Unknown] = {}  # by kind: what follows one is in doubt, until where it lands
        self._fallback = fallback
        self._guard: Unknown | None = None
        self._forgotten = 0
        self._parsed: dict[tuple[str, Place], list[Command]] = {}
        for name in _SET_BY_THE_TOOL:
            self.write(name, Unknown(f"${name}, which the HLS tool sets", self.place))
        for name in _TOOL_FOLDERS:
            self.write(f"env({name})", os.environ.get(name) or Unknown(f"$env({name}), which is not set", self.place))

    @property
    def doubt(self) -> Unknown | None:
        """What decides whether the present command would be reached, if we cannot know it."""
        return self._guard or next(iter(self.possible_jumps.values()), None)

    def needed(self, value: Value | None, what: str) -> str:
        if isinstance(value, Unknown):
            raise InputError(f"{self.place}: {what} depends on {value}, and the script is never run. {INSTEAD}")
        return str(value or "")

    def folders(self, name: str = "") -> tuple[Path, ...]:
        """Where to look for `name`."""
        if isinstance(self.folder, Path):
            return (self.folder, *self.other_folders)
        return (Path("/"),) if name.startswith("/") else (Path(self.needed(self.folder, "the working folder")),)

    def skip(self, what: str) -> Unknown:
        self.skipped += 1
        return Unknown(what, self.place)

    def parser(self, text: str) -> Parser:
        self.budget.spend(self.place, len(text) // CHARACTERS_A_STEP)
        source, place = (text.source, text.place) if isinstance(text, Braced) else (text, self.place)
        return Parser(source, place, self.budget)

    def run(self, script: Value) -> Value:
        parser = self.parser(script if isinstance(script, str) else self.needed(script, "this code"))
        self.budget.spend(self.place, _STEPS_A_BODY)
        key = (parser.text, parser.place())
        commands = []
        result: Value = ""
        with self._nested():
            for command in self._parsed.get(key) or parser.commands():
                commands.append(command)
                result = self._command(command)
        self._parsed[key] = commands
        return result

    def substitute(self, parts: Sequence[Part]) -> Value:
        values = [self._part(part) for part in parts]
        self.budget.spend(self.place, len(values))
        if len(values) == 1:
            return values[0]
        return first_unknown(values) or self.joined([str(value) for value in values])

    def joined(self, texts: Sequence[str], separator: str = "") -> str:
        self.budget.spend_on_text(self.place, sum(map(len, texts)) + len(separator) * len(texts), COPIED_A_STEP)
        return separator.join(texts)

    def items(self, text: str) -> list[str]:
        items = split_list(text)
        self.budget.spend(self.place, len(items) // 4 + len(text) // CHARACTERS_A_STEP)
        return items

    def find(self, name: str) -> Value | None:
        variables, key = self.slot(name)
        if key not in variables and key.startswith("env("):
            return os.environ.get(key[4:-1])
        if key not in variables and isinstance(whole := variables.get(key.partition("(")[0]), Unknown):
            return whole
        return variables.get(key)

    def read(self, name: str) -> Value:
        if (value := self.find(name)) is not None:
            return value
        if self.catching:
            raise TclError(f"${name} is not set")
        return self.skip(f"${name[:80]}, which is not set")  # an error only if it is needed

    def write(self, name: str, value: Value) -> Value:
        variables, key = self.slot(name)
        value = self.doubt or value
        self._forgotten += isinstance(value, Unknown) and not isinstance(variables.get(key), Unknown)
        variables[key] = value
        return value

    def slot(self, name: str) -> tuple[dict[str, Value], str]:
        """The table that holds a variable, and its name there."""
        frame = self.frames[0 if "::" in name.partition("(")[0] else -1]
        array, parenthesis, index = name.removeprefix("::").partition("(")
        frame, array = frame.links.get(array, (frame, array))
        return frame.variables, array + parenthesis + index

    def perhaps(self, reason: Unknown, action: Callable[[], object]) -> Unknown:
        """Evaluates something that may or may not happen."""
        outer, self._guard, place = self._guard, reason, self.place
        self.skipped += 1
        try:
            action()
        except Jump as jump:
            if jump.kind != "exit" or jump.value in ("", "0"):
                self.possible_jumps.setdefault(jump.kind, reason)
        except TclError:
            pass  # like `exit 1`, a way to fail: it describes no other project
        finally:
            self._guard, self.place = outer, place
        return reason

    def perhaps_repeatedly(self, reason: Unknown, action: Callable[[], object]) -> None:
        """One round may make a condition of the next unknown, so we go on until nothing more is lost."""
        before = -1
        while before != self._forgotten:
            before = self._forgotten
            self.perhaps(reason, action)

    @contextmanager
    def landing(self, kind: str) -> Iterator[Outcome]:
        """Jumps of this kind end here."""
        outer, outcome = self.possible_jumps.get(kind), Outcome()
        try:
            yield outcome
        except Jump as jump:
            if jump.kind == kind:
                outcome.value = jump.value
            elif not outer and kind in self.possible_jumps:  # an earlier jump may have gone round this one
                self.possible_jumps.setdefault(jump.kind, self.possible_jumps[kind])
            else:
                raise
        finally:
            if not outer and kind in self.possible_jumps:
                outcome.value = self.possible_jumps.pop(kind)

    @contextmanager
    def _nested(self) -> Iterator[None]:
        place = self.place
        with self.budget.deeper(place):
            yield
        self.place = place  # not after an error, whose message needs the inner one

    def _part(self, part: Part) -> Value:
        if not isinstance(part, Variable | Substitution):
            return part
        with self._nested():
            if isinstance(part, Substitution):
                results = [self._command(command) for command in part.commands]
                return results[-1] if results else ""
            name = self.substitute(part.name)
            return self.read(name) if isinstance(name, str) else name

    def _command(self, command: Command) -> Value:
        self.place = command.place
        words: list[Value] = []
        for word in command.words:
            value = self.substitute(word.parts)
            if isinstance(value, str):
                self.budget.spend(self.place, len(value) // COPIED_A_STEP)
            words += self.items(value) if word.is_expanded and isinstance(value, str) else [value]
        if not words:
            return ""
        name = self.needed(words[0], "this command").rpartition("::")[2]  # all namespaces are one
        try:
            if handler := self.commands.get(name) or self._fallback(name):
                return handler(self, words[1:])
        except Unsupported:
            self.place = command.place
        return self.skip(f"the result of `{name[:80]}`")
