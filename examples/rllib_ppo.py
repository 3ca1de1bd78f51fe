"""RLlib's own training loop on hls-legup-v0, for those who want an algorithm or a model that `hls-gym train` lacks.

python examples/rllib_ppo.py [ITERATIONS]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from hls_gym.envs.hls import HlsEnv
from hls_service.cache import SETTING, cache_root


def keep_ray_on_this_machine(home: str) -> None:
    """Left alone, Ray reports its use, listens on every interface, and asks the network which cloud it is on."""
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ[SETTING] = str(cache_root())
    os.environ.update(HOME=home, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")


def main(iterations: int, benchmark: str = "kernels-v0/fir") -> float:
    """Returns the episodes a second."""
    import ray
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.tune import register_env

    ray.init(address="local", include_dashboard=False, log_to_driver=False)
    register_env("hls", lambda settings: HlsEnv(**settings))
    algorithm = (
        PPOConfig()
        .environment("hls", env_config={"benchmark": benchmark, "strategy": "base", "reward_space": "CyclesLog"})
        .env_runners(num_env_runners=0, num_envs_per_env_runner=10)
        .training(train_batch_size_per_learner=450, minibatch_size=450, num_epochs=4, lr=0.003, gamma=1.0)
        .rl_module(model_config={"fcnet_hiddens": [64, 64]})
        .build_algo()
    )
    start = time.perf_counter()
    for iteration in range(iterations):
        sampled = algorithm.train()["env_runners"]
        print(f"iteration {iteration + 1}: mean return {sampled['episode_return_mean']:.3f}")
    rate = 10 * iterations / (time.perf_counter() - start)
    algorithm.stop()
    ray.shutdown()
    return rate


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        keep_ray_on_this_machine(folder)
        print(f"{main(int(sys.argv[1]) if sys.argv[1:] else 50, *sys.argv[2:]):.1f} episodes a second")
