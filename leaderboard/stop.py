"""Strategy 3: the agent decides when to stop."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(stop_action=True))
