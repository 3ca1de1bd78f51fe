"""The page of `hls-gym tune --report` (docs/tune-report.md)."""

from hls_gym.tune_report.page import make_page

__all__ = ["make_page"]
