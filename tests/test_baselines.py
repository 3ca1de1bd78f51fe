"""Random, greedy and genetic search, on a problem with a known answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hls_gym.search.baselines import SEARCHES


def distance(actions, target="cabbage"):
    return (len(target) - sum(a == b for a, b in zip(actions, target, strict=False)),)


def run(name, actions, length, seed, evaluations):
    search, tried = SEARCHES[name](actions, length, seed), []
    while len(tried) < evaluations:
        batch = [search.propose().actions for _ in range(10)]
        for candidate in batch:
            search.tell(candidate, distance(candidate))
        tried += batch
    return tried


@pytest.mark.parametrize("name", ["greedy", "genetic"])
def test_a_search_that_listens_finds_what_a_random_one_does_not(name):
    best = {search: min(map(distance, run(search, "abcdefghijkl", 7, 0, 2000))) for search in (name, "random")}
    assert best[name] == (0,) < best["random"]


@given(st.sampled_from(list(SEARCHES)), st.sampled_from(["a", "ab", "abcde"]), st.integers(1, 6), st.integers(0, 99))
def test_proposals_are_valid_and_repeatable_even_when_they_run_out(name, actions, length, seed):
    tried = run(name, actions, length, seed, 20)
    assert all(len(candidate) <= length and set(candidate) <= set(actions) for candidate in tried)
    assert tried == run(name, actions, length, seed, 20)
