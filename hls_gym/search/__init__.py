"""Searches for pass orders."""

from hls_gym.search.tuner import TuneResult, tune
from hls_gym.search.tuning import Progress

__all__ = ["Progress", "TuneResult", "tune"]
