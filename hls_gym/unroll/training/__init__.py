"""Rebuilds the model: `python -m hls_gym.unroll.training`. Only this needs scikit-learn."""
