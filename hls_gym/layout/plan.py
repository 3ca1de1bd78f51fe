"""From a profile to the place of every block, and the two files that tell clang and lld."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hls_gym.layout.algorithms import chain, order, split
from hls_gym.layout.clang import Clang
from hls_gym.layout.profile import Function, Profile
from hls_gym.layout.settings import Algorithms

CLUSTERS, SYMBOLS = "clusters.txt", "symbols.txt"


class Segment(NamedTuple):
    """Blocks that stay together, and that the linker can move as one."""

    function: Function
    blocks: list[int]

    @property
    def size(self) -> int:
        return sum(self.function.blocks[block].size for block in self.blocks)


def lay_out(profile: Profile, algorithms: Algorithms) -> list[Segment]:
    """In their order in memory. Whatever is in none of them goes behind."""
    segments = [Segment(f, blocks) for f in profile.functions for blocks in _parts(f, algorithms)]
    return _joined(_ordered(segments, profile) if algorithms.order else segments)


def _parts(function: Function, algorithms: Algorithms) -> list[list[int]]:
    as_it_is = list(range(len(function.blocks)))
    if function.is_ambiguous:
        return [as_it_is]
    blocks = chain(function) if algorithms.chain else as_it_is
    return split(function, blocks) if algorithms.split else [blocks]


def _ordered(segments: list[Segment], profile: Profile) -> list[Segment]:
    """A jump between two segments counts as a call does."""
    node = {(function, block): at for at, (function, blocks) in enumerate(segments) for block in blocks}
    jumps = ((((f, source), (f, target)), n) for f in profile.functions for (source, target), n in f.edges.items())
    edges: Counter[tuple[int, int]] = Counter()
    for (source, target), count in (*profile.calls.items(), *jumps):
        if count > 0 and source in node and target in node:
            edges[node[source], node[target]] += count
    rows = order([segment.size for segment in segments], edges)
    heat = [max(function.counts[block] for block in blocks) for function, blocks in segments]
    rows.sort(key=lambda row: -max(heat[at] for at in row))
    return [segments[at] for row in rows for at in row]


def _joined(segments: list[Segment]) -> list[Segment]:
    """Within a section jumps can be short, or fall through. But a function's entry must start one."""
    joined: list[Segment] = []
    for function, blocks in segments:
        if joined and joined[-1].function is function and blocks[0] != 0:
            joined[-1].blocks.extend(blocks)
        else:
            joined.append(Segment(function, list(blocks)))
    return joined


def layout_files(segments: list[Segment], algorithms: Algorithms) -> dict[str, bytes]:
    parts: dict[Function, list[list[int]]] = {}
    symbols = []
    for function, blocks in segments:
        clusters = parts.setdefault(function, [[]])
        if blocks[0] == 0:
            clusters[0] = blocks
            symbols.append(function.names[0])
        else:
            symbols.append(f"{function.names[0]}.__part.{len(clusters)}")  # as clang names it
            clusters.append(blocks)
    texts = {
        CLUSTERS: ["v1", *(_cluster_lines(parts) if algorithms.chain or algorithms.split else ())],
        SYMBOLS: symbols if algorithms.split or algorithms.order else [],
    }
    return {name: os.fsencode("".join(f"{line}\n" for line in lines)) for name, lines in texts.items()}


def _cluster_lines(parts: dict[Function, list[list[int]]]) -> Iterator[str]:
    for function, clusters in parts.items():
        if not function.is_ambiguous:
            yield f"f {' '.join(function.names)}"
            yield from (f"c {' '.join(str(function.blocks[at].number) for at in blocks)}" for blocks in clusters)


def layout_flags(folder: Path, clang: Clang, algorithms: Algorithms) -> list[str]:
    """For both compiling and linking, so that neither may warn of the other's."""
    return [
        "--start-no-unused-arguments",
        *("-ffunction-sections", f"-fbasic-block-sections=list={folder / CLUSTERS}"),
        # Chaining moves the tops of loops, so the compiler's padding for them would only fill the cache.
        *(["-falign-loops=1"] if algorithms.chain else []),
        f"--ld-path={clang.linker}",
        *("-Xlinker", f"--symbol-ordering-file={folder / SYMBOLS}", "-Xlinker", "--no-warn-symbol-ordering"),
        "--end-no-unused-arguments",
    ]
