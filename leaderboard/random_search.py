"""Baseline: the best of random lists of 45 passes."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(), agent="random")
