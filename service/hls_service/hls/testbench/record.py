"""The worker's side: from a project's files to its kernel and the recorded calls."""

import contextlib
import ctypes
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from hls_service.errors import EvaluationError, InputError
from hls_service.hls.circuit import MAX_SIZE, build_circuit
from hls_service.hls.compiling import own_text
from hls_service.hls.frontend import parse, set_attributes
from hls_service.hls.interpreter.replay import Mismatch
from hls_service.hls.interpreter.run import Fault
from hls_service.hls.runner import Runner
from hls_service.hls.synthesisable import located
from hls_service.hls.target import ENTRY, host_flags
from hls_service.hls.testbench import native
from hls_service.hls.testbench.data import copy_data
from hls_service.hls.testbench.instrument import instrumented
from hls_service.hls.testbench.job import Job, Kernel, Part
from hls_service.hls.testbench.recording import Recording, read_log
from hls_service.hls.testbench.split import Halves, split
from hls_service.llvm import capi
from hls_service.llvm.clang import compile_file, is_cpp, unoptimised_flags
from hls_service.llvm.module import Context, Linkage, Module, name_of
from hls_service.llvm.source import readable, source_name
from hls_service.scratch import scratch_folder

_STREAMS = Path(__file__).with_name("streams.c")
_MIN_DEPTH = 64  # which keeps every stream's items aligned
_OUTPUT_LINES = 40


def record(job: Job) -> Kernel:
    source, project = job.source, job.source.project
    with (
        Context() as context,
        tempfile.TemporaryDirectory(dir=scratch_folder(), ignore_cleanup_errors=True) as temporary,
    ):
        scratch = Path(temporary)
        added = _needed(context, job.parts, job.spare)
        parts = sorted([*job.parts, *added], key=lambda part: part.is_testbench)
        halves = split(context, parts, source.top or "", project.directives if project else ())
        _check_synthesisable(halves)
        has_cpp = any(is_cpp(part.simulated.inputs[0]) for part in parts) or bool(project and project.link_flags)
        modules, names = instrumented(halves)
        program = native.link(modules, scratch, has_cpp, project.link_flags if project else ())
        texts = own_text(part.simulated for part in parts)
        folder, data = copy_data(source, halves.main.simulated.inputs[0], texts, job.folder, scratch / "files")
        outcome = native.run(program, source.tb_args or (), folder, job.environment)
        recording = read_log(outcome.log, names)
        for name in set(recording.variables.values()).difference(halves.shared):  # a table that it points to
            halves.kernel.set_linkage(halves.kernel.variable(name), Linkage.EXTERNAL)
            capi.SetUnnamedAddress(halves.kernel.variable(name), 0)
        warnings = [f"{source.origin.name} does not list {it.simulated.name}, but needs it." for it in added]
        warnings += halves.warnings + _add_stream_memory(halves.kernel, recording)
        _prefer_32_bits(halves.kernel)
        top = readable(halves.top)
        if outcome.failure:
            raise InputError(_explain_failure(halves, recording, outcome))
        if recording.ends_in_a_call:
            raise InputError(f"{top} ends the program instead of returning. Return from it, and exit in the testbench.")
        if not recording.calls:
            raise InputError(f"the testbench never calls {top}. Check the top's name, and the testbench's arguments.")
        bitcode = halves.kernel.bitcode()
    return Kernel(bitcode, halves.top, source_name(halves.top), recording, outcome.output, data, warnings)


def _symbols(context: Context, part: Part) -> tuple[set[str], set[str]]:
    """Those that a file offers, and those that it needs."""
    with parse(context, part.simulated) as module:
        refs = [*module.functions(), *module.variables()]
        needs = {name_of(ref) for ref in refs if capi.IsDeclaration(ref)}
        return {name_of(ref) for ref in refs if capi.GetLinkage(ref) == Linkage.EXTERNAL} - needs, needs


def _needed(context: Context, parts: list[Part], spare: list[Part]) -> list[Part]:
    """The spare files that alone define something that is missing."""
    definers: dict[str, list[Part]] = defaultdict(list)
    for part in spare:
        offers, _ = _symbols(context, part)
        for symbol in offers if ENTRY not in offers else ():
            definers[symbol].append(part)
    chosen = list(parts if spare else ())
    defined = {symbol for part in chosen for symbol in _symbols(context, part)[0]}
    for part in chosen:  # which grows
        for symbol in sorted(_symbols(context, part)[1]):
            if symbol not in defined and len(definers[symbol]) == 1:
                chosen += definers[symbol]
                defined |= _symbols(context, chosen[-1])[0]
    return chosen[len(parts) :]


def _link_streams(module: Module, depth: int, item_bytes: int) -> None:
    if module.function("__hls_stream_open"):
        macros = [f"-DDEPTH={depth}", f"-DITEM_BYTES={item_bytes}"]
        memory = parse(module.context, compile_file(_STREAMS, [*host_flags(), *unoptimised_flags(), *macros]))
        names = [name_of(function) for function in memory.functions()]
        module.link(memory)
        for function in map(module.function, names):
            module.set_linkage(function, Linkage.INTERNAL)
            set_attributes(module, function)


def _add_stream_memory(module: Module, recording: Recording) -> list[str]:
    """Returns a warning if the kernel makes streams of its own."""
    is_whole = recording.calls and not recording.ends_in_a_call
    *_, item_bytes, items = recording.records[-1].item() if is_whole else (1024, 1024)
    depth = max(1 << (items - 1).bit_length(), _MIN_DEPTH)
    _link_streams(module, depth, max(item_bytes, 1))
    text = f"each stream inside the kernel is a memory of {depth:,} items, which is enough for this testbench."
    return [text] if item_bytes else []


def _prefer_32_bits(module: Module) -> None:
    """Or passes would widen every loop counter to suit the host, at 7% more logic and no fewer cycles."""
    layout = ctypes.string_at(capi.GetDataLayoutStr(module.ref))
    capi.SetDataLayout(module.ref, re.sub(rb"-n[\d:]+", b"-n8:16:32", layout))


def _check_synthesisable(halves: Halves) -> None:
    """Before the run, which may be long."""
    with halves.kernel.clone() as module:
        _link_streams(module, _MIN_DEPTH, 1)
        try:
            build_circuit(module, 1.0, MAX_SIZE, halves.top)
        except EvaluationError as error:
            raise InputError(str(error)) from None


def _explain_failure(halves: Halves, recording: Recording, outcome: native.Outcome) -> str:
    lines = outcome.output.splitlines()
    shown = ["..."] * (len(lines) > _OUTPUT_LINES) + [line[:500] for line in lines[-_OUTPUT_LINES:]]
    text = f"the testbench {outcome.failure}." + ("\n  ".join([" It printed:", *shown]) if shown else "")
    if recording.calls and not outcome.is_late:
        circuit = build_circuit(halves.kernel, 1.0, MAX_SIZE, halves.top)
        try:
            with contextlib.suppress(Mismatch):
                Runner(recording).run(halves.kernel, circuit)
        except Fault as fault:
            return f"{located(circuit.ir, fault.instructions, str(fault))}\nThen {text}"
    return text
