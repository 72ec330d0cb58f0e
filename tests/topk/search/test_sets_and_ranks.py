import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from scipy import special
from topk_oracle import (
    every_sequence,
    log_plackett_luce,
    mixed_distributions,
    paper_like,
    small_cases,
)

from chainlab import topk
from chainlab.topk import limits
from chainlab.topk.integration import tabulate
from chainlab.topk.integration.evaluator import build_evaluator
from chainlab.topk.search import dominance
from chainlab.topk.search.references import log_prs

Scores = topk.Scores


def check_against(scores, k, by_sequence):
    by_set, by_rank = Counter(), np.zeros((len(scores), k))
    for sequence, chance in by_sequence.items():
        by_set[frozenset(sequence)] += float(chance)
        by_rank[sequence, range(k)] += float(chance)
    best = topk.best_set(scores, k)
    expected = pytest.approx(max(by_set.values()), rel=1e-6)
    assert best.optimal
    assert (best.probability, by_set[frozenset(best.members)]) == (expected, expected)
    np.testing.assert_allclose(topk.rank_probabilities(scores, k), by_rank, atol=1e-8)
    np.testing.assert_allclose(topk.top_k_probabilities(scores, k), by_rank.sum(axis=1), atol=1e-8)


@given(small_cases())
def test_small_cases_equal_brute_force(case):
    lower, upper, k = case
    check_against(Scores.uniform(lower, upper), k, every_sequence(lower, upper, k))


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_together_equals_enumeration(seed):
    scores = Scores.from_distributions(mixed_distributions(np.random.default_rng(seed), 10))
    sequences = list(itertools.permutations(range(10), 4))
    chances = np.exp(log_prs(build_evaluator(scores, 4), np.array(sequences)))
    check_against(scores, 4, dict(zip(sequences, chances, strict=True)))


def test_betas_equal_plackett_luce():
    weights = [0.4, 1, 1, 3, 20, 7.5]
    sequences = itertools.permutations(range(6), 3)
    chances = {s: math.exp(log_plackett_luce(weights, s)) for s in sequences}
    check_against(Scores.beta(weights, 1), 3, chances)


@pytest.mark.parametrize("upper", [0, 1])
def test_a_thousand_identical_objects(upper):
    scores = Scores.uniform(np.zeros(1000), upper)
    np.testing.assert_allclose(topk.rank_probabilities(scores, 20), 1e-3, rtol=1e-6)
    assert topk.best_set(scores, 20).probability * math.comb(1000, 20) == pytest.approx(1)


def test_a_full_ranking_is_doubly_stochastic():
    table = topk.rank_probabilities(Scores.uniform(*paper_like(np.random.default_rng(0), 100)), 100)
    np.testing.assert_allclose([table.sum(axis=0), table.sum(axis=1)], 1, atol=1e-8)


def test_labels_come_back():
    scores = Scores.uniform([1, 5, 3], [2, 6, 4], ["007", "NA", 3])
    assert topk.best_set(scores, 2).members == ("NA", 3)
    table = topk.rank_probabilities(scores, 2)
    assert table.round(9).to_dict() == {1: {"007": 0, "NA": 1, 3: 0}, 2: {"007": 0, "NA": 0, 3: 1}}


def test_short_time_or_memory_keeps_the_best_set_true(monkeypatch):
    scores = Scores.uniform(*paper_like(np.random.default_rng(1), 500))
    best, early = topk.best_set(scores, 10), topk.best_set(scores, 10, time_limit=0)
    assert (best.optimal, early.optimal) == (True, False)
    assert 0 < early.probability <= best.probability * (1 + 1e-9) < early.upper_bound
    monkeypatch.setattr(limits, "MAX_TABLE", 300_000)
    assert topk.best_set(scores, 10).members == best.members


def test_a_best_set_too_unlikely_for_floats_is_still_the_best():
    scores = Scores.uniform([0] * 3000 + [-1] * 3000, [1] * 3000 + [1.05] * 3000)
    step = 5e-6
    y = np.arange(0.8, 1.05 - step, step) + step / 2
    narrow, wide = y.clip(max=1 - 1e-15), (y + 1) / 2.05  # the two kinds' F

    def log_chance(j):
        """Of a set with j wide scores, by summing over where its lowest score lies."""
        logs = (200 - j) * np.log1p(-narrow) + j * np.log1p(-wide)
        logs += (2800 + j) * np.log(narrow) + (3000 - j) * np.log(wide)
        hazard = (200 - j) * (y < 1) / (1 - narrow) + j / (1.05 - y)
        return special.logsumexp(logs, b=hazard * step)

    best = topk.best_set(scores, 200)
    assert best.optimal and min(best.members) >= 3000
    assert best.log_probability == pytest.approx(max(map(log_chance, range(0, 201, 5))), abs=1e-4)


def test_objects_that_there_is_no_time_to_tabulate_forbid_a_proof(monkeypatch):
    monkeypatch.setattr(dominance, "_SECONDS_AN_ENTRY", 1.0)
    half = np.linspace(0.5, 1, 60)
    scores = Scores.uniform(-half, half)
    for found in (topk.best_set(scores, 3), topk.solve(scores, 3)):
        assert (found.optimal, found.upper_bound) == (False, 1)
    assert found.probability == pytest.approx(topk.probability(scores, found.sequence))


def test_a_crowd_is_not_tabulated_object_by_object(monkeypatch):
    """What let `best_set` overrun its time limit: 20,000 scores times 6,000 points."""
    entries, summed = [], tabulate._summed

    def counted(scores, objects, points):
        entries.append(len(objects) * len(points))
        return summed(scores, objects, points)

    monkeypatch.setattr(tabulate, "_summed", counted)
    rng = np.random.default_rng(0)
    scores = Scores.normal(rng.normal(0, 0.01, 20_000), rng.uniform(0.99, 1.01, 20_000))
    assert not topk.best_set(scores, 200, time_limit=0).optimal
    assert sum(entries) < 10_000_000
