"""Searches for pass orders."""

from hls_gym.search.tuner import Progress, TuneResult, tune

__all__ = ["Progress", "TuneResult", "tune"]
