"""Double DQN on the paper's 15 manual sub-sequences, with the shipped policy."""

from hls_gym.leaderboard import submit
from hls_gym.shrink.shrinker import find_policy

if __name__ == "__main__":
    policy = find_policy("manual")
    submit(policy.greedy(), environment=policy.environment, **policy.env_settings)
