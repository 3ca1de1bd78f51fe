"""The functions of LLVM's C API that we use, callable from Python and from compiled code alike.

`capi.GetOperand` is `LLVMGetOperand`. Every pointer is a plain integer, and null is 0. Importing this
module loads libLLVM, so only a worker does.
"""

import ctypes
from typing import TYPE_CHECKING, Any

import llvmlite.binding
from numba import types
from numba.extending import typeof_impl

from hls_service.errors import ToolError
from hls_service.llvm.toolchain import HOW_TO_INSTALL, find_toolchain

TOOLCHAIN = find_toolchain()
try:
    LIBRARY = ctypes.CDLL(str(TOOLCHAIN.library))
except OSError as error:
    raise ToolError(f"cannot load libLLVM: {error}. {HOW_TO_INSTALL}") from None

# A signature is "arguments:result". p: pointer or 64-bit integer, i: 32-bit integer, s: bytes or an
# out-parameter that Python passes, v: void.
_SIGNATURES = {
    ":p": "ContextCreate CreatePassBuilderOptions",
    "p:v": """ContextDispose DisposeModule DisposeMessage DisposeErrorMessage DisposeMemoryBuffer
        DisposeBuilder InstructionEraseFromParent DisposeTargetData InstructionRemoveFromParent
        DeleteFunction DeleteGlobal DeleteBasicBlock""",
    "p:p": """CloneModule PrintModuleToString WriteBitcodeToMemoryBuffer GetBufferStart GetBufferSize
        GetErrorMessage GetDiagInfoDescription GetTarget GetDataLayoutStr GetModuleDataLayout
        CreateTargetDataLayout CreateBuilderInContext
        GetFirstFunction GetNextFunction GetFirstGlobal GetNextGlobal GetFirstGlobalAlias GetNextGlobalAlias
        GetFirstParam GetNextParam GetFirstBasicBlock GetNextBasicBlock GetFirstInstruction
        GetNextInstruction GetFirstUse GetNextUse GetUser GetParamParent GetInitializer
        TypeOf GlobalGetValueType GetAllocatedType GetGEPSourceElementType GetElementType
        GetEnumAttributeValue GetTypeAttributeValue ConstIntGetZExtValue ConstNull GetPoison GetIndices
        IsAExtractValueInst IsAConstantInt IsAConstantFP IsAMemIntrinsic VoidTypeInContext
        ValueAsMetadata DILocationGetScope DIScopeGetFile GetSubprogram GetInstructionParent GetBasicBlockParent
        GetBasicBlockTerminator GetCalledValue GetArrayLength2 ConstIntGetSExtValue GetSection IsAConstantExpr
        InstructionClone
        IsAPHINode IsAFunction IsACallInst IsALoadInst IsAAllocaInst IsAGetElementPtrInst IsAGlobalVariable""",
    "p:i": """GetValueKind GetInstructionOpcode GetConstOpcode GetNumOperands GetNumSuccessors GetNumIndices
        GetICmpPredicate GetFCmpPredicate GetTypeKind TypeIsSized GetVectorSize IsDeclaration
        IsGlobalConstant IsConstant GetIntrinsicID CountStructElementTypes
        HasPersonalityFn GetVolatile GetOrdering GetFunctionCallConv IsThreadLocal GetAlignment
        GetNSW GetNUW GetIsDisjoint GetDiagInfoSeverity ByteOrder PointerSize
        GetDebugLocLine GetMDNodeNumOperands GetMetadataKind DILocationGetLine GetLinkage GetIntTypeWidth
        GetVisibility""",
    "pi:p": """GetOperand GetOperandUse GetSuccessor GetIncomingBlock StructGetTypeAtIndex GetParam
        IntTypeInContext GetMetadata GetSwitchCaseValue PointerTypeInContext GetAggregateElement""",
    "pi:v": """SetLinkage ContextSetDiscardValueNames SetAlignment SetGlobalConstant SetUnnamedAddress
        SetInstructionCallConv SetVisibility SetTargetMachineAsmVerbosity""",
    "pi:i": "GetAttributeCountAtIndex",
    "pis:v": "GetAttributesAtIndex",
    "pssi:v": "AddIncoming",
    "pppp:p": "BuildCondBr",
    "pp:p": """SizeOfTypeInBits ABISizeOfType ConstBitCast GetRawDataValues MetadataAsValue BuildRet BuildBr
        ArrayType2""",
    "pp:i": "LinkModules2 ABIAlignmentOfType",
    "pp:v": """ReplaceAllUsesWith PositionBuilderBefore SetComdat SetInitializer SetModuleDataLayout SetPersonalityFn
        MetadataReplaceAllUsesWith InsertIntoBuilder PositionBuilderAtEnd SetCurrentDebugLocation2""",
    "pii:p": "GetEnumAttributeAtIndex GetCallSiteEnumAttribute",
    "pii:v": "RemoveEnumAttributeAtIndex RemoveCallSiteEnumAttribute",
    "pip:p": "CreateEnumAttribute",
    "pip:v": "SetOperand AddAttributeAtIndex AddCallSiteAttribute SetMetadata",
    "ppp:p": "BuildStore",
    "ppi:p": "OffsetOfElement ConstInt",
    "ps:p": """GetNamedFunction GetNamedGlobal GetValueName2 GetDebugLocFilename DIFileGetFilename GetMDString""",
    "ps:v": "SetTarget SetDataLayout GetMDNodeOperands",
    "sp:i": "GetEnumAttributeKindForName",
    "pis:i": "VerifyModule",
    "psi:i": "GetMDKindIDInContext",
    "pis:p": "ConstIntOfArbitraryPrecision",
    "psp:p": "AddFunction MDNodeInContext2 MDStringInContext2 TemporaryMDNode ConstArray2 GetModuleFlag",
    "psp:v": "SetValueName2 ContextSetDiagnosticHandler SetModuleInlineAsm2",
    "pps:p": "BuildAlloca BuildPhi BuildFreeze AddGlobal AppendBasicBlockInContext InsertBasicBlockInContext",
    "iss:v": "ParseCommandLineOptions",
    "sps:p": "CreateMemoryBufferWithMemoryRangeCopy",
    "sss:i": "GetTargetFromTriple",
    "psii:p": "FunctionType ConstStructInContext",
    "ppis:p": "BuildExtractValue",
    "ppps:p": "BuildLoad2 BuildExtractElement",
    "psisi:p": "CreateStringAttribute",
    "pspp:p": "RunPasses",
    "ppss:i": "ParseIRInContext",
    "pisi:p": "GetStringAttributeAtIndex",
    "ppiss:i": "TargetMachineEmitToMemoryBuffer",
    "pipps:p": "BuildBinOp BuildCast BuildICmp BuildFCmp",
    "pppis:p": "BuildInsertValue BuildStructGEP2",
    "pppps:p": "BuildSelect",
    "pppsis:p": "BuildCall2 BuildGEP2",
    "psssiii:p": "CreateTargetMachine",
}

