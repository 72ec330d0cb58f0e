import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats
from topk_oracle import (
    exact_probability,
    log_plackett_luce,
    mixed_distributions,
    paper_like,
    small_cases,
)

from chainlab import topk

Scores = topk.Scores


def close_in_logs(value):
    return pytest.approx(value, abs=1e-6, rel=0)


@given(small_cases(), st.randoms(use_true_random=False))
def test_small_cases_equal_exact_fractions(case, random):
    lower, upper, k = case
    scores = Scores.uniform(lower, upper)
    for _ in range(4):
        sequence = random.sample(range(len(lower)), k)
        expected = float(exact_probability(lower, upper, sequence))
        assert topk.probability(scores, sequence) == pytest.approx(expected, rel=1e-6, abs=0)


def test_every_kind_together_sums_to_one():
    scores = Scores.from_distributions(mixed_distributions(np.random.default_rng(2), 7))
    total = sum(topk.probability(scores, s) for s in itertools.permutations(range(7), 2))
    assert total == pytest.approx(1, rel=1e-6)


IDENTICAL = {
    "intervals": lambda: Scores.uniform(np.zeros(1000), 1),
    "known": lambda: Scores.known(np.full(1000, 4.5)),
    "normal, far from zero": lambda: Scores.normal(np.full(1000, 1e9), 1e-5),
    "millions of votes": lambda: Scores.beta(np.full(1000, 3e6), 1e6),
    "infinite density": lambda: Scores.beta(np.full(1000, 0.5), 0.5),
    "heavy tails": lambda: Scores.from_distributions([stats.cauchy()] * 60),
}


@pytest.mark.parametrize("kind", IDENTICAL)
@pytest.mark.parametrize("k", [1, 5, 50])
def test_identical_objects_share_evenly(kind, k):
    scores = IDENTICAL[kind]()
    expected = -math.log(math.perm(len(scores), k))
    assert topk.log_probability(scores, range(k)) == close_in_logs(expected)


@pytest.mark.parametrize("k", [1, 4, 50])
@pytest.mark.parametrize("scale", [1e-1, 1, 1e6])
def test_powers_of_one_distribution_follow_plackett_luce(k, scale):
    rng = np.random.default_rng(k)
    weights = scale * np.exp(rng.uniform(0, 8, 80))
    scores = Scores.beta(weights, 1)
    for sequence in (np.argsort(-weights)[:k], np.argsort(weights)[:k]):
        expected = log_plackett_luce(weights, sequence)
        assert topk.log_probability(scores, sequence) == close_in_logs(expected)


@pytest.mark.parametrize(
    "source", [stats.arcsine(0.8, 0.006), stats.gamma(0.3, 7), stats.laplace(1e9, 1e-4)]
)
def test_sharp_scipy_distributions_split_evenly_at_their_median(source):
    scores = Scores.from_distributions([source, source, float(source.median())])
    below = source.cdf(source.median())
    assert topk.probability(scores, [0, 1]) == pytest.approx((1 - below) ** 2 / 2, rel=1e-6)
    assert topk.probability(scores, [2, 0]) == pytest.approx(below**2 / 2, rel=1e-6)


def test_gumbel_scores_follow_plackett_luce():
    places = np.random.default_rng(0).uniform(0, 20, 30)
    scores = Scores.from_distributions([stats.gumbel_r(loc=place) for place in places])
    sequence = np.argsort(places)[:4]
    expected = log_plackett_luce(np.exp(places), sequence)
    assert topk.log_probability(scores, sequence) == close_in_logs(expected)


@pytest.mark.parametrize("gap", [0.3, 8, 40, 300])
@pytest.mark.parametrize("sd", [1e-5, 1, 2])
def test_an_upset_between_two_normals(gap, sd):
    expected = special.log_ndtr(-gap / math.hypot(1, sd))
    scores = Scores.normal([0, gap], [1, sd])
    assert topk.log_probability(scores, [0]) == close_in_logs(expected)
    assert topk.log_probability(scores, [0, 1]) == close_in_logs(expected)


