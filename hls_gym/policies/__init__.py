"""Trained policies: playing them, and their files. They need NumPy alone."""
