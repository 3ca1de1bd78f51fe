"""The networks as RLlib's learners want them."""

from itertools import pairwise
from typing import Any

import torch
from gymnasium.spaces import MultiDiscrete
from ray.rllib.algorithms.dqn.dqn_learner import QF_NEXT_PREDS, QF_PREDS, QF_TARGET_NEXT_PREDS
from ray.rllib.core.columns import Columns
from ray.rllib.core.distribution.torch.torch_distribution import TorchMultiCategorical
from ray.rllib.core.learner.utils import make_target_network
from ray.rllib.core.rl_module.apis import QNetAPI, TargetNetworkAPI, ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import nn

from hls_gym.policies.policy import Layers

MASKS = "masks"  # a column of our own
Batch = dict[str, torch.Tensor]


class _Scorer(TorchRLModule):
    """`network` is the part that becomes the policy."""

    def setup(self) -> None:
        self.network = self._perceptron(self.model_config["outputs"])
        self.critic = self._perceptron(1)

    def _perceptron(self, outputs: int) -> nn.Sequential:
        widths = [self.observation_space.shape[0], *self.model_config["hidden"]]
        hidden = (part for pair in pairwise(widths) for part in (nn.Linear(*pair), nn.Tanh()))
        network = nn.Sequential(*hidden, last := nn.Linear(widths[-1], outputs))
        nn.init.zeros_(last.bias)
        nn.init.normal_(last.weight, std=0.001)  # so the first episodes are those of a random search
        return network

    def layers(self) -> Layers:
        return tuple(
            (layer.weight.detach().numpy().copy(), layer.bias.detach().numpy().copy())
            for layer in self.network
            if isinstance(layer, nn.Linear)
        )


class ActorCritic(_Scorer, ValueFunctionAPI):
    def setup(self) -> None:
        super().setup()
        if isinstance(self.action_space, MultiDiscrete):
            sizes = self.action_space.nvec.tolist()
            self.action_dist_cls = TorchMultiCategorical.get_partial_dist_cls(space=self.action_space, input_lens=sizes)

    def _forward(self, batch: Batch, **_: Any) -> Batch:
        return {Columns.ACTION_DIST_INPUTS: self.network(batch[Columns.OBS]) + batch.get(MASKS, 0)}

    def compute_values(self, batch: Batch, embeddings: Any = None) -> torch.Tensor:
        return self.critic(batch[Columns.OBS]).squeeze(-1)


class QFunction(_Scorer, QNetAPI, TargetNetworkAPI):
    """Duelling: a return depends far more on the state than on one pass, and `critic` takes that part."""

    def make_target_networks(self) -> None:
        self.target_network, self.target_critic = make_target_network(self.network), make_target_network(self.critic)

    def get_target_network_pairs(self) -> list[tuple[nn.Module, nn.Module]]:
        return [(self.network, self.target_network), (self.critic, self.target_critic)]

    def compute_q_values(self, batch: Batch) -> Batch:
        return _duel(self.network, self.critic, batch[Columns.OBS])

    def forward_target(self, batch: Batch) -> Batch:
        return _duel(self.target_network, self.target_critic, batch[Columns.OBS])

    def _forward(self, batch: Batch, **_: Any) -> Batch:
        following = {Columns.OBS: batch[Columns.NEXT_OBS]}
        with torch.no_grad():
            ahead = {
                QF_NEXT_PREDS: self.compute_q_values(following)[QF_PREDS] + batch.get(MASKS, 0),
                QF_TARGET_NEXT_PREDS: self.forward_target(following)[QF_PREDS],
            }
        return {**self.compute_q_values(batch), **ahead}


def _duel(network: nn.Module, critic: nn.Module, inputs: torch.Tensor) -> Batch:
    advantages = network(inputs)
    return {QF_PREDS: critic(inputs) + advantages - advantages.mean(-1, keepdim=True)}
