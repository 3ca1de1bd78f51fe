"""A state is its program and its actions, however it was reached."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KERNELS

from hls_gym.benchmarks import make_benchmark
from hls_service.hls.program import Program
from hls_service.llvm.passes import AUTOPHASE_PASSES

PASSES = (*AUTOPHASE_PASSES, "O3")
DETOURS = st.sampled_from(["none"] * 6 + ["observe", "count", "fork", "branch"])


@pytest.fixture(scope="module")
def benchmarks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csmith")
    subprocess.run(["csmith", "--seed", "12", "--no-argc", "-o", "12.c"], cwd=folder, check=True)
    return [*KERNELS, *[make_benchmark(folder / "12.c", "/usr/include/csmith")] * 3]


@settings(max_examples=120)
@given(choose=st.randoms(use_true_random=True), detours=st.lists(DETOURS, min_size=10, max_size=45))
def test_every_route_gives_the_same_state(make, service, benchmarks, choose, detours):
    benchmark = choose.choice(benchmarks)
    actions = [choose.randrange(len(PASSES)) for _ in detours]
    names = tuple(PASSES[action] for action in actions)
    program = Program(benchmark.source)
    # In one batch, in a worker of its own, with nothing kept from before.
    expected_ir, cost = (service.observe(program, names, name, is_last=True) for name in ("Ir", "Cost"))
    expected = expected_ir, cost.cycles, cost.area.as_dict()

    def observed(env):
        return tuple(env.observation[name] for name in ("Ir", "Cycles", "Area"))

    env = make(benchmark=benchmark, passes=PASSES, episode_length=100)
    env.reset()
    for action, detour in zip(actions, detours, strict=True):
        env.step(action)
        if detour in ("observe", "count"):
            env.observation["Ir" if detour == "observe" else "Cycles"]
        elif detour == "fork":
            env = env.fork()
        elif detour == "branch":  # a sibling goes its own way first
            with env.fork() as sibling:
                sibling.step(choose.randrange(len(PASSES)))
                sibling.observation["Cycles"]
    assert observed(env) == expected
    assert observed(env) == expected  # now from the caches

    replay = make(passes=PASSES, episode_length=100)
    replay.apply(env.state)
    assert observed(replay) == expected
