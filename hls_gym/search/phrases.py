"""What the tuner builds its pass lists from: AutoPhase's passes and -O3, alone and in well-known runs."""

from hls_gym.search.evolution import Actions
from hls_service.llvm.passes import AUTOPHASE_PASSES

# These change nothing that costs a cycle, or do what another pass in the list does.
_IDLE = {"strip", "strip-nondebug", "lowerinvoke", "loweratomic", "prune-eh", "scalarrepl-ssa"}

_PROMOTE = ("sroa", "early-cse", "simplifycfg", "instcombine")
_INLINE = ("globalopt", "ipsccp", "inline", "sroa", "instcombine", "simplifycfg")
_ROTATE = ("loop-rotate", "licm", "indvars", "simplifycfg")
_UNROLL = ("loop-rotate", "loop-unroll", "instcombine", "simplifycfg")
_REDUNDANCY = ("gvn", "dse", "instcombine", "adce", "simplifycfg")

PHRASES: dict[Actions, float] = {
    **{(name,): 1 for name in AUTOPHASE_PASSES if name not in _IDLE},
    **{(name,): 3 for name in ("O3", "loop-unroll", "simplifycfg", "instcombine", "gvn", "loop-reduce")},
    **dict.fromkeys((_PROMOTE, _INLINE, _ROTATE, _UNROLL, _REDUNDANCY), 1.5),
    ("loop-unroll", "sroa", "gvn"): 1.5,
    ("jump-threading", "simplifycfg"): 1,
    ("loop-reduce", "simplifycfg"): 1,
}

# Tried before any mutation: -O3 continued, -O3 prepared for, and lists that avoid it.
STARTS: list[Actions] = [
    ("O3", "O3"),
    ("O3", "loop-unroll", "sroa", *_REDUNDANCY),
    ("O3", "loop-reduce", "simplifycfg"),
    ("O3", "simplifycfg"),
    (*_PROMOTE, *_ROTATE, *_UNROLL, "O3"),
    (*_PROMOTE, *_INLINE, *_ROTATE, *_REDUNDANCY),
    (*_PROMOTE, *_INLINE, *_ROTATE, *_UNROLL, "sroa", *_REDUNDANCY),
    (*_PROMOTE, *_ROTATE, *_UNROLL, *_INLINE, *_REDUNDANCY, *_UNROLL),
]
