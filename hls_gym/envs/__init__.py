"""The environments. `base.py` is what they share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from hls_gym import ENVIRONMENTS
from hls_service.errors import InputError

if TYPE_CHECKING:
    from hls_gym.envs.base import PassEnv

DEFAULT_ENVIRONMENT = "hls-legup-v0"


class Terms(NamedTuple):
    """What texts call an environment's baseline and its cost."""

    baseline: str
    unit: str


def env_class(environment: str) -> type[PassEnv]:
    """Only ever one of ours, so the name may come from a file."""
    import pkgutil

    if environment not in ENVIRONMENTS:
        raise InputError(f"there is no environment {environment!r}. Choose from: {', '.join(ENVIRONMENTS)}.")
    return pkgutil.resolve_name(ENVIRONMENTS[environment])


def make_env(environment: str = DEFAULT_ENVIRONMENT, **settings: Any) -> PassEnv:
    return env_class(environment)(**settings)


def terms_of(environment: str) -> Terms:
    return Terms(f"-{env_class(environment).BASELINE}", env_class(environment).COST_UNIT)
