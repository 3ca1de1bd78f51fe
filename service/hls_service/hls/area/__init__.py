"""Estimates what Yosys would make of a circuit, without writing its Verilog (docs/timing-model.md)."""
