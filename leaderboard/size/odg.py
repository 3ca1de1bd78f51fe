"""Double DQN on the walks of the Oz Dependence Graph, with the shipped policy."""

from hls_gym.leaderboard import submit
from hls_gym.shrink.shrinker import find_policy

if __name__ == "__main__":
    policy = find_policy("odg")
    submit(policy.greedy(), environment=policy.environment, **policy.env_settings)
