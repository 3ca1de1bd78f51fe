"""Running, recording, validating and ranking leaderboard submissions."""

from hls_gym.leaderboard.script import submit

__all__ = ["submit"]
