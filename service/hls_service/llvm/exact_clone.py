"""A clone that passes cannot tell from its original.

LLVM keeps the uses of a value in the order in which they were made, many passes visit them in that
order, and cloning loses it. Setting an operand moves its use to the front of the list, so setting every
use again, last to first, restores the order.
"""

import numpy as np

from hls_service.jit import Array, entry, jit, table
from hls_service.llvm import capi
from hls_service.llvm.module import Module
from hls_service.llvm.pointer_map import MISSING, insert, lookup, pointer_map
from hls_service.llvm.walk import ValueKind

# A use of `value` in the original, and the operand of the clone that matches it. `ordinal` counts all operands.
_USE = table("value", "user", "position", "ordinal", "is_first", "later")
_UNLINKED = MISSING - 1


def exact_clone(module: Module) -> Module:
    clone = module.clone()
    _restore_order(_linked_uses(module, clone))
    return clone


def use_order(module: Module) -> bytes:
    """Equal for two modules with the same text if their uses are in the same order too."""
    uses = _linked_uses(module, module)
    chained = uses["later"] != MISSING
    return uses["ordinal"][chained].tobytes() + uses["ordinal"][uses["later"][chained]].tobytes()


def _linked_uses(module: Module, twin: Module) -> Array:
    room = 2 * module.size
    while (count := _link_uses(module.ref, twin.ref, uses := np.empty(room, _USE), pointer_map(room))) < 0:
        room *= 3
    module.size = max(module.size, count // 2 + 1)
    return uses[:count]


@entry
def _link_uses(original: int, clone: int, uses: Array, numbers: Array) -> int:
    count = _match_uses(original, clone, uses, numbers)
    for number in range(count):
        if uses[number].later == _UNLINKED:
            _link(uses[number].value, uses, numbers)
    return count


@entry
def _restore_order(uses: Array) -> None:
    for first in range(len(uses)):
        number = first if uses[first].is_first else MISSING
        while number != MISSING:
            twin = uses[number]
            capi.SetOperand(twin.user, twin.position, capi.GetOperand(twin.user, twin.position))
            number = twin.later


@jit
def _match_uses(original: int, clone: int, uses: Array, numbers: Array) -> int:
    """Walk the twins side by side. Returns the number of uses, or -1 if there is no room for them."""
    count = ordinal = 0
    function, twin_function = capi.GetFirstFunction(original), capi.GetFirstFunction(clone)
    while function:
        block, twin_block = capi.GetFirstBasicBlock(function), capi.GetFirstBasicBlock(twin_function)
        while block:
            user, twin = capi.GetFirstInstruction(block), capi.GetFirstInstruction(twin_block)
            while user:
                for position in range(capi.GetNumOperands(user)):
                    value = capi.GetOperand(user, position)
                    ordinal += 1
                    if _has_ordered_uses(value):
                        if count == len(uses):
                            return -1
                        use = uses[count]
                        use.value, use.user, use.position = value, twin, position
                        use.ordinal, use.is_first, use.later = ordinal, False, _UNLINKED
                        insert(numbers, capi.GetOperandUse(user, position), count)
                        count += 1
                user, twin = capi.GetNextInstruction(user), capi.GetNextInstruction(twin)
            block, twin_block = capi.GetNextBasicBlock(block), capi.GetNextBasicBlock(twin_block)
        function, twin_function = capi.GetNextFunction(function), capi.GetNextFunction(twin_function)
    return count


@jit
def _has_ordered_uses(value: int) -> bool:
    """Plain data is shared by all modules of a context, and no pass looks at its uses."""
    kind = capi.GetValueKind(value)
    if kind != ValueKind.INSTRUCTION and kind > ValueKind.EXPRESSION:
        return False
    return capi.GetNextUse(capi.GetFirstUse(value)) != 0


@jit
def _link(value: int, uses: Array, numbers: Array) -> None:
    """Chains a value's uses in the order in which they were made."""
    last = MISSING
    use = capi.GetFirstUse(value)
    while use:
        number = lookup(numbers, use)
        if number != MISSING:
            uses[number].later, last = last, number
        use = capi.GetNextUse(use)
    uses[last].is_first = True
