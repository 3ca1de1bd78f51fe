"""Strategy 3: an episode has 25 passes."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy(episode_length=25))
