"""Writes new instructions with Python's operators: `(x >> 3) & 1` emits a shift and an `and`."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

from hls_service.llvm import capi
from hls_service.llvm.ir import Op, Predicate
from hls_service.llvm.module import Module, linked_list, users


class Builder:
    """Inserts before one instruction, and gives what it makes that instruction's source line."""

    def __init__(self, module: Module, before: int) -> None:
        self.module = module
        self.ref = module.context.builder
        self.before = before
        capi.PositionBuilderBefore(self.ref, before)

    @classmethod
    def at_start(cls, module: Module, function: int) -> Builder:
        return cls(module, capi.GetFirstInstruction(capi.GetFirstBasicBlock(function)))

    @classmethod
    def after_phis(cls, module: Module, block: int) -> Builder:
        body = linked_list(capi.GetFirstInstruction(block), capi.GetNextInstruction)
        return cls(module, next(it for it in body if not capi.IsAPHINode(it)))

    def integer_type(self, bits: int) -> int:
        return capi.IntTypeInContext(self.module.context.ref, bits)

    def integer(self, bits: int, number: int) -> Value:
        number &= (1 << bits) - 1
        words = (bits + 63) // 64
        data = number.to_bytes(8 * words, "little")
        return Value(self, capi.ConstIntOfArbitraryPrecision(self.integer_type(bits), words, data))

    def operands(self, instruction: int, count: int) -> list[Value]:
        return [Value(self, capi.GetOperand(instruction, position)) for position in range(count)]

    def call(self, name: str, result_type: int | None, arguments: Sequence[Value]) -> Value:
        """Call a function, declaring it if need be."""
        result_type = result_type or capi.VoidTypeInContext(self.module.context.ref)
        types = c_array([argument.type for argument in arguments])
        signature = capi.FunctionType(result_type, types, len(arguments), False)
        callee = self.module.function(name) or capi.AddFunction(self.module.ref, name.encode(), signature)
        refs = c_array([argument.ref for argument in arguments])
        return Value(self, capi.BuildCall2(self.ref, signature, callee, refs, len(arguments), b""))

    def variable(self, type_: int) -> Value:
        return Value(self, capi.BuildAlloca(self.ref, type_, b""))

    def phi(self, type_: int) -> Value:
        return Value(self, capi.BuildPhi(self.ref, type_, b""))

    def load(self, type_: int, address: Value, alignment: int = 0) -> Value:
        return self._aligned(capi.BuildLoad2(self.ref, type_, address.ref, b""), alignment)

    def store(self, value: Value, address: Value, alignment: int = 0) -> Value:
        return self._aligned(capi.BuildStore(self.ref, value.ref, address.ref), alignment)

    def _aligned(self, access: int, alignment: int) -> Value:
        if alignment:
            capi.SetAlignment(access, alignment)
        return Value(self, access)

    def replace(self, result: Value | tuple[Value, ...] | None) -> None:
        """Erase the instruction that we insert before. A tuple stands for the fields of a struct."""
        old = self.before
        if isinstance(result, tuple):
            result = self._replace_fields(result)
        if result is not None and capi.GetFirstUse(old):
            self._redirect(old, result)
        capi.InstructionEraseFromParent(old)

    def _redirect(self, old: int, new: Value) -> None:
        # LLVM's builder folds constants. If one could spread, the order of replacements would matter.
        ref = capi.BuildFreeze(self.ref, new.ref, b"") if capi.IsConstant(new.ref) else new.ref
        capi.ReplaceAllUsesWith(old, ref)

    def _replace_fields(self, fields: tuple[Value, ...]) -> Value | None:
        for user in users(self.before):
            if capi.IsAExtractValueInst(user):
                index = ctypes.c_uint32.from_address(capi.GetIndices(user)).value
                self._redirect(user, fields[index])
                capi.InstructionEraseFromParent(user)
        if not capi.GetFirstUse(self.before):
            return None
        whole = capi.GetPoison(capi.TypeOf(self.before))
        for index, field in enumerate(fields):
            whole = capi.BuildInsertValue(self.ref, whole, field.ref, index, b"")
        return Value(self, whole)


