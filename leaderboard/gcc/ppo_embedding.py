"""PPO as in the paper: it sees the counts and both embeddings, here after every ten passes."""

from hls_gym.leaderboard import submit
from hls_gym.learning import Strategy

if __name__ == "__main__":
    submit(Strategy("Embedding", passes_per_step=10), environment="gcc-reorder-v0", reward_space="SizeAndSpeed")
