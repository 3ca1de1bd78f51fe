"""Predicts each loop's unroll factor without trying any (docs/unroll.md)."""

from hls_gym.unroll.actions import FACTORS, unrolling_actions
from hls_gym.unroll.prediction import Prediction, predict_factors

__all__ = ["FACTORS", "Prediction", "predict_factors", "unrolling_actions"]
