import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from topk_oracle import every_sequence, mixed_distributions, paper_like, small_cases

from chainlab import topk
from chainlab.topk.integration.evaluator import build_evaluator, log_pr
from chainlab.topk.integration.score_range import band_floor
from chainlab.topk.scores.distributions import draw

Scores = topk.Scores


@given(st.one_of(small_cases(known=False), small_cases()))
def test_small_cases_equal_exact_fractions(case):
    lower, upper, k = case
    evaluator = build_evaluator(Scores.uniform(lower, upper), k)
    for sequence, expected in every_sequence(lower, upper, k).items():
        value = math.exp(log_pr(evaluator, np.array(sequence)))
        assert value == pytest.approx(float(expected), rel=1e-6, abs=0)


@pytest.mark.parametrize("k", [1, 5, 30, 50])
@pytest.mark.parametrize("make", [Scores.uniform, Scores.normal])
def test_identical_objects_share_evenly(make, k):
    evaluator = build_evaluator(make(np.zeros(1000), 1), k)
    assert log_pr(evaluator, np.arange(k)) == pytest.approx(-math.log(math.perm(1000, k)), abs=1e-6)


def cliff(rng):
    """A few wide intervals that end just above a crowd of narrow ones."""
    return Scores.uniform(
        [*-rng.random(5), *[0.99] * 400], [*[1.003] * 5, *1 - rng.random(400) / 1e5]
    )


CROWDS = {
    "uniform": lambda rng: Scores.uniform(*paper_like(rng, 1000)),
    "cliff": cliff,
    "normal": lambda rng: Scores.normal(rng.normal(size=200), rng.uniform(0.01, 2, 200)),
    "beta": lambda rng: Scores.beta(rng.integers(1, 30, 200), rng.integers(1, 30, 200) - 0.5),
    "mixed": lambda rng: Scores.from_distributions(mixed_distributions(rng, 21)),
}


@pytest.mark.parametrize("kind", CROWDS)
@pytest.mark.parametrize("k", [2, 5])
def test_drawn_sequences_agree_with_the_adaptive_integral(kind, k):
    rng = np.random.default_rng(k)
    scores = CROWDS[kind](rng)
    evaluator = build_evaluator(scores, k)
    drawn = [np.argsort([-draw(scores.laws, o, rng) for o in range(len(scores))]) for _ in range(2)]
    for sequence in [*(order[:k] for order in drawn), np.argsort(-scores.reach(-2.0)[1])[:k]]:
        expected = topk.log_probability(scores, sequence)
        assert log_pr(evaluator, sequence) == pytest.approx(expected, abs=1e-6)


def test_unlikely_uniform_sequences_keep_their_relative_accuracy():
    rng = np.random.default_rng(0)
    scores = Scores.uniform(rng.uniform(0, 0.3, 1000), rng.uniform(0.7, 1, 1000))
    evaluator = build_evaluator(scores, 5)
    sequences = [rng.choice(1000, 5, replace=False) for _ in range(10)]
    expected = [topk.log_probability(scores, sequence) for sequence in sequences]
    assert -350 < min(expected) < -100
    assert [log_pr(evaluator, s) for s in sequences] == pytest.approx(expected, abs=1e-6)


def test_the_kth_score_rarely_falls_below_the_floor():
    rng = np.random.default_rng(0)
    lower, upper = paper_like(rng, 300)
    kth = np.sort(rng.uniform(lower, upper, (5000, 300)))[:, -5]
    floor = band_floor(Scores.uniform(lower, upper), 5, math.log(0.05))
    assert 0 < (kth < floor).mean() < 0.05
