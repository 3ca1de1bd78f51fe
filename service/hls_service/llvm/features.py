"""Counts over the flat IR: AutoPhase's 56 features, and CompilerGym's 70 instruction counts."""

import numpy as np

from hls_service.jit import Array, Row, entry, int64, jit, table
from hls_service.llvm.ir import IR, NOTHING, Kind, Op, operand, ways_out
from hls_service.llvm.names import AUTOPHASE_FEATURES, OPCODES

_FEATURES = table(*AUTOPHASE_FEATURES)
_NUMBERS = np.array(list(OPCODES.values()))
# The features that count one opcode, and those opcodes.
_PER_OPCODE = np.array(
    [
        (AUTOPHASE_FEATURES.index(f"Num{name}Inst"), op)
        for name, op in OPCODES.items()
        if f"Num{name}Inst" in AUTOPHASE_FEATURES
    ]
)


def instruction_counts(ir: IR) -> Array:
    counts = np.zeros(3 + len(OPCODES), np.int64)
    _count_instructions(ir, counts, np.zeros(Op.ARGUMENT, np.int64))
    return counts


def autophase(ir: IR) -> Array:
    features = np.zeros(len(AUTOPHASE_FEATURES), np.int64)
    _count_features(ir, features, features.view(_FEATURES), np.zeros(Op.ARGUMENT + len(ir.blocks), np.int64))
    return features


@jit
def _totals(ir: IR, per_opcode: Array) -> tuple[int, int, int]:
    """Count each opcode. Returns the numbers of instructions, blocks and functions, declared ones too."""
    instructions = 0
    for block in ir.blocks:
        instructions += block.end - block.first
        for index in range(block.first, block.end):
            per_opcode[ir.values[index].op] += 1
    return instructions, len(ir.blocks), len(ir.functions)


@entry
def _count_instructions(ir: IR, counts: Array, per_opcode: Array) -> None:
    counts[0], counts[1], counts[2] = _totals(ir, per_opcode)
    for position, op in enumerate(_NUMBERS):
        counts[3 + position] = per_opcode[op]


@entry
def _count_features(ir: IR, by_position: Array, by_name: Array, scratch: Array) -> None:
    f, per_opcode, predecessors = by_name[0], scratch[: Op.ARGUMENT.value], scratch[Op.ARGUMENT.value :]
    f.TotalInsts, f.TotalBlocks, f.TotalFuncs = _totals(ir, per_opcode)
    for row in range(len(_PER_OPCODE)):
        by_position[_PER_OPCODE[row, 0]] = per_opcode[_PER_OPCODE[row, 1]]
    f.BranchCount = f.NumBrInst
    f.TotalMemInst = f.NumAllocaInst + f.NumLoadInst + f.NumStoreInst + f.NumGetElementPtrInst + f.NumCallInst
    for block in ir.blocks:
        terminator = ir.values[block.end - 1]
        for position in range(ways_out(terminator)):
            predecessors[ir.operands[terminator.first + position].extra] += 1
    for number, block in enumerate(ir.blocks):
        _count_edges(ir, f, ir.values[block.end - 1], predecessors[number], predecessors)
        _count_contents(ir, f, block)


@jit
def _count_edges(ir: IR, f: Row, terminator: Row, entries: int, predecessors: Array) -> None:
    exits = ways_out(terminator)
    f.onePred += entries == 1
    f.twoPred += entries == 2
    f.morePreds += entries > 2
    f.oneSuccessor += exits == 1
    f.twoSuccessor += exits == 2
    f.onePredOneSuc += entries == 1 and exits == 1
    f.onePredTwoSuc += entries == 1 and exits == 2
    f.twoPredOneSuc += entries == 2 and exits == 1
    f.twoEach += entries == 2 and exits == 2
    f.NumEdges += exits
    f.UncondBranches += terminator.op == Op.BR and exits == 1
    for position in range(exits):
        f.CriticalCount += exits > 1 and predecessors[ir.operands[terminator.first + position].extra] > 1


@jit
def _count_contents(ir: IR, f: Row, block: Row) -> None:
    phis = phi_arguments = 0
    for index in range(block.first, block.end):
        value = ir.values[index]
        op = value.op
        if op == Op.PHI:
            phis, phi_arguments = phis + 1, phi_arguments + value.count
        f.returnInt += op == Op.CALL and value.kind == Kind.INTEGER
        is_cast = Op.TRUNC <= op <= Op.BITCAST or op == Op.ADDRSPACECAST
        f.testUnary += is_cast or op == Op.ALLOCA or op == Op.LOAD or op == Op.EXTRACTVALUE or op == Op.FNEG
        has_constant = False
        for position in range(value.count):
            used = operand(ir.operands, value, position)
            constant = ir.values[used]
            has_constant |= used != NOTHING and constant.block < 0 and constant.op != Op.ARGUMENT
            if constant.kind == Kind.INTEGER and (constant.op == Op.SCALAR or constant.op == Op.WORDS):
                _count_integer(ir.words, f, constant)
        f.binaryConstArg += has_constant and Op.ADD <= op <= Op.XOR
    size = block.end - block.first
    f.BlockLow += size < 15
    f.BlockMid += 15 <= size <= 500
    f.BBNoPhi += phis == 0
    f.BeginPhi += phis > 0
    f.BB03Phi += 0 < phis <= 3
    f.BBHiPhi += phis > 3
    f.BBNumArgsLo += 1 <= phi_arguments <= 5
    f.BBNumArgsHi += phi_arguments > 5
    f.ArgsPhi += phi_arguments


@jit
def _count_integer(words: Array, f: Row, constant: Row) -> None:
    low, high = constant.detail, 0
    if constant.op == Op.WORDS:
        low = int64(words[constant.detail])
        for word in range(1, (constant.bits + 63) // 64):
            high |= int64(words[constant.detail + word])
    f.const32Bit += constant.bits == 32
    f.const64Bit += constant.bits == 64
    f.numConstZeroes += low == 0 and high == 0
    f.numConstOnes += low == 1 and high == 0
