"""PPO, policy gradient and DQN: RLlib's learners, fed with episodes that NumPy has played.

A learner needs no Ray cluster, so none is started. This is the only module, with `modules.py`, that imports RLlib.
"""

import contextlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from gymnasium import spaces
from ray.rllib.algorithms.dqn import DQNConfig
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.policy.sample_batch import SampleBatch
from ray.rllib.utils.postprocessing.value_predictions import compute_value_targets

from hls_gym.envs.base import PassEnv
from hls_gym.learning.modules import MASKS, ActorCritic, QFunction
from hls_gym.policies.archive import Arrays
from hls_gym.policies.episodes import Episode, Steps
from hls_gym.policies.inputs import Array, Inputs
from hls_gym.policies.policy import Network, action_count

# RLlib warns of its own use of a deprecated call whenever it builds a module.
logging.getLogger("ray.rllib.core.rl_module.rl_module").setLevel(logging.ERROR)
logging.getLogger("ray._common.deprecation").setLevel(logging.ERROR)


class _Learner:
    CONFIG: ClassVar[Any]
    MODULE: ClassVar[Any]
    FIXED: ClassVar[dict[str, Any]] = {}
    OURS: ClassVar[tuple[str, ...]] = ("hidden",)  # the settings that RLlib does not see

    def __init__(self, env: PassEnv, seed: int, settings: Mapping[str, Any]) -> None:
        self.settings, self.seed = settings, seed
        theirs = {name: value for name, value in settings.items() if name not in self.OURS}
        model = {"hidden": [settings["hidden"]] * 2, "outputs": action_count(env)}
        config = self.CONFIG().training(**self.FIXED, **theirs)
        config.rl_module(rl_module_spec=RLModuleSpec(self.MODULE, model_config=model))
        inputs = spaces.Box(-np.inf, np.inf, (Inputs(env).width,), np.float32)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.learner = config.build_learner(spaces={DEFAULT_MODULE_ID: (inputs, env.action_space)})
        self.module = self.learner.module[DEFAULT_MODULE_ID]
        self.memory: Arrays = {}  # all else that a resumed run needs

    def network(self, iteration: int) -> Network:
        return Network(self.module.layers())

    def players(self, iteration: int, programs: Sequence[int]) -> list[Network]:
        return [self.network(iteration)] * len(programs)

    def learn(self, iteration: int, programs: Sequence[int], episodes: Sequence[Episode]) -> None:
        played = [episode.steps for episode in episodes if episode.steps]
        steps = Steps(*map(np.concatenate, zip(*played, strict=True)))
        is_last = np.zeros(len(steps.rewards), bool)
        is_last[np.cumsum([len(episode.rewards) for episode in played]) - 1] = True
        actions = steps.actions if steps.actions.shape[1] > 1 else steps.actions[:, 0]
        with _one_thread():
            self._update(iteration, steps._replace(actions=actions), is_last)

    def _update(self, iteration: int, steps: Steps, is_last: Array) -> None:
        raise NotImplementedError

    def _step(self, columns: Mapping[str, Any]) -> None:
        batch = SampleBatch({name: torch.as_tensor(column) for name, column in columns.items()})
        self.learner.update(batch=batch)

    def state(self) -> Arrays:
        moments = self.learner.get_optimizer().state_dict()["state"]
        return {
            **{f"module/{name}": value.numpy().copy() for name, value in self.module.state_dict().items()},
            **{f"adam/{at}/{name}": part.numpy().copy() for at in moments for name, part in moments[at].items()},
            **{f"memory/{name}": array for name, array in self.memory.items()},
        }

    def restore(self, state: Arrays) -> None:
        def under(prefix: str) -> Arrays:
            return {name.removeprefix(prefix): array for name, array in state.items() if name.startswith(prefix)}

        def tensors(prefix: str) -> dict[str, torch.Tensor]:
            return {name: torch.tensor(array) for name, array in under(prefix).items()}

        self.module.load_state_dict(tensors("module/"))
        optimiser = self.learner.get_optimizer()
        moments = {int(at): tensors(f"adam/{at}/") for at in {name.partition("/")[0] for name in under("adam/")}}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
        self.memory = under("memory/")


