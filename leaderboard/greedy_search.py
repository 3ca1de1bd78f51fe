"""Baseline: add the pass that helps most, again and again."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(), agent="greedy")
