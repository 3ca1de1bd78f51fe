"""Runs the flat IR, to count how often each block executes and to learn what the program prints."""
