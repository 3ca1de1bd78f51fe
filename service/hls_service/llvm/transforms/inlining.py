"""Inlines chosen calls. The C API cannot inline one, so they are marked for the pass that inlines what it must."""

from hls_service.llvm import capi
from hls_service.llvm.module import FUNCTION_INDEX, Module, attribute_kind, has_attribute, name_of, users
from hls_service.llvm.own_actions import EVERYWHERE, as_place
from hls_service.llvm.source import line_of


def inline_call(module: Module, symbol: str, place: str) -> None:
    """The calls of a function on a line. A function that is `noinline` stays."""
    callees = list(module.functions()) if symbol == EVERYWHERE else [module.function(symbol)]
    for callee in filter(None, callees):
        if not (capi.IsDeclaration(callee) or has_attribute(callee, "noinline") or name_of(callee).startswith("llvm.")):
            for call in users(callee):
                if capi.IsACallInst(call) and place in (EVERYWHERE, as_place(line_of(call) or "")):
                    force_inlining(module, call)
    module.run("always-inline,globaldce")


def force_inlining(module: Module, call: int) -> None:
    attribute = capi.CreateEnumAttribute(module.context.ref, attribute_kind("alwaysinline"), 0)
    capi.AddCallSiteAttribute(call, FUNCTION_INDEX, attribute)
