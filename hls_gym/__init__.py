"""Find better compiler pass orders, by learning and by search.

Importing this package registers its environments with Gymnasium:

>>> import gymnasium, hls_gym
>>> with gymnasium.make("hls-legup-v0") as env:
...     observation, info = env.reset()
...     env.action_space.n
np.int64(45)
"""

from types import ModuleType

from hls_gym.import_hook import when_imported
from hls_service.errors import EvaluationError, HlsGymError, InputError, ToolError

__all__ = ["EvaluationError", "HlsGymError", "InputError", "ToolError"]

ENVIRONMENTS = {"hls-legup-v0": "hls_gym.envs.hls:HlsEnv"}


def _register(gymnasium: ModuleType) -> None:
    for name, entry_point in ENVIRONMENTS.items():
        # Wrappers would hide `env.fork()` and `env.observation` from the caller of `make`.
        gymnasium.register(name, entry_point, order_enforce=False, disable_env_checker=True)


# The command line does not need Gymnasium, and should not wait for it.
when_imported("gymnasium", _register)
