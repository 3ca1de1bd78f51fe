"""Finds the errors in a C program, and small fixes, by comparing it with stored solutions (docs/repair.md)."""
