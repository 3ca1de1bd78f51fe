"""Transformations of our own, for cycles that no pass of LLVM's saves. Each is valid for every input."""
