"""Find better compiler pass orders, by learning and by search.

Importing this package registers its environments with Gymnasium, and with CompilerGym where that is installed:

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

ENVIRONMENTS = {
    "hls-legup-v0": "hls_gym.envs.hls:HlsEnv",
    "gcc-reorder-v0": "hls_gym.envs.gcc:GccEnv",
    "llvm-size-speed-v0": "hls_gym.envs.size:SizeEnv",
}


def _register_with_gymnasium(gymnasium: ModuleType) -> None:
    for name, entry_point in ENVIRONMENTS.items():
        # Wrappers would hide `env.fork()` and `env.observation` from the caller of `make`.
        gymnasium.register(name, entry_point, order_enforce=False, disable_env_checker=True)


def _register_with_gym(gym: ModuleType) -> None:
    """`compiler_gym.make` is the legacy `gym.make`."""
    if gym.__name__ == "gym":  # some programs put Gymnasium in its place
        from hls_gym.compiler_gym import register

        register(gym, ENVIRONMENTS)


# None of these is imported by us: the command line needs none, and should not wait for them.
when_imported("gymnasium", _register_with_gymnasium)
when_imported("gym", _register_with_gym)
when_imported("compiler_gym", lambda compiler_gym: compiler_gym.COMPILER_GYM_ENVS.extend(ENVIRONMENTS))
