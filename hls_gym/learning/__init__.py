"""Learning strategies, agents, their metrics and studies. Importing this imports neither RLlib nor torch."""

from hls_gym.envs.strategy import STRATEGIES, Strategy, find_strategy
from hls_gym.learning.metrics import Metrics, measure
from hls_gym.learning.recommender import recommend
from hls_gym.learning.runs import Run
from hls_gym.learning.study import load_study, study, write_report
from hls_gym.learning.training import TrainResult, train
from hls_gym.policies.policy import Policy, load_policy

__all__ = [
    "STRATEGIES",
    "Metrics",
    "Policy",
    "Run",
    "Strategy",
    "TrainResult",
    "find_strategy",
    "load_policy",
    "load_study",
    "measure",
    "recommend",
    "study",
    "train",
    "write_report",
]
