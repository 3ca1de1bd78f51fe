"""Runs ordinary C programs, which read their input and print, in the interpreter. They can touch nothing else."""
