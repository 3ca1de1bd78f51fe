"""LLVM through its C API: modules, passes, and the IR as flat arrays. It knows no target."""
