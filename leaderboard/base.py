"""The base strategy: PPO sees the histogram of its 45 passes, and is paid once."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy())
