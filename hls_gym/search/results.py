"""The files that a tuning run leaves."""

import itertools
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hls_gym.circuits import remove_design, save_design
from hls_gym.files import write_files
from hls_gym.search.tuner import TuneResult
from hls_service.errors import InputError
from hls_service.hls.results import AREA_MODEL_VERSION, TIMING_MODEL_VERSION
from hls_service.llvm.toolchain import find_toolchain

FORMAT_VERSION = 1
FILES = ("optimised.ll", "passes.txt", "result.json")
REPORT, VERILOG = "report.html", "verilog"


def summary(result: TuneResult, settings: dict[str, Any]) -> dict[str, Any]:
    """The contents of result.json."""
    return {
        "format": FORMAT_VERSION,
        "cycles_o0": result.unoptimised.cycles,
        "cycles_o3": result.o3.cycles,
        "cycles": result.tuned.cycles,
        "area_o0": result.unoptimised.area.as_dict(),
        "area_o3": result.o3.area.as_dict(),
        "area": result.tuned.area.as_dict(),
        "area_ratio": result.area_ratio,
        "evaluations": result.evaluations,
        "interrupted": result.interrupted,
        "passes": list(result.passes),
        "front": [
            {"cycles": cost.cycles, "logic": cost.area.logic, "passes": list(passes)} for cost, passes in result.front
        ],
        **result.program.facts(result.call_cycles),
        **settings,
        "llvm": find_toolchain().version,
        "timing_model": TIMING_MODEL_VERSION,
        "area_model": AREA_MODEL_VERSION,
    }


def verdict(result: TuneResult) -> str:
    speed_up = result.o3.cycles / result.tuned.cycles
    speed = f"{speed_up:.2f}x as fast as -O3" if speed_up > 1 else "No faster than -O3"
    ending = " (interrupted)" if result.interrupted else ""
    return f"{speed}, with {result.area_ratio:.2f}x its logic, after {result.evaluations:,} evaluations{ending}."


def unused_folder(stem: str, kind: str = "tuned") -> Path:
    """`fir-tuned`, or else `fir-tuned-2` and so on: an earlier result may be the better one."""
    names = itertools.chain([f"{stem}-{kind}"], (f"{stem}-{kind}-{number}" for number in itertools.count(2)))
    return next(Path(name) for name in names if not os.path.lexists(name))


def check_folder(folder: Path, inputs: Iterable[Path], names: Iterable[str] = FILES) -> None:
    """Refuse, before any time is spent, a folder that the results cannot or must not go to."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: {existing} is not a writable folder. Choose another with -o.")
    targets = {(folder / name).resolve() for name in names}
    for path in inputs:
        if path.resolve() in targets:
            raise InputError(f"the results would overwrite {path}. Choose another folder with -o.")


def write_results(folder: Path, result: TuneResult, settings: dict[str, Any], report: str | None = None) -> None:
    passes = " ".join(result.passes)
    texts = (result.ir, passes + "\n", json.dumps(summary(result, settings), indent=1) + "\n")
    files = {folder / name: text.encode() for name, text in zip(FILES, texts, strict=True)}
    if report:
        files[folder / REPORT] = report.encode(errors="replace")  # a file's name may be any bytes
    try:
        write_files(files)
        if result.verilog:
            save_design(result.verilog, folder / VERILOG)
        else:
            remove_design(folder / VERILOG)  # an earlier one is not this result's
    except InputError as error:
        raise InputError(f"{error} The passes found were: {passes}") from None
