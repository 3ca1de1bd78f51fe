"""PPO sees the histogram of its passes, and is paid once."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(), environment="gcc-reorder-v0")
