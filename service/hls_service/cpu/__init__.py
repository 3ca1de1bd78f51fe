"""The size and the speed of ordinary C and C++ on a processor, through LLVM's own code generator."""
