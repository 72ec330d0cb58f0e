import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab import topk
from chainlab.datasets.synthetic.scores import intervals
from chainlab.topk.integration.evaluator import log_pr
from chainlab.topk.mcmc.moments import quick_log_pr
from chainlab.topk.mcmc.target import build_target


@pytest.mark.parametrize("k", [1, 2, 5, 12])
@pytest.mark.parametrize(("median", "width"), [(0.05, 0.05), (0.8, 0.2), ("uniform", "uniform")])
def test_the_shortcut_agrees_with_the_full_integral_or_declines(median, width, k):
    rng = np.random.default_rng(k)
    scores = topk.Scores.from_frame(intervals(rng, median=median, width=width))
    tables, order = build_target(scores, k).tables, np.argsort(-scores.upper)
    answered = 0
    for pool in [k, 20, 60, 200, 1000] * 6:
        sequence = rng.choice(order[:pool], k, replace=False)
        quick = quick_log_pr(tables.evaluator.pieces, tables.moments, sequence)
        if not np.isnan(quick):
            answered += 1
            full = topk.log_probability(scores, scores.labels(sequence))
            assert quick == pytest.approx(full, abs=1e-6)
    assert answered >= 6


@given(st.integers(0, 10**6), st.integers(1, 30), st.sampled_from([60, 300]), st.integers(0, 3))
def test_the_shortcut_agrees_with_the_evaluator_on_odd_shapes(seed, k, n, decimals):
    rng = np.random.default_rng(seed)
    lower = rng.random(n) ** rng.uniform(1, 30) * rng.random()
    upper = 1 + (rng.exponential(rng.random() ** 2, n)).round(decimals)
    scores = topk.Scores.uniform(lower, upper)
    tables, order = build_target(scores, k).tables, np.argsort(-upper)
    for pool in [k, 2 * k, n] * 10:
        sequence = rng.choice(order[:pool], k, replace=False)
        quick = quick_log_pr(tables.evaluator.pieces, tables.moments, sequence)
        full = log_pr(tables.evaluator, sequence)
        assert np.isnan(quick) or quick == pytest.approx(full, abs=1e-6)
