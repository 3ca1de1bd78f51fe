"""The observations that need nothing but a module, whichever back end it comes from."""

import hashlib
from collections.abc import Callable
from typing import Any

from hls_service.llvm.features import autophase, instruction_counts
from hls_service.llvm.graphs import control_flow_graph, data_flow_graph
from hls_service.llvm.ir import IR
from hls_service.llvm.ir2vec import count_triples, entity_weights
from hls_service.llvm.module import Module
from hls_service.llvm.source import function_name
from hls_service.llvm.walk import walk


def _by_function(ir: IR, follows_flow: bool) -> dict[str, bytes]:
    weights = entity_weights(ir, follows_flow)
    return {function_name(ir, number): row.tobytes() for number, row in enumerate(weights) if row.any()}


# Arrays travel as their bytes, which are quicker to send and cannot be changed where they are remembered.
# The first group is blind to names, and so can read a module that later passes will continue from.
NAMELESS: dict[str, Callable[[IR], Any]] = {
    "Autophase": lambda ir: autophase(ir).tobytes(),
    "InstCount": lambda ir: instruction_counts(ir).tobytes(),
    "FlowWeights": lambda ir: entity_weights(ir, True).sum(axis=0).tobytes(),
    "SymbolicWeights": lambda ir: entity_weights(ir, False).sum(axis=0).tobytes(),
    "Triples": lambda ir: count_triples(ir).tobytes(),
}
_NAMED: dict[str, Callable[[IR], Any]] = {
    "FunctionFlowWeights": lambda ir: _by_function(ir, True),
    "FunctionSymbolicWeights": lambda ir: _by_function(ir, False),
    "ControlFlowGraph": control_flow_graph,
    "DataFlowGraph": data_flow_graph,
}
_WHOLE: dict[str, Callable[[Module], Any]] = {
    "Ir": Module.text,
    "Bitcode": Module.bitcode,
    "Digest": lambda module: hashlib.sha256(module.text().encode()).digest(),
}


def changes_module(name: str) -> bool:
    return not all(part in NAMELESS for part in name.split("+"))


def observe_module(name: str, module: Module) -> Any:
    """One observation, or a tuple from one walk for names joined by `+`."""
    if changes_module(name):
        module.renumber_symbols()
    if name in _WHOLE:
        return _WHOLE[name](module)
    ir = walk(module)
    answers = tuple((NAMELESS.get(part) or _NAMED[part])(ir) for part in name.split("+"))
    return answers if "+" in name else answers[0]
