"""Machine operations that numba lacks: raw memory, bit patterns of floats, and C's snprintf."""

# mypy: allow-untyped-defs, allow-untyped-decorators
# These functions run inside numba's compiler, on its own type objects.

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_BYTE_POINTER = ir.IntType(8).as_pointer()


@intrinsic
def peek(_typing, address, number_type):
    """`peek(address, np.uint16)` reads that type at any alignment."""

    def generate(context, builder, signature, arguments):
        pointer = builder.inttoptr(arguments[0], context.get_value_type(signature.return_type).as_pointer())
        return builder.load(pointer, align=1)

    return number_type.dtype(address, number_type), generate


@intrinsic
def poke(_typing, address, number):
    """Write a number, as wide as its type, at any alignment."""

    def generate(_context, builder, _signature, arguments):
        builder.store(arguments[1], builder.inttoptr(arguments[0], arguments[1].type.as_pointer()), align=1)

    return types.void(address, number), generate


@intrinsic
def copy_bytes(_typing, target, source, count):
    """C's memmove, between two addresses."""

    def generate(_context, builder, _signature, arguments):
        target, source = (builder.inttoptr(address, _BYTE_POINTER) for address in arguments[:2])
        cgutils.raw_memmove(builder, target, source, arguments[2], 1)

    return types.void(types.int64, types.int64, types.int64), generate


@intrinsic
def reinterpret(_typing, number, number_type):
    """The same bits, as another type of the same width."""

    def generate(context, builder, signature, arguments):
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return number_type.dtype(number, number_type), generate


@intrinsic
def keep_branch(_typing):
    """Does nothing, but stops LLVM from turning the branch around it into a conditional move."""

    def generate(_context, builder, _signature, _arguments):
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), generate


@intrinsic
def snprintf(_typing, buffer, size, form, width, precision, value):
    """C's snprintf for a format with one `*.*` conversion. `buffer` and `form` are addresses."""

    def generate(_context, builder, _signature, arguments):
        word = ir.IntType(64)
        prototype = ir.FunctionType(ir.IntType(32), [word, word, word], var_arg=True)
        return builder.call(cgutils.get_or_insert_function(builder.module, prototype, "snprintf"), arguments)

    return types.int32(types.int64, types.int64, types.int64, types.int32, types.int32, value), generate
