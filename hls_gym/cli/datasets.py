"""`hls-gym datasets`."""

import json
import os
from typing import Any

import click

from hls_gym.benchmarks import Dataset, Datasets
from hls_gym.benchmarks.dataset import FolderDataset, command
from hls_gym.benchmarks.options import NO_OPTIONS, Options
from hls_gym.benchmarks.stored import StoredDataset
from hls_gym.cli.options import json_option, source_options
from hls_service.errors import HlsGymError


@click.group()
def datasets() -> None:
    """List, install, add and remove sets of benchmarks."""


@datasets.command("list")
@click.argument("name", required=False)
@source_options
@json_option
def list_(name: str | None, options: Options, as_json: bool) -> None:
    """List the datasets, or the programs of one with the reason for each that cannot be used."""
    if name is None:
        summaries = [_summary(dataset, options) for dataset in Datasets()]
        if as_json:
            click.echo(json.dumps({"datasets": summaries}))
        else:
            _print_columns([(it["name"], _status(it), it["description"]) for it in summaries])
        return
    dataset = Datasets()[name]
    programs = _programs(dataset, options)
    summary = _summary(dataset, options)
    if as_json:
        click.echo(json.dumps({**summary, "programs": programs}))
        return
    _print_line(f"{summary['name']}: {_status(summary)}. {dataset.description}.")
    _print_line(f"Licence: {dataset.license}")
    if isinstance(dataset, StoredDataset):
        _print_line(f"Stored in {dataset.folder} by `{dataset.how_to_install()}`")
    _print_columns([("  " + it["name"], it["problem"] or "usable") for it in programs])


@datasets.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--from", "mirror", metavar="PATH_OR_URL", help="Download from this git repository instead.")
@source_options
def install(names: tuple[str, ...], mirror: str | None, options: Options) -> None:
    """Download public suites. The other options are kept with your copy."""
    for dataset in [Datasets()[name] for name in names]:  # a misspelt name shows before any download
        _print_outcome(Datasets().install(dataset.name, mirror, **vars(options)))


@datasets.command()
@click.argument("name")
@click.argument("folder")
@source_options
def add(name: str, folder: str, options: Options) -> None:
    """Make a dataset of a copy of your own folder. Run it again after you edit the folder."""
    _print_outcome(Datasets().add(name, folder, **vars(options)))


@datasets.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a downloaded suite, or the copy of a folder. Your own files stay."""
    Datasets().remove(name)
    _print_line(f"Removed {name}.")


def _summary(dataset: Dataset, options: Options = NO_OPTIONS) -> dict[str, Any]:
    """The counts are None for a dataset that is endless, missing or broken. A broken one must not hide the others."""
    found = usable = error = None
    if isinstance(dataset, FolderDataset) and dataset.installed:
        try:
            found, usable = dataset.size, dataset.size - len(dataset.problems(options))
        except HlsGymError as failure:
            error = str(failure)
    return {
        "name": dataset.short_name,
        "uri": dataset.name,
        "description": dataset.description,
        "license": dataset.license,
        "installed": dataset.installed,
        "found": found,
        "usable": usable,
        "error": error,
    }


def _status(summary: dict[str, Any]) -> str:
    if summary["error"]:
        return "broken"
    if not summary["installed"]:
        return "not installed"
    return "endless" if summary["found"] is None else f"{summary['found']:,} found, {summary['usable']:,} usable"


def _programs(dataset: Dataset, options: Options) -> list[dict[str, Any]]:
    if not isinstance(dataset, FolderDataset):
        return []
    problems = dataset.problems(options)
    return [
        {
            "name": name,
            "uri": f"{dataset.name}/{name}",
            "files": list(map(os.fspath, source.files)),
            "include_dirs": list(map(os.fspath, source.include_dirs)),
            "defines": source.defines,
            "top": options.top or source.top,
            "project": source.project and os.fspath(source.origin),
            "problem": problems.get(name),
        }
        for name, source in dataset.contents().programs.items()
    ]


def _print_outcome(dataset: Dataset) -> None:
    has_problems = isinstance(dataset, FolderDataset) and dataset.problems()
    advice = f" `{command('list', dataset.short_name)}` gives the reasons." if has_problems else ""
    _print_line(f"{dataset.short_name} is installed: {_status(_summary(dataset))}.{advice}")


def _print_columns(rows: list[tuple[str, ...]]) -> None:
    """One line a row, however long, so that `grep` works and a name can be copied."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        _print_line("  ".join(map(str.ljust, row, widths)).rstrip())


def _print_line(text: str) -> None:
    click.echo("".join(letter if letter.isprintable() else "?" for letter in text))
