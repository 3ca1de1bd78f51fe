"""Strategy 1: the agent is paid after passes 23 and 45."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(rewards_per_episode=2))
