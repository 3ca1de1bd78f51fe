"""Strategy 4: the agent picks 25 passes, and -O3 follows them."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(episode_length=25, append_baseline=True))
