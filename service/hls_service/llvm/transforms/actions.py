"""Runs a list of actions: LLVM's passes in batches, and our own transformations between them."""

from collections.abc import Callable, Iterable
from itertools import groupby

from hls_service.llvm.module import Module
from hls_service.llvm.own_actions import is_own, parse_own
from hls_service.llvm.passes import pipeline, single_passes
from hls_service.llvm.transforms.accumulators import keep_accumulators
from hls_service.llvm.transforms.balance import balance
from hls_service.llvm.transforms.division import divide_by_multiplying
from hls_service.llvm.transforms.hoisting import check_addresses
from hls_service.llvm.transforms.if_conversion import if_convert
from hls_service.llvm.transforms.inlining import inline_call
from hls_service.llvm.transforms.multiplication import multiply_by_shifting
from hls_service.llvm.transforms.overlap import check_overlap
from hls_service.llvm.transforms.pointers import index_pointers
from hls_service.llvm.transforms.registers import expand_copies, globals_to_registers
from hls_service.llvm.transforms.selects import mask_selects
from hls_service.llvm.transforms.unrolling import jam, unroll, unroll_small
from hls_service.llvm.transforms.widening import widen_accesses

_TRANSFORMS: dict[str, Callable[..., None]] = {
    "unroll": unroll,
    "unroll-small": unroll_small,
    "jam": jam,
    "inline-call": inline_call,
    "if-convert": if_convert,
    "check-overlap": check_overlap,
    "check-addresses": check_addresses,
    "index-pointers": index_pointers,
    "widen-accesses": widen_accesses,
    "keep-accumulators": keep_accumulators,
    "divide-by-multiplying": divide_by_multiplying,
    "multiply-by-shifting": multiply_by_shifting,
    "balance": balance,
    "mask-selects": mask_selects,
    "globals-to-registers": globals_to_registers,
    "expand-copies": expand_copies,
}


def run_actions(module: Module, actions: Iterable[str]) -> None:
    for are_own, group in groupby(single_passes(actions), is_own):
        if not are_own:
            module.run(pipeline(group))
            continue
        for name, arguments in map(parse_own, group):
            _TRANSFORMS[name](module, *arguments)
