"""The observations of LLVM IR, for every environment whose programs are that."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from hls_gym.envs.spaces import MappingSpace, StringSpace, count_space
from hls_gym.envs.views import Observation
from hls_service.llvm.names import AUTOPHASE_FEATURES, INSTCOUNT_FEATURES

if TYPE_CHECKING:
    from hls_gym.envs.base import PassEnv

Array = np.ndarray[Any, Any]

_LARGE = 1e30  # Gymnasium's checker objects to infinite bounds
_INSTRUCTIONS = AUTOPHASE_FEATURES.index("TotalInsts")
_DENSITIES = tuple(f"{name.removesuffix('Count')}Density" for name in INSTCOUNT_FEATURES[1:])


def _counts(source: str, convert: Callable[[Array], Array], length: int, dtype: Any) -> Observation:
    high = _LARGE if dtype is np.float32 else 1 << 62
    return Observation(
        lambda _: spaces.Box(0, high, (length,), dtype),
        lambda env: convert(np.frombuffer(env.ask(source), np.int64)).astype(dtype),
        source=source,
    )


def _named(vector: Observation, names: tuple[str, ...], space: Callable[[], spaces.Box]) -> Observation:
    """The same figures as a dictionary."""
    dtype = space().dtype
    return Observation(
        lambda _: spaces.Dict([(name, space()) for name in names]),
        lambda env: dict(zip(names, vector.compute(env).tolist(), strict=True)),
        lambda figures: {name: np.array(figure, dtype) for name, figure in figures.items()},
        vector.source,
    )


def _embedding_space(env: PassEnv) -> spaces.Box:
    return spaces.Box(-_LARGE, _LARGE, (env.vocabulary.width,), np.float32)


def _embedding(source: str) -> Observation:
    return Observation(_embedding_space, lambda env: env.vocabulary.embed(env.ask(source)), source=source)


def _function_embeddings(source: str) -> Observation:
    return Observation(
        lambda env: MappingSpace(_embedding_space(env)),
        lambda env: {name: env.vocabulary.embed(weights) for name, weights in env.ask(source).items()},
        source=source,
    )


def _graph(source: str, kind: str) -> Observation:
    def graphs() -> Any:
        from hls_gym.envs import graphs  # networkx is slow to import

        return graphs

    return Observation(
        lambda _: graphs().GraphSpace(getattr(graphs(), kind)),
        lambda env: graphs().build(getattr(graphs(), kind), *env.ask(source)),
        source=source,
    )


_AUTOPHASE = _counts("Autophase", lambda counts: counts, len(AUTOPHASE_FEATURES), np.int64)
_INSTCOUNT = _counts("InstCount", lambda counts: counts, len(INSTCOUNT_FEATURES), np.int64)
_INSTCOUNT_NORM = _counts("InstCount", lambda counts: counts[1:] / counts[0], len(_DENSITIES), np.float32)

IR_OBSERVATIONS = {
    "Ir": Observation(lambda _: StringSpace(), lambda env: env.ask("Ir")),
    "IrInstructionCount": Observation(
        lambda _: count_space(), lambda env: int(_INSTCOUNT.compute(env)[0]), np.array, "InstCount"
    ),
    "Autophase": _AUTOPHASE,
    "AutophaseDict": _named(_AUTOPHASE, AUTOPHASE_FEATURES, count_space),
    "AutophaseNorm": _counts("Autophase", lambda f: f / f[_INSTRUCTIONS], len(AUTOPHASE_FEATURES), np.float32),
    "InstCount": _INSTCOUNT,
    "InstCountDict": _named(_INSTCOUNT, INSTCOUNT_FEATURES, count_space),
    "InstCountNorm": _INSTCOUNT_NORM,
    "InstCountNormDict": _named(_INSTCOUNT_NORM, _DENSITIES, lambda: spaces.Box(0, _LARGE, (), np.float32)),
    "Ir2Vec": _embedding("FlowWeights"),
    "Ir2VecSymbolic": _embedding("SymbolicWeights"),
    "Ir2VecFunctions": _function_embeddings("FunctionFlowWeights"),
    "Ir2VecSymbolicFunctions": _function_embeddings("FunctionSymbolicWeights"),
    "ControlFlowGraph": _graph("ControlFlowGraph", "ControlFlowGraph"),
    "DataFlowGraph": _graph("DataFlowGraph", "DataFlowGraph"),
}
