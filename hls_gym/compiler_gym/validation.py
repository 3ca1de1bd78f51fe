"""Replaying a state, with the verdict in CompilerGym's terms."""

import math
import time
import warnings
from typing import Any

from compiler_gym import CompilerEnv, CompilerEnvState, ValidationError, ValidationResult

from hls_service.errors import HlsGymError


def validate(env: CompilerEnv, state: CompilerEnvState, benchmark: Any) -> ValidationResult:
    """Bring a spare environment to the state, and check its reward and the program's behaviour."""
    started = time.perf_counter()
    result = ValidationResult(state=state, walltime=0)
    try:
        env.reset(benchmark)
        env.apply(state)
    except (HlsGymError, ValueError) as error:
        result.actions_replay_failed = True
        result.errors.append(ValidationError(type=f"The actions do not replay: {error}"))
    else:
        _check_reward(env, result)
        errors = env.benchmark.validate(env)
        result.benchmark_semantics_validated = True
        result.benchmark_semantics_validation_failed = bool(errors)
        result.errors += errors
    result.walltime = time.perf_counter() - started
    return result


def _check_reward(env: CompilerEnv, result: ValidationResult) -> None:
    claimed, earned = result.state.reward, env.episode_reward
    if claimed is None:
        return
    if env.reward_space is None:
        warnings.warn("the state's reward is not checked, because there is no `reward_space`.", stacklevel=4)
    elif env.reward_space.deterministic:
        result.reward_validated = True
        if not math.isclose(claimed, earned, rel_tol=1e-5, abs_tol=1e-9):
            result.reward_validation_failed = True
            data = {"expected_reward": claimed, "actual_reward": earned}
            result.errors.append(ValidationError(type=f"The reward is {earned}, not {claimed}", data=data))
