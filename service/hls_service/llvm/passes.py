"""What an action's text means to LLVM."""

import difflib
import re
from collections.abc import Iterable, Iterator

from hls_service.errors import InputError
from hls_service.llvm.own_actions import PARAMETERS

Actions = tuple[str, ...]

# AutoPhase's action space, in its order and under LLVM 3.5's names. `functionattrs` is there twice.
AUTOPHASE_PASSES = (
    *("correlated-propagation", "scalarrepl", "lowerinvoke", "strip", "strip-nondebug"),
    *("sccp", "globalopt", "gvn", "jump-threading", "globaldce"),
    *("loop-unswitch", "scalarrepl-ssa", "loop-reduce", "break-crit-edges", "loop-deletion"),
    *("reassociate", "lcssa", "codegenprepare", "memcpyopt", "functionattrs"),
    *("loop-idiom", "lowerswitch", "constmerge", "loop-rotate", "partial-inliner"),
    *("inline", "early-cse", "indvars", "adce", "loop-simplify"),
    *("instcombine", "simplifycfg", "dse", "loop-unroll", "lower-expect"),
    *("tailcallelim", "licm", "sink", "mem2reg", "prune-eh"),
    *("functionattrs", "ipsccp", "deadargelim", "sroa", "loweratomic"),
)

# Any other action is already in the syntax of `opt -passes=`.
_PIPELINES = {
    **{level: f"default<{level}>" for level in ("O1", "O2", "O3", "Os", "Oz")},
    "codegenprepare": "require<profile-summary>,function(codegenprepare)",
    "functionattrs": "function-attrs",
    "instcombine": "instcombine<no-verify-fixpoint>",  # LLVM aborts without the parameter
    "licm": "function(loop-mssa(licm))",  # and here without MemorySSA
    "loop-unswitch": "function(loop-mssa(simple-loop-unswitch<nontrivial>))",
    "loweratomic": "lower-atomic",
    "lowerinvoke": "lower-invoke",
    "lowerswitch": "lower-switch",
    "prune-eh": "function-attrs",
    "scalarrepl": "sroa<preserve-cfg>",
    "scalarrepl-ssa": "sroa<preserve-cfg>",
    # These two only erase names and source lines, which cost no cycles and which reports need.
    "strip": "no-op-module",
    "strip-nondebug": "no-op-module",
}
KNOWN_ACTIONS = frozenset((*AUTOPHASE_PASSES, *_PIPELINES))


def llvm_text(action: str) -> str:
    """An action as an element of a pipeline of module passes."""
    return f"function({action})" if action.startswith(("loop(", "loop-mssa(")) else _PIPELINES.get(action, action)


def as_one_action(text: str) -> str:
    """Several passes in one action are bracketed, so that a list of actions can be split again."""
    if not (parts := split_actions(text)):
        raise InputError(f"the action {text!r} names no pass.")
    return parts[0] if len(parts) == 1 else f"module({','.join(parts)})"


def single_passes(actions: Iterable[str]) -> Iterator[str]:
    """With what `as_one_action` has bracketed taken apart again."""
    for action in actions:
        is_group = action.startswith("module(") and action.endswith(")")
        yield from split_actions(action[len("module(") : -1]) if is_group else [action]


def pipeline(actions: Iterable[str]) -> str:
    """One pipeline that does exactly what running the actions one at a time does.

    An analysis that survives a pass can differ in order from a fresh one, so each action starts with
    none. That also keeps LLVM from interleaving neighbouring function or loop passes.
    """
    return ",".join(map(_isolated, single_passes(actions)))


def _isolated(action: str) -> str:
    # -O3 leaves behind its analysis of globals, which survives `invalidate<all>`.
    after = "" if action in AUTOPHASE_PASSES else ",invalidate<globals-aa>"
    return f"invalidate<all>,{llvm_text(action)}{after}"


def split_actions(text: str) -> list[str]:
    """Split a pass list as people write it: with spaces, commas or line breaks, and optional dashes.

    >>> split_actions("-mem2reg, loop(indvars, loop-deletion) O3")
    ['mem2reg', 'loop(indvars,loop-deletion)', 'O3']
    """
    actions, depth = [""], 0
    for token in re.findall(r"[\s,]|[<(>)]|[^\s,<(>)]+", text):
        depth += (token in "<(") - (token in ">)")
        if depth == 0 and (token == "," or token.isspace()):
            actions.append("")
        elif not token.isspace():
            actions[-1] += token
    return [name for action in actions if (name := action.lstrip("-"))]


def unknown_action(action: str, reason: str) -> InputError:
    close = difflib.get_close_matches(action, [*KNOWN_ACTIONS, *PARAMETERS], n=1)
    advice = f"Did you mean {close[0]!r}?" if close else "Use a name that `opt -print-passes` lists."
    return InputError(f"cannot run the pass {action!r}: {reason.strip()}. {advice}")
