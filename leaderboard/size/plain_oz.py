"""Baseline: -Oz and nothing else."""

from hls_gym.leaderboard import submit

if __name__ == "__main__":
    submit(lambda env: env.step("Oz"), environment="llvm-size-speed-v0", passes=["Oz"])
