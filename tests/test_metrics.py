"""The paper's four metrics, on curves whose answers can be worked out by hand."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import made_up_run

from hls_gym.learning import measure
from hls_gym.learning.comparison import Comparison
from hls_gym.learning.metrics import fluctuation_band, learning_speed


def test_the_definitions():
    means = [100, 500, 719, 720, *[800] * 89, 760, 790, 770, 780, 780, 780, 780]
    metrics = measure(made_up_run(means, best=900, unoptimised=1000, o3=400))
    assert metrics == pytest.approx((900 / 600, 4, 800 / 900, 790 - 760, 400 / 100))


def test_a_ratio_to_no_gain_is_not_a_number():
    metrics = measure(made_up_run([-30, -10], best=0, unoptimised=1000, o3=1200))
    assert math.isnan(metrics.speedup) and math.isnan(metrics.potential) and metrics.cycle_ratio == 1.2
    assert metrics.as_json()["speedup"] is None and metrics.texts()[0] == "n/a"


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=400))
def test_any_curve_has_a_learning_speed_and_a_band(means):
    assert 1 <= learning_speed(means) <= means.index(max(means)) + 1
    assert 0 <= fluctuation_band(means) <= max(means) - min(means)


def test_a_comparison_averages_seeds_names_ties_and_leaves_searches_out_of_table_one():
    comparison = Comparison(
        [
            made_up_run([100, 100, 800], best=900, strategy="base"),
            made_up_run([800, 800, 800], best=900, strategy="base", seed=1),
            made_up_run([400, 400, 400], best=900, strategy="o3"),
            made_up_run([990, 990, 990], best=990, agent="random"),
        ]
    )
    assert comparison.table_one() == [["made-up", "o3", "base", "base, o3", "base, o3"]]
    assert comparison.spread("learning_speed")[0] == comparison.spread("potential")[0] == 2
    assert comparison.normalised("test://made-up", "learning_speed") == {"base": 0.5, "o3": 1}
    assert comparison.cycle_ratios("random") == {"test://made-up": pytest.approx(40)}
