"""Baseline: lists drawn at random."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(), agent="random", environment="gcc-reorder-v0")
