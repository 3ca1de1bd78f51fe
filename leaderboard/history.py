"""Strategy 1: the agent sees its passes in order."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(observation_space="ActionHistory"))
