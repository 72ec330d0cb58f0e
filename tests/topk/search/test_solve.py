import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from topk_oracle import (
    every_sequence,
    log_plackett_luce,
    mixed_distributions,
    paper_like,
    small_cases,
)

from chainlab import topk
from chainlab.errors import InputError
from chainlab.topk.integration.evaluator import build_evaluator
from chainlab.topk.integration.score_range import sequence_band
from chainlab.topk.search import bounds
from chainlab.topk.search.branch_and_bound import Search
from chainlab.topk.search.dominance import build_contest
from chainlab.topk.search.local_search import good_sequence
from chainlab.topk.search.references import log_prs

Scores = topk.Scores

KINDS = {
    "uniform": lambda rng, n: Scores.uniform(*paper_like(rng, n)),
    "nested": lambda rng, n: Scores.uniform(-(half := rng.random(n)), half + rng.random(n) / 5),
    "rounded": lambda rng, n: Scores.uniform(*np.round(paper_like(rng, n), 1)),
    "normal": lambda rng, n: Scores.normal(rng.normal(size=n) / 2, rng.uniform(0.02, 1.5, n)),
    "beta": lambda rng, n: Scores.beta(rng.integers(1, 12, n), rng.integers(1, 6, n) - 0.5),
    "mixed": lambda rng, n: Scores.from_distributions(mixed_distributions(rng, n)),
}


def close(value):
    return pytest.approx(value, rel=1e-6, abs=0)


@pytest.mark.parametrize("method", ["solve", "exhaustive", "branch_and_bound"])
@given(case=small_cases())
def test_the_optimum_equals_brute_force(method, case):
    lower, upper, k = case
    exact = every_sequence(lower, upper, k)
    best = getattr(topk, method)(Scores.uniform(lower, upper), k)
    assert best.optimal
    assert exact[best.sequence] == max(exact.values())
    assert best.upper_bound == best.probability == close(float(exact[best.sequence]))


@given(small_cases(), st.integers(2, 25))
def test_the_m_best_equal_brute_force(case, m):
    lower, upper, k = case
    exact = every_sequence(lower, upper, k)
    expected = sorted(filter(None, exact.values()), reverse=True)[:m]
    found = topk.best_sequences(Scores.uniform(lower, upper), k, m)
    assert [exact[solution.sequence] for solution in found] == expected
    assert [solution.probability for solution in found] == close([float(p) for p in expected])
    assert len({solution.sequence for solution in found}) == len(found)
    assert all(solution.optimal for solution in found)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(2))
