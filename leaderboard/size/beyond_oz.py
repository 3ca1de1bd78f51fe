"""Double DQN on what may follow -Oz, with the policy that `hls-gym shrink` starts from."""

from hls_gym.leaderboard import submit
from hls_gym.shrink.shrinker import find_policy

if __name__ == "__main__":
    policy = find_policy()
    submit(policy.greedy(), environment=policy.environment, **policy.env_settings)
