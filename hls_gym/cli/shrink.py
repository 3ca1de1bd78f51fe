"""`hls-gym shrink`."""

from __future__ import annotations

import json
import math
import os
import shlex
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hls_gym.benchmarks.options import make_options
from hls_gym.cli.interrupts import patient, tidy_up_when_ended
from hls_gym.cli.options import compiler_options, json_option, source_of
from hls_gym.cli.printing import print_table, print_warnings
from hls_gym.files import write_files
from hls_gym.progress import LOG_SECONDS, status_bar
from hls_gym.search.results import check_folder
from hls_service.cpu.targets import HOST, TARGETS, find_target
from hls_service.errors import InputError
from hls_service.llvm.clang import is_source
from hls_service.llvm.passes import split_actions

if TYPE_CHECKING:
    from hls_gym.shrink.shrinker import Outcome


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--target", default=HOST.name, show_default=True, metavar="|".join(TARGETS))
@click.option("--seconds", default=0.0, metavar="N", help="Search for so long, after the policy.")
@click.option("--run", metavar="CMD", help="Runs ./a.out. Its results must stay the same, and its work may not rise.")
@click.option("--link", default="", metavar="FLAGS", help="Further libraries and objects of ./a.out.")
@compiler_options
@click.option("--cflags", default="", metavar="FLAGS", help="Further flags for clang, such as '-std=c99 -fPIC'.")
@click.option("--policy", metavar="manual|odg|PATH", help="In place of the one that goes on from -Oz.")
@click.option("--passes", metavar="LIST", help="Apply exactly these actions, whatever they give.")
@click.option("--seed", default=0, show_default=True, help="Seed of the search.")
@click.option("-j", "--jobs", type=int, help="Worker processes.  [default: one a core]")
@click.option("-o", "--output", metavar="OUT", type=Path, help="The object, or a folder for several.  [default: here]")
@json_option
def shrink(
    files: tuple[str, ...],
    target: str,
    link: str,
    include_dirs: tuple[str, ...],
    defines: tuple[str, ...],
    cflags: str,
    passes: str | None,
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compile C or C++ to objects that are smaller than clang -Oz's, and no slower."""
    from hls_gym.shrink import shrinker

    if not 0 <= options["seconds"] < math.inf:
        raise InputError(f"--seconds must be 0 or more, not {options['seconds']:g}.")
    if passes is not None and (options["seconds"] or options["run"] or options["policy"]):
        raise InputError("--passes is applied as it is. Leave out --seconds, --run and --policy.")
    if link and not options["run"]:
        raise InputError("only --run links a program. Leave out --link.")
    source = source_of(files, make_options(include_dirs, defines))
    places = _places(source.files, output)
    actions = None if passes is None else tuple(split_actions(passes))
    settings = shrinker.Settings(
        find_target(target), _words(cflags), link_flags=_words(link), passes=actions, **options
    )
    tidy_up_when_ended()
    with patient() as interrupts, status_bar("compiling", LOG_SECONDS) as show:

        def on_progress(done: float, text: str) -> None:
            if threading.current_thread() is threading.main_thread():  # as the search begins
                interrupts.start_counting()
            show(done, text)

        outcome = shrinker.shrink(source, settings, on_progress, interrupts.have_come)
    write_files({place: shrunk.contents for place, shrunk in zip(places, outcome.objects, strict=True)})
    print_warnings(outcome.warnings)
    summary = {"target": settings.target.name, **_summary(outcome, places)}
    if as_json:
        click.echo(json.dumps(summary))
    else:
        _print(summary)


def _words(flags: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(flags))
    except ValueError as error:
        raise InputError(f"cannot split the flags {flags!r}: {str(error).lower()}.") from None


def _places(files: Sequence[Path], output: Path | None) -> list[Path]:
    """Objects go side by side, unless two would have one name. Then they keep their sources' folders."""
    if output and len(files) == 1 and not output.is_dir():
        if is_source(output):
            raise InputError(f"{output} is the name of a source file. Give the object another, such as out.o.")
        places = [output]
    elif output and output.suffix == ".o" and not output.is_dir():
        raise InputError(f"{len(files)} files make as many objects. Name a folder with -o.")
    else:
        names = [Path(f"{file.stem}.o") for file in files]
        if len(set(names)) < len(names):
            root = os.path.commonpath([file.resolve().parent for file in files])
            names = [Path(f"{file.resolve().relative_to(root)}.o") for file in files]
        if len(set(names)) < len(names):
            raise InputError("a file is named twice.")
        places = [(output or Path()) / name for name in names]
    for place in places:
        check_folder(place.parent, files, [place.name])
        if os.path.lexists(place) and not place.is_file():
            raise InputError(f"cannot write {place}, which is not a plain file. Choose another with -o.")
    return places


def _summary(outcome: Outcome, places: Sequence[Path]) -> dict[str, Any]:
    objects: list[dict[str, Any]] = [
        {
            **{"source": str(it.source), "object": str(place), "size_oz": it.at_oz.size, "size": it.now.size},
            **{"code_oz": it.at_oz.code, "code": it.now.code, "passes": list(it.passes)},
        }
        for it, place in zip(outcome.objects, places, strict=True)
    ]
    totals = {key: sum(each[key] for each in objects) for key in ("size_oz", "size", "code_oz", "code")}
    return {**totals, "slowdown": outcome.slowdown, "compilations": outcome.compilations, "objects": objects}


def _print(summary: dict[str, Any]) -> None:
    def row(label: str, figures: dict[str, Any]) -> list[str]:
        saved = (1 - figures[key] / figures[f"{key}_oz"] if figures[f"{key}_oz"] else 0 for key in ("size", "code"))
        return [label, f"{figures['size_oz']:,}", f"{figures['size']:,}", *(f"{share:.1%}" for share in saved)]

    rows = [row(click.format_filename(each["object"]), each) for each in summary["objects"]]
    print_table(("bytes", "-Oz", "now", "saved", "of the code"), [*rows, row("all", summary)] if rows[1:] else rows)
    if summary["slowdown"] is not None:
        click.echo(f"The run gives -Oz's results, and its counted work changes by {summary['slowdown']:+.2%}.")
