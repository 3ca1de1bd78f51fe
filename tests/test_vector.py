"""Many environments at once: in this process, in threads, and in other libraries' subprocesses."""

from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

ACTIONS = np.random.default_rng(0).integers(45, size=(45, 2))


@pytest.fixture
def expected(make):
    """Also leaves a worker running here, which a forked child must not use."""
    return [final_reward(make(), column) for column in ACTIONS.T]


def final_reward(env, actions):
    env.reset()
    return env.multistep(actions)[1]


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_gymnasium_vectors(mode, expected):
    envs = gymnasium.make_vec("hls-legup-v0", 2, vectorization_mode=mode)
    envs.reset(options={"benchmark": "kernels-v0/crc32"})
    assert all(envs.step(row)[1].shape == (2,) for row in ACTIONS)
    envs.reset(options={"benchmark": "kernels-v0/fir"})
    _, rewards, terminated, *_ = [envs.step(row) for row in ACTIONS][-1]
    envs.close()
    assert rewards.tolist() == expected and terminated.all()


def test_threads(make):
    episodes = np.random.default_rng(1).integers(45, size=(8, 45))
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(final_reward, [make(benchmark="kernels-v0/rle") for _ in episodes], episodes))
    # Another clock period that gives the same schedule, so that nothing is remembered.
    assert together == [final_reward(make(benchmark="kernels-v0/rle", clock_ns=5.0001), row) for row in episodes]


def test_stable_baselines_trains_in_subprocesses(expected):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import SubprocVecEnv

    envs = SubprocVecEnv([lambda: gymnasium.make("hls_gym:hls-legup-v0")] * 2)
    try:
        envs.reset()
        assert [envs.step(row) for row in ACTIONS][-1][1].tolist() == expected
        model = PPO("MlpPolicy", envs, n_steps=90, batch_size=90, seed=0, device="cpu").learn(180)
        assert model.num_timesteps == 180
    finally:
        envs.close()
