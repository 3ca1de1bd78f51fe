"""Our two passes over variables: tables of narrower elements, and direct access to those of other objects."""

import ctypes
from collections.abc import Container

from hls_service.llvm import capi
from hls_service.llvm.builder import c_array
from hls_service.llvm.ir import Op, TypeKind
from hls_service.llvm.module import Linkage, Module, name_of, rename, users
from hls_service.llvm.transforms.editing import operands_of

_HIDDEN = 1  # of `LLVMVisibility`


def address_directly(module: Module, neighbours: Container[str]) -> None:
    """An executable needs no look-up in the GOT for a variable that one of its own objects defines."""
    if not module.has_flag("PIE Level"):
        return
    for ref in module.variables():
        linkage = capi.GetLinkage(ref)
        is_near = linkage == Linkage.COMMON or (linkage == Linkage.EXTERNAL and name_of(ref) in neighbours)
        if is_near and not capi.IsThreadLocal(ref):
            visibility = capi.GetVisibility(ref)
            capi.SetVisibility(ref, _HIDDEN)  # the C API's only way to say `dso_local`, which then stays
            capi.SetVisibility(ref, visibility)


def narrow_tables(module: Module) -> None:
    """A local, constant array that is only ever read by element gets the narrowest type that holds its values."""
    tables = [ref for ref in module.variables() if _is_table(ref) and _is_only_read(ref, _element_of(ref))]
    if any([_narrow(module, ref) for ref in tables]):  # noqa: C419
        module.run("function(dce,instsimplify),globaldce")


def _innermost(type_: int) -> int:
    return _innermost(capi.GetElementType(type_)) if capi.GetTypeKind(type_) == TypeKind.ARRAY else type_


def _element_of(table: int) -> int:
    return _innermost(capi.GlobalGetValueType(table))


def _width_of(type_: int) -> int:
    return capi.GetIntTypeWidth(type_) if capi.GetTypeKind(type_) == TypeKind.INTEGER else 0


def _is_table(ref: int) -> bool:
    is_local = capi.GetLinkage(ref) in (Linkage.INTERNAL, Linkage.PRIVATE)
    has_section = capi.GetSection(ref) and ctypes.string_at(capi.GetSection(ref))
    is_plain = is_local and capi.IsGlobalConstant(ref) and not (has_section or capi.IsThreadLocal(ref))
    return bool(is_plain) and _width_of(_element_of(ref)) in (16, 32, 64)


def _is_only_read(pointer: int, element: int) -> bool:
    for user in users(pointer):
        if capi.IsALoadInst(user):
            if capi.TypeOf(user) != element or capi.GetVolatile(user) or capi.GetOrdering(user):
                return False
        elif not (_steps_by(user, element) and _is_only_read(user, element)):
            return False
    return True


def _steps_by(ref: int, element: int) -> bool:
    """Whether it is an address, a whole number of elements from its operand."""
    is_address = capi.IsAGetElementPtrInst(ref) or (capi.IsAConstantExpr(ref) and capi.GetConstOpcode(ref) == Op.GEP)
    if not is_address:
        return False
    unit, offset = capi.GetGEPSourceElementType(ref), capi.GetOperand(ref, 1)
    if _width_of(unit) == 8 and capi.IsAConstantInt(offset):
        return capi.ConstIntGetSExtValue(offset) % (_width_of(element) // 8) == 0
    return _innermost(unit) == element


def elements_of(constant: int) -> list[int]:
    return [capi.GetAggregateElement(constant, at) for at in range(capi.GetArrayLength2(capi.TypeOf(constant)))]


def _leaves(constant: int) -> list[int]:
    if capi.GetTypeKind(capi.TypeOf(constant)) != TypeKind.ARRAY:
        return [constant]
    return [leaf for part in elements_of(constant) for leaf in _leaves(part)]


def _narrow(module: Module, table: int) -> bool:
    leaves, wide = set(_leaves(capi.GetInitializer(table))), _width_of(_element_of(table))
    if not leaves or not all(map(capi.IsAConstantInt, leaves)):
        return False
    values = list(map(capi.ConstIntGetSExtValue, leaves))
    for bits in (bits for bits in (8, 16, 32) if bits < wide):
        for extension, low in ((Op.ZEXT, 0), (Op.SEXT, -1 << bits - 1)):
            if low <= min(values) and max(values) < low + (1 << bits):
                _Narrowing(module, wide, bits, extension).replace(table)
                return True
    return False


class _Narrowing:
    def __init__(self, module: Module, wide: int, bits: int, extension: Op) -> None:
        self._module, self._builder, self._extension = module, module.context.builder, extension
        self._element, self._ratio, self._bytes = (
            capi.IntTypeInContext(module.context.ref, bits),
            wide // bits,
            bits // 8,
        )

    def replace(self, table: int) -> None:
        narrow, name = self._module.add_variable(self._constant(capi.GetInitializer(table))), name_of(table)
        capi.SetGlobalConstant(narrow, True)
        capi.SetLinkage(narrow, capi.GetLinkage(table))
        capi.SetAlignment(narrow, self._bytes)
        rename(table, "")
        rename(narrow, name)
        self._follow(table, narrow)

    def _type(self, type_: int) -> int:
        if capi.GetTypeKind(type_) != TypeKind.ARRAY:
            return self._element
        return capi.ArrayType2(self._type(capi.GetElementType(type_)), capi.GetArrayLength2(type_))

    def _constant(self, constant: int) -> int:
        type_ = capi.TypeOf(constant)
        if capi.GetTypeKind(type_) != TypeKind.ARRAY:
            return capi.ConstInt(self._element, capi.ConstIntGetSExtValue(constant) % (1 << 8 * self._bytes), False)
        parts = list(map(self._constant, elements_of(constant)))
        return capi.ConstArray2(self._type(capi.GetElementType(type_)), c_array(parts), len(parts))

    def _follow(self, old: int, new: int) -> None:
        """Whatever reads through the old pointer reads through the new one."""
        for user in users(old):
            if not capi.IsAConstantExpr(user):  # the builder folds those, and so needs no place
                capi.PositionBuilderBefore(self._builder, user)
            if capi.IsALoadInst(user):
                load = capi.BuildLoad2(self._builder, self._element, new, b"")
                value = capi.BuildCast(self._builder, self._extension, load, capi.TypeOf(user), b"")
                capi.ReplaceAllUsesWith(user, value)
                continue
            unit, indices = capi.GetGEPSourceElementType(user), operands_of(user)[1:]
            if _width_of(unit) == 8:
                offset = capi.ConstIntGetSExtValue(indices[0]) // self._ratio
                indices = [capi.ConstInt(capi.TypeOf(indices[0]), offset, True)]
            else:
                unit = self._type(unit)
            self._follow(user, capi.BuildGEP2(self._builder, unit, new, c_array(indices), len(indices), b""))
