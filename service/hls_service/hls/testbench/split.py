"""Takes a project apart into the kernel, which becomes hardware, and the testbench that calls it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hls_service.errors import InputError
from hls_service.hls.directives import erase_markers, honour
from hls_service.hls.frontend import link_all, parse, set_attributes
from hls_service.hls.target import ENTRY
from hls_service.hls.testbench.job import Part
from hls_service.hls.testbench.simplify import remove_host_code
from hls_service.llvm import capi
from hls_service.llvm.module import Context, Linkage, Module, name_of, rename
from hls_service.llvm.source import is_named, readable, source_name
from hls_service.projects.project import Directive

_MAX_NAMES = 12
_OF_THE_LIBRARY = re.compile(r"_ZN?[VK]*(St|9__gnu|3hls)")
_ALLOCATORS = ("_Znw", "_Zna", "_Zdl", "_Zda")  # the C++ library calls the testbench's own, if it has them


class Halves(NamedTuple):
    kernel: Module
    testbench: Module  # which only declares the top function
    top: str  # its symbol
    shared: list[str]  # the variables that both use
    main: Part
    warnings: list[str]


@dataclass
class _File:
    part: Part
    module: Module
    functions: set[str]  # those that it defines
    variables: set[str]  # those that no other file may define
    statics: set[str]


def split(context: Context, parts: Sequence[Part], top: str, directives: Sequence[Directive]) -> Halves:
    files = [_read(context, part, number) for number, part in enumerate(parts)]
    symbol, home = _find_top(files, top)
    main = next((file for file in files if ENTRY in file.functions), None)
    if main is None:
        raise InputError(f"there is no testbench: no file has a main that calls {readable(symbol)}. Add that file.")
    of_testbench = [file for file in files if file is not home and (file.part.is_testbench or file is main)]
    for_synthesis = [
        file.module.clone() if file in of_testbench else _for_synthesis(context, file, number)
        for number, file in enumerate(files)
    ]
    for module in (home.module, for_synthesis[files.index(home)]):
        if not module.function(symbol):
            raise InputError(f"{readable(symbol)} is left out, or has other parameters, when __SYNTHESIS__ is defined.")
        module.set_linkage(module.function(symbol), Linkage.EXTERNAL)
    names = [file.part.simulated.name for file in files]
    kernel, testbench = link_all(for_synthesis, names), link_all([file.module for file in files], names)
    data = {name for file in of_testbench for name in file.variables}
    # In a file that holds both, a constant that the testbench reads may be its data.
    doubtful = home.variables | home.statics if home is main else set()
    _keep_kernel(kernel, symbol)
    _keep_testbench(testbench, symbol, data.intersection(map(name_of, kernel.variables())))
    shared = _share_variables(kernel, testbench, data | doubtful)
    for function in kernel.functions():
        set_attributes(kernel, function)
    warnings = honour(kernel, directives)
    return Halves(kernel, testbench, symbol, [name for name in shared if kernel.variable(name)], main.part, warnings)


def _read(context: Context, part: Part, number: int) -> _File:
    module = _with_unique_statics(parse(context, part.simulated), number)
    functions = {name_of(ref) for ref in module.functions() if not capi.IsDeclaration(ref)}
    linkages = {name_of(ref): capi.GetLinkage(ref) for ref in module.variables() if not capi.IsDeclaration(ref)}
    strong, static = (
        {name for name, it in linkages.items() if it == kind} for kind in (Linkage.EXTERNAL, Linkage.INTERNAL)
    )
    return _File(part, module, functions, strong, static)


def _for_synthesis(context: Context, file: _File, number: int) -> Module:
    if isinstance(unit := file.part.synthesised, InputError):
        raise unit
    return _with_unique_statics(parse(context, unit), number) if unit else file.module.clone()


def _with_unique_statics(module: Module, number: int) -> Module:
    """So that a static variable has one name in both halves."""
    for ref in module.variables():
        if capi.GetLinkage(ref) == Linkage.INTERNAL:
            rename(ref, f"{name_of(ref)}.file{number}")
    return module


def _find_top(files: list[_File], pattern: str) -> tuple[str, _File]:
    own = [(name, file) for file in files for name in sorted(file.functions) if not _OF_THE_LIBRARY.match(name)]
    own = [(name, file) for name, file in own if name != ENTRY and not name.startswith(("__cxx_", "_GLOBAL_", "__cl"))]
    matches = [(name, file) for name, file in own if is_named(name, pattern)]
    # A function of the design comes before one of the testbench, and a plain one before a member of that name.
    ranks = [(file.part.is_testbench, not is_named(name, f"::{pattern}")) for name, file in matches]
    best = dict(reversed([match for match, rank in zip(matches, ranks, strict=True) if rank == min(ranks)]))
    if len(best) == 1:
        return next(iter(best.items()))
    if best:
        choices = ", ".join(f"{name} ({readable(name)})" if name != readable(name) else name for name in sorted(best))
        raise InputError(f"several functions could be the top {pattern!r}. Name one of: {choices}.")
    names = list(dict.fromkeys(source_name(name) for name, file in own if _has_lines(file, name)))
    listed = ", ".join(names[:_MAX_NAMES]) + (", ..." if len(names) > _MAX_NAMES else ".")
    advice = f"The files have: {listed}" if names else "Add the file that defines it."
    raise InputError(f"there is no function {pattern!r} to be the top, or it is static and never called. {advice}")


def _has_lines(file: _File, name: str) -> bool:
    return bool(capi.GetSubprogram(file.module.function(name)))


def _keep_kernel(module: Module, top: str) -> None:
    """Constructors are the testbench's: what they set up is the state that the first call finds."""
    for ref in [ref for ref in module.variables() if name_of(ref).startswith("llvm.")]:
        capi.DeleteGlobal(ref)
    module.internalise({top})
    module.run("globaldce")
    remove_host_code(module)
    module.run("globaldce")


