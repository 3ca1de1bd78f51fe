"""Reads a Tcl script of Vitis HLS or Vivado HLS, by noting what its project commands would do."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from hls_service.errors import InputError
from hls_service.projects.directives import read_directive
from hls_service.projects.draft import Draft, Listed, named_files, period_ns, same_project, top_name
from hls_service.projects.files import Place, absolute, locate, read_text
from hls_service.projects.flags import Flags, compile_flags, link_flags, shell_words
from hls_service.projects.limits import INSTEAD, LimitError
from hls_service.projects.project import Project
from hls_service.projects.tcl import Handler, Interpreter, Jump
from hls_service.projects.tcl_control import CONTROL
from hls_service.projects.tcl_library import LIBRARY
from hls_service.projects.tcl_values import TclError, Value, first_unknown

_DIRECTIVE = "set_directive_"


def read_script(path: Path) -> Project:
    recorder = _Recorder()
    tcl = Interpreter(path, {**CONTROL, **LIBRARY, **recorder.commands()}, recorder.directive_command)
    if path.name == "script.tcl" and len(path.parents) > 2:
        tcl.other_folders = (path.parents[2],)  # the tool writes PROJECT/SOLUTION/script.tcl
    try:
        _run(tcl, read_text(path))
    except InputError as error:
        if isinstance(error, LimitError) or not any(map(_is_complete, recorder.drafts[:-1])):
            raise
        first = next(filter(_is_complete, recorder.drafts))
        first.warnings.append(f"the first solution is used, and a later one cannot be read: {error}")
        return first.finish(path)
    return _first_project(recorder, path)


def _run(tcl: Interpreter, text: str) -> None:
    try:
        tcl.run(text)
    except TclError as error:
        raise InputError(f"{tcl.place}: {error}. Correct the script, or give the sources and --top instead.") from None
    except Jump as jump:
        if jump.kind in ("break", "continue"):
            raise InputError(f"{tcl.place}: `{jump.kind}` stands outside a loop. Remove it.") from None
    except RecursionError:  # only if our caller is already deep
        raise LimitError(f"{tcl.place}: the script nests too deeply. {INSTEAD}") from None


def _is_complete(draft: Draft) -> bool:
    return draft.top is not None and draft.has_design()


def _first_project(recorder: "_Recorder", path: Path) -> Project:
    drafts = recorder.drafts
    chosen = max(range(len(drafts)), key=lambda at: (_is_complete(drafts[at]), drafts[at].has_design()))
    project = drafts[chosen].finish(path)
    for draft, start in list(zip(drafts[1:], recorder.starts, strict=True))[chosen:]:
        if draft.has_design() and _differs(draft, project):
            warning = f"{start}: a solution that differs from the first begins here, and only the first is used"
            return replace(project, warnings=(*project.warnings, warning))
    return project


def _differs(draft: Draft, project: Project) -> bool:
    try:
        return not same_project(draft.finish(project.path), project)
    except InputError:
        return True


def _options(words: list[Value], with_value: tuple[str, ...]) -> tuple[dict[str, Value], list[Value]]:
    """The options, each with its value or "", and the other words."""
    options: dict[str, Value] = {}
    others, rest = [], iter(words)
    for word in rest:
        if not isinstance(word, str) or not word.startswith("-"):
            others.append(word)
            continue
        option = next((name for name in with_value if len(word) > 2 and name.startswith(word)), word)  # `-cflag`
        if (value := next(rest, None) if option in with_value else "") is None:
            raise TclError(f"{option} has no value")
        options[option] = value
    return options, others


class _Recorder:
    """Makes one draft of each component or solution."""

    def __init__(self) -> None:
        self.drafts = [Draft()]
        self.starts: list[Place] = []  # of each draft but the first
        self._open: dict[str, list[Value]] = {}  # the name of the project and of the solution
        self._is_solution_used = False

    def commands(self) -> dict[str, Handler]:
        return {
            "add_files": self._add_files,
            "add_file": self._add_files,
            "remove_files": self._remove_files,
            "set_top": self._set_top,
            "create_clock": self._create_clock,
            "csim_design": partial(self._simulate, "csim"),
            "cosim_design": partial(self._simulate, "cosim"),
            "open_project": self._open_project,
            "open_component": self._open_project,
            "open_solution": self._open_solution,
        }

    def directive_command(self, name: str) -> Handler | None:
        return partial(self._set_directive, name.removeprefix(_DIRECTIVE)) if name.startswith(_DIRECTIVE) else None

    def _is_reopened(self, kind: str, words: list[Value]) -> bool:
        options, names = _options(words, ("-flow_target",))
        earlier, self._open[kind] = self._open.get(kind), names
        return names == earlier and "-reset" not in options and not first_unknown(names)

    def _begin(self, tcl: Interpreter, draft: Draft) -> None:
        tcl.budget.spend(tcl.place, sum(_weight(file) for file in draft.listed) + len(draft.warnings))
        self.drafts.append(draft)
        self.starts.append(tcl.place)
        self._is_solution_used = False

    def _open_project(self, tcl: Interpreter, words: list[Value]) -> Value:
        if not self._is_reopened("project", words) and self.drafts[-1].listed:
            self._begin(tcl, Draft())
        return ""

    def _open_solution(self, tcl: Interpreter, words: list[Value]) -> Value:
        if not self._is_reopened("solution", words) and self._is_solution_used and _is_complete(old := self.drafts[-1]):
            self._begin(tcl, Draft(list(old.listed), old.top, warnings=list(old.warnings)))
        return ""

    def _add_files(self, tcl: Interpreter, words: list[Value]) -> Value:
        tcl.needed(tcl.doubt, "whether these files are added")
        options, others = _options(words, ("-cflags", "-csimflags"))
        paths = [path for word in others for path in _files(tcl, word)]
        flags, simulation_flags = (_compile_flags(tcl, options.get(name, "")) for name in ("-cflags", "-csimflags"))
        for path in paths:
            if "-blackbox" in options:
                self.drafts[-1].add_black_box(path, tcl.folders(), tcl.budget, tcl.place)
            else:
                file = Listed(path, tcl.place, "-tb" in options, flags, simulation_flags)
                tcl.budget.spend(tcl.place, _weight(file))
                self.drafts[-1].listed.append(file)
        return ""

    def _remove_files(self, tcl: Interpreter, words: list[Value]) -> Value:
        tcl.needed(tcl.doubt, "whether these files are removed")
        paths = {path for word in _options(words, ())[1] for path in _files(tcl, word)}
        draft = self.drafts[-1]
        tcl.budget.spend(tcl.place, len(draft.listed))
        draft.listed = [file for file in draft.listed if file.path not in paths]
        return ""

    def _set_top(self, tcl: Interpreter, words: list[Value]) -> Value:
        if len(words) != 1:
            raise TclError("set_top takes one name")
        self.drafts[-1].top = top_name(tcl.needed(tcl.doubt or words[0], "the top function"), tcl.place)
        return ""

    def _create_clock(self, tcl: Interpreter, words: list[Value]) -> Value:
        options, others = _options(words, ("-period", "-name"))
        period = tcl.doubt or first_unknown(others) or options.get("-period", "10")  # the tool's default
        self.drafts[-1].clock_ns = period_ns(tcl.needed(period, "the clock"), tcl.place)
        self._is_solution_used = True
        return ""

    def _simulate(self, run: str, tcl: Interpreter, words: list[Value]) -> Value:
        """The first run that gives arguments counts, and likewise for link flags."""
        draft, self._is_solution_used = self.drafts[-1], True
        options, others = _options(words, ("-argv", "-ldflags", "-mflags", "-rtl", "-tool", "-trace_level"))
        if run == "csim":
            tcl.needed(first_unknown(others), "an option of csim_design")
        if "-argv" in options and not {run, "csim"} & draft.arguments.keys():
            text = tcl.needed(tcl.doubt or options["-argv"], "the testbench's command line")
            draft.arguments[run] = tuple(shell_words(text, tcl.budget, tcl.place))
        if "-ldflags" in options and not {run, "csim"} & draft.link_flags.keys():
            text = tcl.needed(tcl.doubt or options["-ldflags"], "a link flag")
            draft.link_flags[run] = link_flags(text, tcl.folders(), tcl.budget, tcl.place)
        return tcl.skip(f"the result of `{run}_design`")

    def _set_directive(self, name: str, tcl: Interpreter, words: list[Value]) -> Value:
        draft, self._is_solution_used = self.drafts[-1], True
        if unknown := tcl.doubt or first_unknown(words):
            draft.warnings.append(f"{tcl.place}: this directive is left out, since it depends on {unknown}")
        else:
            texts = list(map(str, words))
            tcl.budget.spend_on_text(tcl.place, sum(map(len, texts)))
            draft.directives.append(read_directive(name, texts, tcl.place))
        return ""


def _weight(file: Listed) -> int:
    """The steps that it takes to check a file."""
    return 5 + sum(len(flags.kept) + len(flags.dropped) for flags in (file.flags, file.simulation_flags))


def _compile_flags(tcl: Interpreter, word: Value) -> Flags:
    if not (text := tcl.needed(word, "a flag")):
        return Flags()
    return compile_flags(text, tcl.folders(), tcl.budget, tcl.place)


def _files(tcl: Interpreter, word: Value) -> list[Path]:
    """A word is a list of files, unless it is itself the name of one, with spaces in it."""
    text = tcl.needed(word, "a file's name")
    tcl.budget.spend_on_text(tcl.place, len(text))
    names = [text] if text and os.path.exists(locate(tcl.folders(text), text)) else list(filter(None, tcl.items(text)))
    for name in names:
        _notice_generated_script(tcl, name)
    return [path for name in names for path in named_files(name, tcl.folders(name), tcl.budget, tcl.place)]


def _notice_generated_script(tcl: Interpreter, name: str) -> None:
    """A file that only the project's holder has shows that the script runs from there, so `-I.` means it too."""
    here, *others = tcl.folders(name)
    is_elsewhere = others and not os.path.exists(absolute(here, name)) and os.path.exists(absolute(others[0], name))
    if is_elsewhere and others[0] in here.parents:
        tcl.folder, tcl.other_folders = others[0], (here,)