# What stands in for a function that older versions lack. Before LLVM 22 case values are operands, and
# the walk reads them as such.
_OLDER_NAMES = {"GetRawDataValues": "GetAsString", "GetSwitchCaseValue": "GetOperand"}

_CTYPES = {"p": ctypes.c_int64, "i": ctypes.c_int32, "s": ctypes.c_void_p, "v": None}
_NUMBA_TYPES = {"p": types.int64, "i": types.int32, "s": types.int64, "v": types.void}


def _bind(name: str, letters: str) -> Any:
    arguments, result = letters.split(":")
    function = _Function(("LLVM" + (name if hasattr(LIBRARY, "LLVM" + name) else _OLDER_NAMES[name]), LIBRARY))
    function.argtypes = [_CTYPES[letter] for letter in arguments]
    function.restype = _CTYPES[result]
    # Compiled code calls a symbol, not an address, so numba can cache it and one cache serves every
    # LLVM. The prefix keeps the symbol apart from numba's own LLVM.
    symbol = f"hls_gym_{name}"
    llvmlite.binding.add_symbol(symbol, ctypes.cast(function, ctypes.c_void_p).value)
    signature = _NUMBA_TYPES[result](*(_NUMBA_TYPES[letter] for letter in arguments))
    function.external = types.ExternalFunction(symbol, signature)
    return function


class _Function(ctypes._CFuncPtr):  # type: ignore[misc, name-defined]
    """A C function of our own class, so that numba does not take it for one that it cannot cache."""

    _flags_ = ctypes._FUNCFLAG_CDECL  # type: ignore[attr-defined]


@typeof_impl.register(_Function)  # type: ignore[untyped-decorator]
def _numba_type(function: _Function, _context: object) -> Any:
    return function.external


for _letters, _names in _SIGNATURES.items():
    globals().update({name: _bind(name, _letters) for name in _names.split()})

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
