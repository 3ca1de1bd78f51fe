"""Baseline: -O2 and nothing else."""

from hls_gym.leaderboard import submit

if __name__ == "__main__":
    submit(lambda env: env.multistep(env.default_order), environment="gcc-reorder-v0", episode_length=None)
