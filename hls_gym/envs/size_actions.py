"""The action spaces of `llvm-size-speed-v0`."""

from collections.abc import Iterable

from hls_gym.envs.oz_graph import CRITICAL_DEGREE, dependence_graph, installed_pipeline, walks
from hls_service.cpu.choices import OWN_PASSES
from hls_service.llvm.passes import as_one_action

# The sub-sequences that Jain et al. cut from LLVM 10's -Oz, under that version's names.
PAPERS_SUBSEQUENCES = (
    "ee-instrument simplifycfg sroa early-cse lower-expect forceattrs inferattrs mem2reg",
    "ipsccp called-value-propagation attributor globalopt",
    "deadargelim instcombine simplifycfg",
    "prune-eh inline functionattrs barrier",
    "sroa early-cse-memssa speculative-execution jump-threading correlated-propagation",
    "simplifycfg instcombine tailcallelim simplifycfg reassociate",
    "loop-simplify lcssa loop-rotate licm loop-unswitch simplifycfg instcombine",
    "loop-simplify lcssa indvars loop-idiom loop-deletion loop-unroll",
    "mldst-motion gvn memcpyopt sccp bdce instcombine jump-threading correlated-propagation dse",
    "loop-simplify lcssa licm adce simplifycfg instcombine",
    "barrier elim-avail-extern rpo-functionattrs globalopt globaldce float2int lower-constant-intrinsics",
    "loop-simplify lcssa loop-rotate loop-distribute loop-vectorize",
    "loop-simplify loop-load-elim instcombine simplifycfg instcombine",
    "loop-simplify lcssa loop-unroll instcombine loop-simplify lcssa licm alignment-from-assumptions",
    "strip-dead-prototypes globaldce constmerge loop-simplify lcssa loop-sink instsimplify div-rem-pairs simplifycfg",
)
# `barrier` steered the old pass manager, and LLVM 10's `attributor` was switched off.
_TODAY = {"early-cse-memssa": "early-cse<memssa>", "rpo-functionattrs": "rpo-function-attrs"}
_TODAY |= {"barrier": "", "attributor": ""}

# Passes that -Oz lacks, and that may follow it.
LATE_PASSES = (*OWN_PASSES, "mergefunc", "argpromotion")
BEYOND_OZ = (
    *LATE_PASSES,
    *("share-unwind", "outline", "frame-pointer", "few-registers", "then-sink", "then-rebuild", "then-gvn"),
    *("no-lsr", "no-prepare", "no-machine-licm", "no-machine-cse", "no-machine-sink", "no-placement"),
    *("no-domain-fix", "no-lea-fixup", "no-indvars", "no-licm", "no-pre", "no-selects", "no-slp"),
    *("no-constant-hoisting", "no-idiom", "constmerge", "adce"),
)
SPACES = ("odg", "manual", "single", "beyond-oz")


def action_space(name: str, level: str = "Oz", degree: int = CRITICAL_DEGREE) -> list[str]:
    """One of `SPACES`. The graph's walks and the single passes are those of the installed LLVM at `level`."""
    if name == "manual":
        return [_one_action(_TODAY.get(old, old) for old in row.split()) for row in PAPERS_SUBSEQUENCES]
    if name == "odg":
        return list(map(_one_action, walks(dependence_graph(installed_pipeline(level)), degree)))
    return list(dict.fromkeys(installed_pipeline(level)) if name == "single" else BEYOND_OZ)


def _one_action(passes: Iterable[str]) -> str:
    return as_one_action(" ".join(passes))