def test_the_m_best_of_every_kind_equal_enumeration(kind, seed):
    scores = KINDS[kind](np.random.default_rng(seed), 10)
    sequences = np.array(list(itertools.permutations(range(10), 4)))
    expected = np.sort(log_prs(build_evaluator(scores, 4), sequences))[::-1]
    found = topk.best_sequences(scores, 4, 12)
    assert [solution.log_probability for solution in found] == pytest.approx(
        expected[:12], abs=1e-6
    )
    assert topk.solve(scores, 4).log_probability == pytest.approx(expected[0], abs=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_solve_agrees_with_the_prefix_search_in_fewer_nodes(kind):
    scores = KINDS[kind](np.random.default_rng(5), 28)
    ours, reference = topk.solve(scores, 5), topk.branch_and_bound(scores, 5)
    assert ours.optimal
    assert ours.probability == close(reference.probability)
    assert ours.probability == close(topk.probability(scores, ours.sequence))
    assert ours.nodes < reference.nodes


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("table", [bounds._TABLE, 25_000])
def test_the_bound_drops_no_sequence_above_a_threshold(kind, table, monkeypatch):
    monkeypatch.setattr(bounds, "_TABLE", table)
    scores = KINDS[kind](np.random.default_rng(7), 22)
    contest = build_contest(scores, sequence_band(scores, 6, -40.0), 6)
    value, guide = good_sequence(contest, 6, math.inf)

    def found(tables):
        return {rows for _, rows in Search(contest, tables, 6, value - 1).run(math.inf)}

    tables = bounds.build_bounds(contest, guide, math.inf)
    everything = found(None)
    assert guide in everything
    assert found(tables) == everything
    assert found(tables._replace(log_scale=tables.log_scale - 3)) < everything  # an unsafe bound


@pytest.mark.parametrize(("shift", "scale"), [(50_000, 30_000), (0, 1e-9), (-1e6, 1), (0, 1e200)])
def test_answers_ignore_shift_and_scale(shift, scale):
    rng = np.random.default_rng(0)
    lower, upper = np.round(np.array(paper_like(rng, 200)) * 4096) / 4096
    makers = [
        lambda c, s: Scores.uniform(c + s * lower, c + s * upper),
        lambda c, s: Scores.normal(c + s * lower[:40], s * (upper - lower)[:40]),
    ]
    for make in makers:
        plain, moved = make(0, 1), make(shift, scale)
        best, same = topk.solve(plain, 4), topk.solve(moved, 4)
        assert (same.sequence, same.probability) == (best.sequence, close(best.probability))
        assert topk.probability(moved, best.sequence) == close(best.probability)
        assert topk.best_set(moved, 4).probability == close(topk.best_set(plain, 4).probability)
        ranks = [topk.rank_probabilities(scores, 4) for scores in (plain, moved)]
        np.testing.assert_allclose(*ranks, atol=1e-8)


@pytest.mark.parametrize("k", [5, 50])
@pytest.mark.parametrize("upper", [0, 1])
def test_a_thousand_identical_objects(k, upper):
    found = topk.best_sequences(Scores.uniform(np.zeros(1000), upper), k, 2)
    assert found[0].sequence != found[1].sequence
    for solution in found:
        assert solution.optimal
        assert solution.probability == close(1 / math.perm(1000, k))


def test_fifty_of_a_plackett_luce_crowd_are_in_order_of_weight():
    weights = np.random.default_rng(0).uniform(1, 50, 300)
    best = topk.solve(Scores.beta(weights, 1), 50)
    assert best.optimal
    assert list(best.sequence) == np.argsort(-weights)[:50].tolist()
    assert best.probability == close(math.exp(log_plackett_luce(weights, best.sequence)))


@pytest.mark.parametrize("time_limit", [0, 0.02, 0.15])
def test_a_search_cut_short_brackets_the_optimum(time_limit):
    scores = Scores.uniform(*paper_like(np.random.default_rng(1), 1000))
    best, early = topk.solve(scores, 12), topk.solve(scores, 12, time_limit)
    assert best.optimal
    assert early.probability == close(topk.probability(scores, early.sequence))
    assert 0 < early.probability <= best.probability * (1 + 1e-8) <= early.upper_bound * (1 + 2e-8)
    assert time_limit or not early.optimal


def test_a_large_k_gets_an_answer_and_a_bound():
    scores = Scores.uniform(*paper_like(np.random.default_rng(1), 1000))
    for found in (topk.solve(scores, 50, 0.3), topk.branch_and_bound(scores, 50, 0)):
        assert not found.optimal
        assert 0 < found.probability < found.upper_bound < 1
        assert found.probability == close(topk.probability(scores, found.sequence))


@pytest.mark.real
@pytest.mark.parametrize("name", ["majors", "lowest majors", "videos", "books"])
def test_real_scores_against_simulation(shared, name):
    rng = np.random.default_rng(0)
    if "majors" in name:
        table = pd.read_csv(shared / "data/scores/college-majors.csv")
        scores = Scores.uniform(table.P25th, table.P75th)
        scores = scores.negated() if "lowest" in name else scores
        drawn = rng.uniform(scores.lower, scores.upper, (2000, len(scores)))
    else:
        if name == "videos":
            table = pd.read_csv(shared / "data/comedy/video-votes.csv")
            a, b = table.wins + 1, table.losses + 1
        else:
            stars = pd.read_csv(shared / "data/scores/books.csv").filter(like="ratings_")
            a, b = stars @ np.arange(5) + 1, stars @ np.arange(5)[::-1] + 1
        scores, drawn = Scores.beta(a, b), rng.beta(a, b, (2000, len(a)))
    best = topk.solve(scores, 10)
    assert best.optimal
    assert best.probability == close(topk.probability(scores, best.sequence))
    top = np.argpartition(-drawn, 10)[:, :10]
    shares = np.bincount(top.ravel(), minlength=len(scores)) / len(top)
    np.testing.assert_allclose(topk.top_k_probabilities(scores, 10), shares, atol=0.04)
    chosen = topk.best_set(scores, 10)
    assert chosen.optimal
    assert np.isin(top, chosen.members).all(axis=1).mean() == pytest.approx(
        chosen.probability, abs=4 * math.sqrt(chosen.probability / len(top)) + 1e-3
    )


def test_runners_up_reach_far_down_the_objects():
    weights = np.array([500, 400, *np.random.default_rng(0).uniform(1, 2, 150)])
    pairs = itertools.permutations(range(len(weights)), 2)
    expected = sorted((log_plackett_luce(weights, pair) for pair in pairs), reverse=True)[:400]
    found = topk.best_sequences(Scores.beta(weights, 1), 2, 400)
    assert [solution.log_probability for solution in found] == pytest.approx(expected, abs=1e-6)
    assert all(solution.optimal for solution in found)


@pytest.mark.slow
def test_two_hundred_of_a_million_do_not_underflow():
    scores = Scores.uniform(np.zeros(10**6), 1)
    expected = -math.log(math.perm(10**6, 200))
    band = sequence_band(scores, 200, expected - 20)
    contest = build_contest(scores, band, 200)
    ((value, _),) = Search(contest, None, 200, -math.inf).run(math.inf)
    assert [value, good_sequence(contest, 200, 0)[0]] == pytest.approx([expected] * 2, abs=1e-5)


@pytest.mark.parametrize("kind", ["normal", "nested"])
def test_tuned_bounds_are_lower_and_drop_nothing(kind):
    scores = KINDS[kind](np.random.default_rng(7), 22)
    contest = build_contest(scores, sequence_band(scores, 6, -40.0), 6)
    value, guide = good_sequence(contest, 6, math.inf)
    plain, tuned = (
        Search(contest, bounds.build_bounds(contest, guide, math.inf, tuned), 6, value - 1)
        for tuned in (False, True)
    )
    assert value <= tuned.log_bound < plain.log_bound
    assert {rows for _, rows in tuned.run(math.inf)} == {rows for _, rows in plain.run(math.inf)}


@pytest.mark.parametrize("search", [topk.solve, topk.best_set])
def test_a_spike_that_floats_cannot_resolve_is_refused_not_lost(search):
    """Half of each score lies within 1e-300 of an end. The second is the higher 11 times in 18."""
    with pytest.raises(InputError, match="too sharp a spike"):
        search(Scores.beta([0.001, 0.002], 0.001), 1)
