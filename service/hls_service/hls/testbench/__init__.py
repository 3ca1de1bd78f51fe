"""Runs a testbench once, natively, and records its calls of the top function."""
