"""The `hardware` action space. docs/passes.md says what each action does."""

from hls_service.llvm.passes import AUTOPHASE_PASSES, Actions

DEFAULT_MAX_AREA = 1.5  # in times -O3's logic

CLEAN: Actions = ("divide-by-multiplying", "instcombine", "simplifycfg", "gvn", "dse", "adce")
FINISH: Actions = ("separate-const-offset-from-gep", "early-cse", "licm", "balance", "simplifycfg")
# `instcombine` would undo these or hide what they look for, so they come last.
LAST: Actions = ("widen-accesses<8>", *FINISH, "multiply-by-shifting<6>", "mask-selects<*>")

_WHOLE_LOOPS = ("unroll<*;1>", "O3")
_KNOWING_ARRAYS = ("sroa", "simplifycfg", "check-overlap", "keep-accumulators")
# Each ends with -O3 that leaves the loops to later actions.
PREPARATIONS: tuple[Actions, ...] = (
    (*_KNOWING_ARRAYS, *_WHOLE_LOOPS),
    ("sroa", "simplifycfg", "keep-accumulators", *_WHOLE_LOOPS),
    ("inline-call<*;*>", "expand-copies<16>", *_KNOWING_ARRAYS, "globals-to-registers<16>", *_WHOLE_LOOPS),
)

# LLVM's passes that can help a circuit, besides the paper's.
OTHER_PASSES: Actions = (
    *("aggressive-instcombine", "argpromotion", "bdce", "constraint-elimination", "div-rem-pairs", "gvn-hoist"),
    *("instsimplify", "loop-load-elim", "mldst-motion", "nary-reassociate", "separate-const-offset-from-gep", "slsr"),
    *("loop(loop-flatten)", "simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts>"),
    *("simplifycfg<bonus-inst-threshold=8>", "loop-unroll<O3;no-partial;no-runtime>"),
)


def _group(*parts: str) -> str:
    return f"module({','.join(parts)})"


# For agents. One that changes a loop tidies up after itself, so that its reward shows what it is worth.
HARDWARE_PASSES: Actions = (
    *(_group(*preparation) for preparation in PREPARATIONS),
    *(
        _group(f"unroll<{loop};{factor}>", *CLEAN)
        for loop in ("hot", "hot1", "hot2", "hot3", "hot.outer")
        for factor in ("near2", "near4", "near8", "near16")
    ),
    *(_group(f"jam<hot;{factor}>", *CLEAN) for factor in ("near2", "near4")),
    *(_group(action, *CLEAN) for action in ("index-pointers", "check-addresses<hot>")),
    *(_group(f"unroll-small<{size}>", "sroa", *CLEAN) for size in (100, 400, 1500)),
    *(f"if-convert<{loop};{size}>" for loop in ("*", "hot") for size in (4, 12, 32, 200)),
    *(_group(f"inline-call<{function};*>", "sroa", *CLEAN) for function in ("*", "hot1", "hot2")),
    *(
        _group(*CLEAN),
        _group(*FINISH),
        _group(*LAST),
        "widen-accesses<8>",
        "multiply-by-shifting<6>",
        "mask-selects<hot>",
        "balance",
        "divide-by-multiplying",
        "globals-to-registers<16>",
        "expand-copies<16>",
    ),
    *("O3", "sroa", "instcombine", "simplifycfg", "gvn", "licm", "indvars", "loop-reduce", "jump-threading", "sink"),
    *OTHER_PASSES,
)

AUTOPHASE, HARDWARE = "autophase", "hardware"
ACTION_SPACES = {AUTOPHASE: AUTOPHASE_PASSES, HARDWARE: HARDWARE_PASSES}
