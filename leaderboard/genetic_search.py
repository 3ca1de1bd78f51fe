"""Baseline: mutate and cross the best lists so far."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(), agent="genetic")
