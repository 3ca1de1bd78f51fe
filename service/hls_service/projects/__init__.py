"""Reads the project files of Vitis HLS and Vivado HLS, and runs nothing in them."""
