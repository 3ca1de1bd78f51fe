"""Writes a scheduled circuit as Verilog, and runs the tools that read it."""
