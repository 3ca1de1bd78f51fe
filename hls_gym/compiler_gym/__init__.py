"""Our environments as CompilerGym's. This file and `install.py` work without CompilerGym; the others import it."""

import importlib.util
import inspect
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from hls_service.errors import ToolError


def register(gym: ModuleType, environments: Mapping[str, str]) -> None:
    # A wrapper is no `CompilerEnv`. Which ones `make` adds, and so can turn off, depends on gym's version.
    known = inspect.signature(gym.envs.registration.EnvSpec).parameters
    unwrapped = {key: value for key, value in (("order_enforce", False), ("disable_env_checker", True)) if key in known}
    for name, entry_point in environments.items():
        gym.register(name, entry_point=f"{__name__}:make", kwargs={"entry_point": entry_point}, **unwrapped)


def make(entry_point: str, **settings: Any) -> Any:
    """A `CompilerEnv` over the `PassEnv` that `entry_point` names as `module:Class`."""
    if importlib.util.find_spec("compiler_gym") is None:
        raise ToolError(f"`gym.make` needs CompilerGym. Run `python -m {__name__}.install`, or use `gymnasium.make`.")
    from hls_gym.compiler_gym.env import CompilerGymEnv

    module, _, name = entry_point.partition(":")
    return CompilerGymEnv(getattr(importlib.import_module(module), name), **settings)
