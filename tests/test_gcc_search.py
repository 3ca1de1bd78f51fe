"""The searches' own logic, and the model of first candidates."""

import itertools
import random

import numpy as np
import pytest
from gcc_support import KERNEL_FILES, PACKER, unit_of
from hypothesis import given
from hypothesis import strategies as st
from support import cli

from hls_gym.gcc.breeding import Breeder
from hls_gym.gcc.population import Market, Population, Proposal, Variant, trade
from hls_gym.gcc.proposer import GOALS, Goal, Portfolio, load_proposer
from hls_gym.search.genetic import actions_of, evolve, mutated, order_crossover
from hls_service.errors import InputError
from hls_service.gcc.orders import Order
from hls_service.gcc.program import pipeline_of
from hls_service.gcc.sweep import Sweep
from hls_service.gcc.toolchain import find_gcc
from hls_service.gcc.work import Work

GENES = list("abcdefghij")


@given(st.permutations(GENES), st.permutations(GENES), st.integers(0, 999))
def test_ox1_keeps_a_slice_of_one_parent_and_the_order_of_the_other(first, second, seed):
    child = list(order_crossover(first, second, random.Random(seed)))
    slices = (
        (start, end)
        for start, end in itertools.combinations_with_replacement(range(11), 2)
        if child[start:end] == first[start:end]
    )
    assert any(
        child[:start] + child[end:] == [gene for gene in second if gene not in first[start:end]]
        for start, end in slices
    )


@given(st.lists(st.booleans(), min_size=10, max_size=10), st.integers(0, 999))
def test_a_mutation_removes_one_pass_or_fills_one_hole(present, seed):
    before = tuple(zip(GENES, present, strict=True))
    after = mutated(before, random.Random(seed))
    assert sorted(name for name, _ in after) == GENES
    assert len(set(actions_of([before])) ^ set(actions_of([after]))) == 1


def test_the_genetic_algorithm_keeps_to_valid_lists_and_stops_after_50_stale_generations():
    best_by_generation = []

    def fitness(generation):
        assert all("a" in actions for actions in generation)
        scores = [("j" in actions[:3]) * 20 - len(actions) for actions in generation]
        best_by_generation.append(max([*scores, *best_by_generation[-1:]]))
        return scores

    assert evolve([GENES[:5], GENES[5:]], fitness, lambda actions: "a" in actions) == ("a", "j")
    assert best_by_generation.count(18) == 51


@given(st.lists(st.lists(st.tuples(st.integers(0, 99), st.integers(80, 140)), max_size=5), min_size=1, max_size=6))
def test_the_choice_stays_within_the_limit_and_leaves_no_free_gain(options):
    market, populations = Market(Work(1000, 1000), 0.02, 0), []
    for variants in options:
        populations.append(
            population := Population(Variant(Order(), 100, work=Work(100, 100)), market, random.Random(0))
        )
        for number, (size, work) in enumerate(variants):
            population.add(Proposal(Order(), population.base), str(number), size).work = Work(work, work)
    trade(populations, market)
    spent = sum(population.slowdown(population.chosen) for population in populations)
    assert sum(population.chosen.work.instructions - 100 for population in populations) <= 20.001
    for population in populations:
        for other in population.usable():
            rise = population.slowdown(other) - population.slowdown(population.chosen)
            assert other.size >= population.chosen.size or spent + rise > 0.02 - 1e-9


def test_reordering_alone_breeds_no_option():
    pipeline, rng, order = pipeline_of(find_gcc()), random.Random(0), Order()
    breeder = Breeder(pipeline, "function", True, {})
    for seed in load_proposer().propose("", Goal(True, True)):
        order = breeder.crossed(breeder.mutated(order, rng)[0], seed, rng)
        assert order.options is None and order != Order()


def test_a_portfolio_ranks_by_the_features():
    inputs = np.repeat([[0.0], [1.0]], 400, axis=0)
    gains = np.column_stack([inputs[:, 0], 1 - inputs[:, 0], np.full(800, -1)])
    first, second, _ = orders = [Order(rtl=(name,)) for name in "abc"]
    portfolio = Portfolio.fit(orders, inputs, gains, 2)
    assert (portfolio.ranked(np.ones(1)), portfolio.ranked(np.zeros(1))) == ([first, second], [second, first])


@pytest.mark.parametrize("reorder_only", [False, True])
def test_the_shipped_model_shrinks_functions_that_it_has_not_seen(reorder_only):
    gcc, unit = unit_of("native", PACKER / "main.c")
    breeder, plain, proposed = Breeder(pipeline_of(gcc), "function", reorder_only, {}), 0, 0
    with Sweep(unit, gcc.plugin, pipeline_of(gcc)) as sweep:
        for _ in sweep:
            orders = load_proposer().propose(sweep.describe(), Goal(reorder_only, False))
            proposed += min(sweep.attempt(breeder.repaired(order), 20).size for order in orders)
            plain += sweep.attempt(Order(options=None if reorder_only else ("-Oz",)), 20).size
            sweep.go(Order())
    assert proposed < plain


def test_training_writes_a_model_that_loads(tmp_path, write):
    done = cli("gcc", "train", *KERNEL_FILES[:4], "--trials", 4, "-o", tmp_path / "model.json")
    assert done.returncode == 0, done.stderr
    assert list(load_proposer(tmp_path / "model.json").portfolios) == GOALS
    with pytest.raises(InputError, match="damaged"):
        load_proposer(write('{"format": 1, "portfolios": {}}', "bad.json"))
