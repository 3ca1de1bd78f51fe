"""Strategy 2: the agent picks two passes at a time."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(passes_per_step=2))
