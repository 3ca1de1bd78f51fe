"""The figures of a tuning, as result.json has them."""

from __future__ import annotations

from collections import Counter
from typing import Any

import networkx

from hls_gym.gcc.finalists import Finalist
from hls_gym.gcc.meters import Listings
from hls_gym.gcc.project import Project
from hls_gym.gcc.tuner import Tuned
from hls_service.builds.objects import function_symbols
from hls_service.gcc.calls import Step
from hls_service.gcc.listing import source_name
from hls_service.gcc.work import Work

FORMAT_VERSION = 1


def summary(project: Project, tuned: Tuned) -> dict[str, Any]:
    baseline, result, settings = tuned.baseline, tuned.result, project.settings
    rivals = {name: rival and _figures(rival) for name, rival in tuned.rivals.items()}
    keys = {"size_o2": "-O2", "size_os": "-Os", "size_oz": "-Oz", "size_pgo": "profile-guided"}
    timed = result.timing.median if result.timing else 0.0 if result is baseline and project.runner else None
    return {
        "format": FORMAT_VERSION,
        "size_baseline": baseline.size,
        **{key: (rivals[name] or {}).get("size") for key, name in keys.items()},
        "size": result.size,
        "slowdown": timed if result.slowdown is None else result.slowdown,
        "builds": {"baseline": _figures(baseline), **rivals, "tuned": _figures(result)},
        "functions": _by_function(project, baseline, result),
        "baseline_level": " ".join(sorted({step.level for step in project.build.steps})),
        "counted_by": project.meter and project.meter.name,
        "checked_by": [name for name, used in (("run", project.runner), ("check", settings.check)) if used],
        "setbacks": tuned.setbacks,
        "evaluations": tuned.evaluations,
        **{name: getattr(settings, name) for name in ("max_slowdown", "reorder_only", "exclude", "elf", "seed")},
        "compiler": str(project.gcc),
    }


def _figures(build: Finalist) -> dict[str, Any]:
    return {
        "size": build.size,
        "ram": build.sizes.ram,
        "stack": deepest_stack(build.listings),
        "slowdown": build.slowdown,
        "timed": build.timing and build.timing._asdict(),
        "fault": build.fault,
    }


def deepest_stack(listings: Listings) -> int:
    """The bytes of the deepest chain of direct calls. Recursion counts once, and libraries not at all."""
    graph = networkx.DiGraph()
    anywhere = {name: step for step, listing in listings.items() for name in listing.functions}
    for step, listing in listings.items():
        for name, function in listing.functions.items():
            graph.add_node((step, name))
            places = (
                (step if callee in listing.functions else anywhere.get(callee), callee) for callee in function.callees
            )
            graph.add_edges_from(((step, name), place) for place in places if place[0])
    groups, depths = networkx.condensation(graph), dict[int, int]()
    for group in reversed(list(networkx.topological_sort(groups))):
        frames = sum(listings[step].functions[name].frame for step, name in groups.nodes[group]["members"])
        depths[group] = frames + max((depths[callee] for callee in groups.successors(group)), default=0)
    return max(depths.values(), default=0)


def _by_function(project: Project, baseline: Finalist, result: Finalist) -> list[dict[str, Any]]:
    """The largest gain first. Clones count with their function; one that is inlined everywhere has size 0."""
    rows = []
    for file in project.files:
        (before, frames_before), (after, frames) = (
            _functions(project, build, file.lead) for build in (baseline, result)
        )
        shares = Counter[str]()
        for name, work in file.work(project.profile).items():
            shares[source_name(name)] += work.slowdown(Work(), project.whole)  # type: ignore[assignment]
        for name in {**before, **after}:
            sizes = {"size_baseline": before[name], "size": after[name]}
            stack = {"frame_baseline": frames_before[name], "frame": frames[name]}
            rows.append(
                {"name": name, "file": file.name, **sizes, **stack, "share": shares[name] if project.meter else None}
            )
    return sorted(rows, key=lambda row: (row["size"] - row["size_baseline"], row["name"]))


def _functions(project: Project, build: Finalist, step: Step) -> tuple[Counter[str], Counter[str]]:
    """Their code and their frames, in bytes."""
    sizes, frames = Counter[str](), Counter[str]()
    dead = set(filter(project.is_dead, project.baseline[step].functions))
    for name, _, size in function_symbols(build.objects[step]):
        if name not in dead:
            sizes[source_name(name)] += size
    for name, function in build.listings[step].functions.items():
        frames[source_name(name)] = max(frames[source_name(name)], function.frame)
    return sizes, frames