class Value:
    """An LLVM value. Shifts and comparisons by operator are unsigned."""

    def __init__(self, builder: Builder, ref: int) -> None:
        self.builder = builder
        self.ref = ref

    @property
    def type(self) -> int:
        return capi.TypeOf(self.ref)

    @property
    def bits(self) -> int:
        return capi.SizeOfTypeInBits(self.builder.module.layout, self.type)

    @property
    def constant(self) -> int | None:
        is_small_constant = capi.IsAConstantInt(self.ref) and self.bits <= 64
        return capi.ConstIntGetZExtValue(self.ref) % (1 << 64) if is_small_constant else None

    def like(self, other: Value | int) -> Value:
        """A number as a constant of this value's width."""
        return self.builder.integer(self.bits, other) if isinstance(other, int) else other

    def binary(self, op: Op, other: Value | int) -> Value:
        return Value(self.builder, capi.BuildBinOp(self.builder.ref, op, self.ref, self.like(other).ref, b""))

    def compare(self, predicate: Predicate, other: Value | int) -> Value:
        ref = capi.BuildICmp(self.builder.ref, predicate, self.ref, self.like(other).ref, b"")
        return Value(self.builder, ref)

    def compare_floats(self, orderings: int, other: Value) -> Value:
        return Value(self.builder, capi.BuildFCmp(self.builder.ref, orderings, self.ref, other.ref, b""))

    def select(self, if_true: Value, if_false: Value | int) -> Value:
        ref = capi.BuildSelect(self.builder.ref, self.ref, if_true.ref, if_true.like(if_false).ref, b"")
        return Value(self.builder, ref)

    def cast(self, op: Op, type_: int) -> Value:
        return Value(self.builder, capi.BuildCast(self.builder.ref, op, self.ref, type_, b""))

    def resize(self, bits: int, signed: bool = False) -> Value:
        op = Op.TRUNC if bits < self.bits else Op.SEXT if signed else Op.ZEXT
        return self.cast(op, self.builder.integer_type(bits))

    def elements(self) -> list[Value]:
        """Of a vector."""
        positions = (self.builder.integer(32, position).ref for position in range(capi.GetVectorSize(self.type)))
        return [Value(self.builder, capi.BuildExtractElement(self.builder.ref, self.ref, at, b"")) for at in positions]

    def plus_bytes(self, offset: Value | int) -> Value:
        """Of a pointer."""
        builder = self.builder
        index = c_array([(builder.integer(32, offset) if isinstance(offset, int) else offset).ref])
        return Value(builder, capi.BuildGEP2(builder.ref, builder.integer_type(8), self.ref, index, 1, b""))

    def address(self) -> Value:
        """Of a pointer, modulo 2**32. Ranges that are apart on that ring are apart."""
        return self.cast(Op.PTRTOINT, self.builder.integer_type(32))

    def add_input(self, value: Value, block: int) -> None:
        """Of a phi."""
        capi.AddIncoming(self.ref, c_array([value.ref]), c_array([block]), 1)

    def frozen(self) -> Value:
        """The same at each use, and never poison."""
        is_number = capi.IsAConstantInt(self.ref) or capi.IsAConstantFP(self.ref)
        return self if is_number else Value(self.builder, capi.BuildFreeze(self.builder.ref, self.ref, b""))

    def bit_pattern(self) -> Value:
        return self.cast(Op.BITCAST, self.builder.integer_type(self.bits))

    def __add__(self, other: Value | int) -> Value:
        return self.binary(Op.ADD, other)

    def __sub__(self, other: Value | int) -> Value:
        return self.binary(Op.SUB, other)

    def __mul__(self, other: Value | int) -> Value:
        return self.binary(Op.MUL, other)

    def __and__(self, other: Value | int) -> Value:
        return self.binary(Op.AND, other)

    def __or__(self, other: Value | int) -> Value:
        return self.binary(Op.OR, other)

    def __xor__(self, other: Value | int) -> Value:
        return self.binary(Op.XOR, other)

    def __lshift__(self, other: Value | int) -> Value:
        return self if other == 0 else self.binary(Op.SHL, other)

    def __rshift__(self, other: Value | int) -> Value:
        return self if other == 0 else self.binary(Op.LSHR, other)

    def __lt__(self, other: Value | int) -> Value:
        return self.compare(Predicate.ULT, other)

    def __gt__(self, other: Value | int) -> Value:
        return self.compare(Predicate.UGT, other)

    def __neg__(self) -> Value:
        return self.like(0) - self

    def __invert__(self) -> Value:
        return self ^ -1


def c_array(refs: Sequence[int]) -> ctypes.Array[ctypes.c_int64]:
    return (ctypes.c_int64 * len(refs))(*refs)