class PolicyGradient(_Learner):
    """PPO. With one epoch its ratio is 1 and nothing is clipped, which is the plain policy gradient."""

    CONFIG, MODULE = PPOConfig, ActorCritic
    FIXED: ClassVar[dict[str, Any]] = {"use_kl_loss": False}

    def _update(self, iteration: int, steps: Steps, is_last: Array) -> None:
        columns: dict[str, Any] = {Columns.OBS: torch.as_tensor(steps.inputs), Columns.ACTIONS: steps.actions}
        if steps.masks.size:
            columns[MASKS] = torch.as_tensor(steps.masks)
        with torch.no_grad():
            scores = self.module.forward_inference(columns)[Columns.ACTION_DIST_INPUTS]
            values = self.module.compute_values(columns).numpy()
            chances = self.module.get_train_action_dist_cls().from_logits(scores).logp(torch.as_tensor(steps.actions))
        targets = compute_value_targets(
            values, steps.rewards, is_last, np.zeros_like(is_last), self.settings["gamma"], self.settings["lambda_"]
        )
        advantages = targets - values
        columns |= {
            Columns.ACTION_DIST_INPUTS: scores,
            Columns.ACTION_LOGP: chances,
            Columns.VALUE_TARGETS: targets,
            Columns.ADVANTAGES: (advantages - advantages.mean()) / max(advantages.std(), 1e-4),
        }
        for _ in range(self.settings.get("num_epochs", 1)):
            self._step(columns)


class QLearning(_Learner):
    """Double DQN on returns of up to `n_step` steps, from a memory of the latest steps."""

    CONFIG, MODULE = DQNConfig, QFunction
    FIXED: ClassVar[dict[str, Any]] = {"double_q": True, "target_network_update_freq": 1}
    OURS = ("hidden", "updates", "batch", "memory", "final_epsilon", "exploration", "target_network_update_freq")

    def network(self, iteration: int) -> Network:
        epsilon = np.interp(iteration, (0, self.settings["exploration"]), (1, self.settings["final_epsilon"]))
        return Network(self.module.layers(), float(epsilon))

    def _update(self, iteration: int, steps: Steps, is_last: Array) -> None:
        settings = self.settings
        held = len(self.memory.get("rewards", ()))
        for name, new in {
            "inputs": steps.inputs,
            "actions": steps.actions,
            "rewards": steps.rewards,
            "is_last": is_last,
            MASKS: steps.masks,
        }.items():
            old = self.memory[name] if name in self.memory else np.zeros((held, *new.shape[1:]), new.dtype)
            self.memory[name] = np.concatenate([old, new])[-settings["memory"] :]
        rng = np.random.default_rng((self.seed, iteration, 0, 1))
        for update in range(iteration * settings["updates"], (iteration + 1) * settings["updates"]):
            if update % settings["target_network_update_freq"] == 0:  # RLlib's own count would not survive a resumption
                for network, target in self.module.get_target_network_pairs():
                    target.load_state_dict(network.state_dict())
            self._step(self._transitions(rng.integers(len(self.memory["rewards"]), size=settings["batch"])))

    def _transitions(self, rows: Array) -> dict[str, Array]:
        memory, ahead = self.memory, np.arange(min(self.settings["n_step"], len(self.memory["rewards"])))
        ends = np.flatnonzero(memory["is_last"])
        end = ends[np.searchsorted(ends, rows)]
        spanned = rows[:, None] + ahead
        rewards = np.where(spanned <= end[:, None], memory["rewards"].take(spanned, mode="clip"), 0)
        following = np.minimum(rows + len(ahead), end)
        return {
            **({MASKS: memory[MASKS][following]} if memory[MASKS].size else {}),
            Columns.OBS: memory["inputs"][rows],
            Columns.ACTIONS: memory["actions"][rows],
            Columns.REWARDS: (rewards @ self.settings["gamma"] ** ahead).astype(np.float32),
            Columns.NEXT_OBS: memory["inputs"][following],
            Columns.TERMINATEDS: rows + len(ahead) > end,
            "n_step": np.full(len(rows), len(ahead)),
            "weights": np.ones(len(rows), np.float32),
        }


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """The networks are too small for more to help, and the result would depend on their number."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
