"""A trained policy: a few arrays that NumPy applies, in training too, and their file."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hls_gym.benchmarks import BenchmarkLike
from hls_gym.benchmarks.options import PathLike
from hls_gym.envs import make_env
from hls_gym.envs.base import PassEnv
from hls_gym.policies import archive
from hls_gym.policies.episodes import Steps, play
from hls_gym.policies.inputs import Array, Inputs
from hls_service.errors import InputError
from hls_service.service import SHARED, Service

FORMAT_VERSION = 1
FILE_NAME = "policy.npz"
_FORBIDDEN = -1e20  # and not infinite, which would make the entropy NaN
Layers = tuple[tuple[Array, Array], ...]  # weights and biases, with tanh between the layers


@dataclass(frozen=True)
class Network:
    """Scores the actions, and draws one: by the softmax of the scores, or else the best but for a share `epsilon`."""

    layers: Layers
    epsilon: float | None = None

    def scores(self, inputs: Array) -> Array:
        for weights, biases in self.layers[:-1]:
            inputs = np.tanh(weights @ inputs + biases)
        weights, biases = self.layers[-1]
        return weights @ inputs + biases

    def act(self, env: PassEnv, observation: object, rng: np.random.Generator) -> tuple[bool, Steps]:
        inputs, width = Inputs(env), env.passes_per_step
        rows, actions, rewards = inputs.blank(), [], []
        masks = np.zeros((inputs.steps, action_count(env) * env.HAS_MASK), np.float32)
        for row, mask, noise in zip(rows, masks, self._noise(inputs.steps, rng), strict=True):
            scores = self.scores(inputs.fill(row, observation)) + noise
            if env.HAS_MASK:
                mask[~env.action_masks()] = _FORBIDDEN
                scores += mask
            actions.append(scores.reshape(width, -1).argmax(1).tolist())
            observation, reward, is_over, _, info = env.multistep(actions[-1])
            rewards.append(reward)
            if is_over:
                break
        steps = Steps(rows[: len(actions)], np.array(actions), np.array(rewards, np.float32), masks[: len(actions)])
        return "error_type" not in info, steps

    def _noise(self, steps: int, rng: np.random.Generator) -> Array:
        """The best score after adding Gumbel noise is a draw from the softmax. Huge noise makes the draw uniform."""
        noise = rng.gumbel(size=(steps, len(self.layers[-1][1])))
        return noise if self.epsilon is None else noise * np.where(rng.random((steps, 1)) < self.epsilon, 1e9, 0)


@dataclass(frozen=True)
class Policy:
    """A network, with the environment that it was trained in."""

    network: Network
    environment: str
    env_settings: dict[str, Any]  # those that decide what the inputs and the actions mean
    best_order: tuple[str, ...] = ()  # of its training, if that was on one program; a policy may settle for less

    def __call__(self, env: PassEnv) -> None:
        """Plays an episode that has just been reset."""
        self._check(env)
        self.network.act(env, env.observe(), env.np_random)

    def greedy(self) -> Policy:
        """The policy that always takes this one's best action."""
        return replace(self, network=Network(self.network.layers, epsilon=0.0))

    def _check(self, env: PassEnv) -> None:
        first, last = self.network.layers[0][0], self.network.layers[-1][0]
        if not env.episode_length or (Inputs(env).width, action_count(env)) != (first.shape[1], last.shape[0]):
            raise InputError("the policy's network does not fit its environment. Make that with its `env_settings`.")

    def orders(
        self, benchmark: BenchmarkLike, count: int = 1, seed: int = 0, service: Service = SHARED, **settings: Any
    ) -> list[list[str]]:
        """Pass lists for a program: the one that the policy likes best, and then draws from it."""
        best = self.greedy().network
        with make_env(self.environment, benchmark=benchmark, **self.env_settings, **settings) as env:
            self._check(env)
            env.session.service = service
            return [
                play(env, env.benchmark, self.network if n else best, (seed % 2**64, n)).passes for n in range(count)
            ]

    def to_bytes(self) -> bytes:
        facts = {name: getattr(self, name) for name in ("environment", "env_settings", "best_order")}
        facts["epsilon"] = self.network.epsilon
        arrays = {
            f"{kind}{at}": array
            for at, layer in enumerate(self.network.layers)
            for kind, array in zip(("weights", "biases"), layer, strict=True)
        }
        return archive.pack("policy", FORMAT_VERSION, facts, arrays)


def action_count(env: PassEnv) -> int:
    """How many scores a network gives: one for each choice at each place of a tuple."""
    return env.passes_per_step * len(env.choices.names)


def load_policy(path: PathLike, environment: str | None = None) -> Policy:
    """From the file that training wrote, or from its folder. With an `environment`, it must be for that one."""
    file = Path(path, FILE_NAME) if os.path.isdir(path) else Path(path)
    with archive.opened(file, "policy", FORMAT_VERSION) as (facts, arrays):
        layers = tuple(
            (arrays[f"weights{at}"].astype(np.float32), arrays[f"biases{at}"].astype(np.float32))
            for at in range(len(arrays) // 2)
        )
        epsilon = None if facts["epsilon"] is None else float(facts["epsilon"])
        network = Network(layers, epsilon)
        scores = network.scores(np.zeros(layers[0][0].shape[1], np.float32))
        if scores.ndim != 1 or not np.isfinite(scores).all():
            raise ValueError
        if environment not in (None, facts["environment"]):
            raise InputError(f"{file} is a policy for {facts['environment']}, not for {environment}.")
        stored = facts["env_settings"]
        settings = {name: stored[name] for name in ("strategy", "passes", *stored.keys() & {"start"})}
        return Policy(network, str(facts["environment"]), settings, tuple(map(str, facts["best_order"])))
