"""networkx graphs as observations."""

from typing import Any

import networkx as nx
from gymnasium import spaces


class _ComparedByContents:
    """Gymnasium compares observations with `==`, which networkx answers by identity."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, nx.Graph) and nx.utils.graphs_equal(self, other)

    __hash__ = object.__hash__


class ControlFlowGraph(_ComparedByContents, nx.DiGraph):  # type: ignore[misc]
    """Nodes are blocks, with `function`, `block` and `opcodes`."""


class DataFlowGraph(_ComparedByContents, nx.MultiDiGraph):  # type: ignore[misc]
    """Nodes have `function`, `block`, `opcode`, `type` and `bits`. An edge has the operand's `position`."""


def build(kind: type[nx.DiGraph], nodes: list[Any], edges: list[Any]) -> nx.DiGraph:
    graph = kind()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    return graph


class GraphSpace(spaces.Space[nx.DiGraph]):
    """All graphs of one class. Gymnasium's own `Graph` holds arrays instead."""

    def __init__(self, kind: type[nx.DiGraph]) -> None:
        super().__init__()
        self.kind = kind

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> nx.DiGraph:
        return build(self.kind, list(range(8)), list(map(tuple, self.np_random.integers(8, size=(8, 2)).tolist())))

    def contains(self, x: Any) -> bool:
        return isinstance(x, self.kind)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GraphSpace) and other.kind is self.kind

    def __repr__(self) -> str:
        return f"GraphSpace({self.kind.__name__})"
