"""The paper's genetic algorithm, until 50 generations bring nothing."""

from hls_gym.envs.gcc import GccEnv
from hls_gym.leaderboard import submit
from hls_gym.search.gcc_genetic import genetic_order


def policy(env: GccEnv) -> None:
    env.multistep(genetic_order(env, population=8))


if __name__ == "__main__":
    submit(policy, environment="gcc-reorder-v0", episode_length=None)
