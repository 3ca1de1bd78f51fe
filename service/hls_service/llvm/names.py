"""The names of features and embedding entities, in order. Clients import this, so it imports nothing."""

# LLVM 10's instructions in LLVM's order, each with its number in the C API.
OPCODES = {
    **{"Ret": 1, "Br": 2, "Switch": 3, "IndirectBr": 4, "Invoke": 5, "Resume": 58, "Unreachable": 7},
    **{"CleanupRet": 61, "CatchRet": 62, "CatchSwitch": 65, "CallBr": 67, "FNeg": 66},
    **{"Add": 8, "FAdd": 9, "Sub": 10, "FSub": 11, "Mul": 12, "FMul": 13, "UDiv": 14, "SDiv": 15, "FDiv": 16},
    **{"URem": 17, "SRem": 18, "FRem": 19, "Shl": 20, "LShr": 21, "AShr": 22, "And": 23, "Or": 24, "Xor": 25},
    **{"Alloca": 26, "Load": 27, "Store": 28, "GetElementPtr": 29, "Fence": 55, "AtomicCmpXchg": 56, "AtomicRMW": 57},
    **{"Trunc": 30, "ZExt": 31, "SExt": 32, "FPToUI": 33, "FPToSI": 34, "UIToFP": 35, "SIToFP": 36, "FPTrunc": 37},
    **{"FPExt": 38, "PtrToInt": 39, "IntToPtr": 40, "BitCast": 41, "AddrSpaceCast": 60, "CleanupPad": 64},
    **{"CatchPad": 63, "ICmp": 42, "FCmp": 43, "PHI": 44, "Call": 45, "Select": 46, "UserOp1": 47, "UserOp2": 48},
    **{"VAArg": 49, "ExtractElement": 50, "InsertElement": 51, "ShuffleVector": 52, "ExtractValue": 53},
    **{"InsertValue": 54, "LandingPad": 59, "Freeze": 68},
}

# CompilerGym's names and order, for both.
INSTCOUNT_FEATURES = tuple(f"{name}Count" for name in ("TotalInsts", "TotalBlocks", "TotalFuncs", *OPCODES))
AUTOPHASE_FEATURES = (
    *("BBNumArgsHi", "BBNumArgsLo", "onePred", "onePredOneSuc", "onePredTwoSuc", "oneSuccessor", "twoPred"),
    *("twoPredOneSuc", "twoEach", "twoSuccessor", "morePreds", "BB03Phi", "BBHiPhi", "BBNoPhi", "BeginPhi"),
    *("BranchCount", "returnInt", "CriticalCount", "NumEdges", "const32Bit", "const64Bit", "numConstZeroes"),
    *("numConstOnes", "UncondBranches", "binaryConstArg", "NumAShrInst", "NumAddInst", "NumAllocaInst"),
    *("NumAndInst", "BlockMid", "BlockLow", "NumBitCastInst", "NumBrInst", "NumCallInst", "NumGetElementPtrInst"),
    *("NumICmpInst", "NumLShrInst", "NumLoadInst", "NumMulInst", "NumOrInst", "NumPHIInst", "NumRetInst"),
    *("NumSExtInst", "NumSelectInst", "NumShlInst", "NumStoreInst", "NumSubInst", "NumTruncInst", "NumXorInst"),
    *("NumZExtInst", "TotalBlocks", "TotalInsts", "TotalMemInst", "TotalFuncs", "ArgsPhi", "testUnary"),
)

TYPES = ("void", "integer", "float", "pointer", "aggregate", "vector", "other")  # in the order of `ir.Kind`
ARGUMENTS = ("variable", "constant", "pointer", "function", "label")

# What IR2Vec has a vector for, and the relations between them that TransE learns from.
ENTITIES = (*OPCODES, *(f"{name} type" for name in TYPES), *(f"{name} argument" for name in ARGUMENTS))
RELATIONS = ("has type", "is followed by", *(f"has argument {position}" for position in range(8)))
