"""Rebuilds the ranking model: `python -m hls_gym.repair.training`. Only this package imports scikit-learn."""
