"""`hls-gym recommend`."""

import shlex

import pytest
from support import KERNELS, ROOT, cli, cli_json

from hls_gym.envs.strategy import STRATEGIES
from hls_gym.learning.metrics import Metrics
from hls_gym.learning.recommender import GOALS, SHIPPED, Recommender
from hls_gym.learning.runs import Reference
from hls_gym.learning.summary import Studied, load_summary


def program(size, winner):
    """The winner has the higher speed-up, and the other strategy the steadier curve."""
    metrics = {name: Metrics(1 + (name == winner), 1, 1, float(name == winner), 1) for name in ("base", "o3")}
    return Studied(f"test://{size}", Reference(10 * size, size, "", [size, 100]), metrics)


def test_similar_programs_decide_where_that_scores_better():
    recommender = Recommender(
        [program(n, "base" if n < 50 else "o3") for n in (*range(1, 7), *range(90, 98))], "speedup"
    )
    assert recommender.accuracy == pytest.approx((1, 8 / 14, 0.5))
    small, large = (recommender.recommend(program(size, "").reference) for size in (3, 99))
    assert (small.strategy, large.strategy, small.uses_neighbours) == ("base", "o3", True)
    assert small.evidence[0].benchmark == "test://3"


def test_the_best_on_average_is_named_where_similar_programs_do_no_better():
    programs = [program(n, "o3" if n % 4 else "base") for n in range(1, 21)]
    advice = Recommender(programs, "speedup").recommend(programs[3].reference)
    assert (advice.strategy, advice.uses_neighbours, len(advice.evidence)) == ("o3", False, 20)
    for weights, winner in (({"speedup": 2, "stability": 1}, "o3"), ({"speedup": 1, "stability": 2}, "base")):
        assert Recommender(programs, weights).recommend(programs[3].reference).strategy == winner


def test_the_shipped_study_has_every_strategy_on_every_kernel_and_nothing_else():
    programs = load_summary(SHIPPED)
    assert {p.benchmark for p in programs} == set(KERNELS.benchmark_uris())
    assert all(set(STRATEGIES) <= set(p.metrics) for p in programs)


@pytest.mark.parametrize("goal", GOALS)
def test_the_command_that_it_prints_works(tmp_path, goal):
    advice = cli_json("recommend", ROOT / "examples" / "blur.c", "-DUNUSED=a b", "--goal", goal)
    assert advice["strategy"] == max(advice["scores"], key=advice["scores"].get) and advice["evidence"]
    arguments = shlex.split(advice["command"])[1:]
    assert cli_json(*arguments, "--agent", "random", "--iterations", 1, cwd=tmp_path)["episodes"] == 10


@pytest.mark.parametrize(
    ("weights", "message"), [("size=1", "no goal 'size'"), ("speedup=0", "above 0"), ("speedup=nan", "not negative")]
)
def test_bad_weights_are_named(weights, message):
    assert message in cli("recommend", "kernels-v0/fir", "--weights", weights).stderr
