"""Strategy 1: the agent is paid after every pass."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(reward_every=1))