@pytest.mark.parametrize("lead", [500, 20_000])
def test_an_upset_between_betas_with_millions_of_votes(lead):
    weak, strong = stats.beta(4e6, 1e6), stats.beta(4e6 + lead, 1e6 - lead)
    ends = weak.mean() - 10 * weak.std(), strong.mean() + 10 * strong.std()
    expected, _ = integrate.quad(lambda x: weak.pdf(x) * strong.cdf(x), *ends, epsabs=0)
    scores = Scores.from_distributions([weak, strong])
    assert topk.probability(scores, [0]) == pytest.approx(expected, rel=1e-6, abs=0)


def test_an_unlikely_sequence_keeps_its_relative_accuracy():
    lower, upper = np.round(np.array(paper_like(np.random.default_rng(3), 40)) * 200).tolist()
    possible = [o for o in np.argsort(upper).tolist() if upper[o] > max(lower)]
    sequence = possible[:3]
    expected = exact_probability(lower, upper, sequence)
    assert 0 < expected < 1e-9
    scores = Scores.uniform(lower, upper)
    assert topk.log_probability(scores, sequence) == close_in_logs(math.log(expected))


def test_an_interval_far_narrower_than_the_others_is_not_missed():
    lower, upper = [0, 0.3, 0.2, 0.6], [1, 0.3 + 1e-13, 0.9, 0.6 + 1e-15]
    for sequence in ([0, 3, 2, 1], [3, 1], [2], [3, 0]):
        expected = float(exact_probability(lower, upper, sequence))
        assert topk.probability(Scores.uniform(lower, upper), sequence) == pytest.approx(expected)


@pytest.mark.real
def test_reference_fractions(shared):
    lines = (shared / "reference/topk-small.jsonl").read_text().splitlines()
    for case, which in itertools.product(map(json.loads, lines), ["best", "least"]):
        sequence, expected = case[which]["sequence"], Fraction(case[which]["probability"])
        assert exact_probability(case["lower"], case["upper"], sequence) == expected
        value = topk.probability(Scores.uniform(case["lower"], case["upper"]), sequence)
        assert value == pytest.approx(float(expected), rel=1e-6, abs=0)


@pytest.mark.real
def test_reference_optima(shared):
    for row in pd.read_csv(shared / "reference/topk-optima.csv").itertuples():
        scores = Scores.from_frame(pd.read_csv(shared / "reference" / row.file))
        expected = pytest.approx(row.probability, rel=1e-6, abs=0)
        assert topk.probability(scores, row.sequence.split()) == expected
        best = topk.solve(scores, row.k)
        assert (list(best.sequence), best.probability) == (row.sequence.split(), expected)


@pytest.mark.parametrize(
    "heavy", [stats.t(3), stats.t(1.5), stats.pareto(0.5), stats.lognorm(3), stats.levy()]
)
def test_a_heavy_tail_against_a_normal(heavy):
    scores = Scores.from_distributions([heavy, stats.norm(1, 1)])
    wins, _ = integrate.quad(lambda x: heavy.sf(x) * stats.norm.pdf(x, 1), -9, 11, points=[0, 1])
    assert topk.probability(scores, [0]) == pytest.approx(wins, rel=1e-6)
    assert topk.probability(scores, [1, 0]) == pytest.approx(1 - wins, rel=1e-6)
    assert topk.probability(scores.negated(), [1]) == pytest.approx(wins, rel=1e-6)
    assert topk.solve(scores, 2).probability == pytest.approx(max(wins, 1 - wins), rel=1e-6)


@pytest.mark.parametrize("gap", [20, 1000, 1e9])
@pytest.mark.parametrize("sequence", [[1], [1, 0]])
def test_an_upset_between_far_apart_normals(gap, sequence):
    scores = Scores.normal([gap, 0], [0.01, 0.01])
    expected = special.log_ndtr(-gap / 0.01 / math.sqrt(2))
    assert topk.log_probability(scores, sequence) == pytest.approx(expected, rel=1e-10)
    assert topk.probability(scores, sequence) == 0
