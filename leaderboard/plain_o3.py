"""Baseline: -O3 and nothing else."""

from hls_gym.envs.base import PassEnv
from hls_gym.leaderboard import submit


def policy(env: PassEnv) -> None:
    env.step(env.stop)


if __name__ == "__main__":
    submit(policy, stop_action=True, append_baseline=True)