def _keep_testbench(module: Module, top: str, wanted: set[str]) -> None:
    definition = module.function(top)
    rename(definition, "")
    capi.ReplaceAllUsesWith(definition, capi.AddFunction(module.ref, top.encode(), capi.GlobalGetValueType(definition)))
    capi.DeleteFunction(definition)
    erase_markers(module)
    for ref in (*module.functions(), *module.variables()):
        is_strong = capi.GetLinkage(ref) in (Linkage.EXTERNAL, Linkage.COMMON) and not capi.IsDeclaration(ref)
        if is_strong and (name := name_of(ref)) not in (ENTRY, *wanted) and not name.startswith(_ALLOCATORS):
            module.set_linkage(ref, Linkage.INTERNAL)
    module.run("globaldce")


def _share_variables(kernel: Module, testbench: Module, data: set[str]) -> list[str]:
    """Hide the contents of every variable that the testbench can change or defines. Returns their names."""
    shared = []
    for ref in list(kernel.variables()):
        name, twin = name_of(ref), testbench.variable(name_of(ref))
        if twin and not capi.IsDeclaration(twin) and (name in data or not capi.IsGlobalConstant(ref)):
            size = capi.ABISizeOfType(testbench.layout, capi.GlobalGetValueType(twin))
            if size != capi.ABISizeOfType(kernel.layout, capi.GlobalGetValueType(ref)):
                raise InputError(f"{readable(name)} has another size when __SYNTHESIS__ is defined. Give it one size.")
            # Weak, so that the optimised IR links with the testbench's own definition.
            kernel.set_linkage(ref, Linkage.WEAK)
            capi.SetInitializer(ref, capi.ConstNull(capi.GlobalGetValueType(ref)))
            capi.SetGlobalConstant(ref, False)
            capi.SetUnnamedAddress(ref, 0)
            shared.append(name)
    return shared
