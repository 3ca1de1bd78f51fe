"""The shortcuts through states that the worker has seen before."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import KERNELS

from hls_service.hls.program import Program
from hls_service.llvm.passes import AUTOPHASE_PASSES

IDLE = ("strip", "lowerinvoke", "loweratomic", "lower-expect", "strip-nondebug")


@settings(max_examples=12)
@given(choose=st.randoms(use_true_random=True), is_stepwise=st.booleans())
def test_the_episodes_of_a_settled_agent_cost_what_they_do_afresh(service, choose, is_stepwise):
    program = Program(choose.choice(list(KERNELS)).source)
    favourite = choose.choices((*AUTOPHASE_PASSES, "O3"), k=20)
    for _ in range(40):
        actions = tuple(choose.choice(AUTOPHASE_PASSES) if choose.random() < 0.1 else name for name in favourite)
        for end in range(5 if is_stepwise else 20, 21, 5):
            cost = service.observe(program, actions[:end], "Cost", is_last=end == 20)
        assert cost == service.observe(program, actions, "Report", is_last=True).cost  # which takes no shortcut


@pytest.fixture
def evaluator():
    evaluator = Program(KERNELS["fir"].source).load()
    yield evaluator
    evaluator.release()


def test_lists_that_differ_in_idle_passes_come_to_run_no_pass(evaluator, monkeypatch):
    from hls_service.llvm.module import Module

    choose, ran, run = random.Random(0), [], Module.run
    monkeypatch.setattr(Module, "run", lambda *arguments: (ran.append(1), run(*arguments)))

    def play():
        idle = choose.choices(IDLE, k=4)
        actions = ("mem2reg", idle[0], "loop-rotate", idle[1], "gvn", "licm", idle[2], "instcombine", idle[3], "dse")
        return evaluator.observe("Cost", actions, 0, True)

    costs = {play() for _ in range(100)}
    ran.clear()
    assert costs == {play() for _ in range(50)} and len(costs) == 1 and not ran


def test_the_order_of_uses_is_part_of_a_state(evaluator):
    from hls_service.llvm.exact_clone import exact_clone, use_order

    module = evaluator.states.take(("mem2reg", "loop-rotate", "gvn", "instcombine"))
    assert use_order(exact_clone(module)) == use_order(module) != use_order(module.clone())
