"""The environments. `base.py` is what they share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hls_gym import ENVIRONMENTS
from hls_service.errors import InputError

if TYPE_CHECKING:
    from hls_gym.envs.base import PassEnv

DEFAULT_ENVIRONMENT = "hls-legup-v0"


def make_env(environment: str = DEFAULT_ENVIRONMENT, **settings: Any) -> PassEnv:
    """As `gymnasium.make`, but only ever one of ours, so the name may come from a file."""
    import pkgutil

    if environment not in ENVIRONMENTS:
        raise InputError(f"there is no environment {environment!r}. Choose from: {', '.join(ENVIRONMENTS)}.")
    return pkgutil.resolve_name(ENVIRONMENTS[environment])(**settings)
