import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from chainlab import topk
from chainlab.errors import InputError
from chainlab.studies.topk.visits import final_visits
from chainlab.topk.mcmc import cache
from chainlab.topk.mcmc.loop import Chains
from chainlab.topk.mcmc.sampler import built_in
from chainlab.topk.mcmc.target import build_target

METHODS = ["soliman", "swap", "swap_exp", "resample", "resample_exp", "resample_all"]
EXAMPLE = Path(__file__).parents[3] / "examples" / "nearby_swap.py"
LOWER, UPPER = np.array([0.0, 0.1, 0.3, 0.2]), np.array([1.0, 0.8, 0.9, 0.6])
SMALL = topk.Scores.uniform(LOWER, UPPER)
MIXED = [stats.norm(0.5, 0.3), stats.beta(2, 3), stats.gamma(2, scale=0.2), 0.5, 0.5]
CASES = {
    "uniform": lambda: SMALL,
    "mixed": lambda: topk.Scores.from_distributions(MIXED),
    "tied": lambda: topk.Scores.known([1, 1, 1, 0]),
}


def exact(scores, k):
    sequences = itertools.permutations(range(len(scores)), k)
    return {sequence: topk.probability(scores, sequence) for sequence in sequences}


def fit(visits, law):
    """The p-value of a chi-squared test; 0 if an impossible sequence was visited."""
    possible = [sequence for sequence, chance in law.items() if chance > 0]
    if set(visits) - set(possible):
        return 0.0
    expected = np.array([law[sequence] for sequence in possible])
    expected *= visits.total() / expected.sum()
    return stats.chisquare([visits[sequence] for sequence in possible], expected).pvalue


def many(n=200):
    rng = np.random.default_rng(0)
    lower = rng.random(n)
    return topk.Scores.uniform(lower, lower + rng.random(n), ids=[f"o{i}" for i in range(n)])


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("method", ["swap", "resample_all"])
def test_visits_follow_pr(method, case):
    scores = CASES[case]()
    assert fit(final_visits(scores, 2, method, 10_000, 80), exact(scores, 2)) > 1e-3


@pytest.mark.parametrize("kind", ["uniform", "normal", "beta"])
def test_resample_all_misses_no_object_among_many(kind):
    rng = np.random.default_rng(1)
    first, second = 1 + rng.random(150) / 20, 1 + rng.random(150) / 5
    scores = getattr(topk.Scores, kind)(first, first + second)
    draws = getattr(rng, kind)(first, first + second, (20_000, 150))
    truth = np.argsort(-draws, axis=1)
    visits = np.array(list(final_visits(scores, 3, "resample_all", 20_000, 1).elements()))
    for rank in range(3):
        table = np.array([np.bincount(top[:, rank], minlength=150) for top in (visits, truth)])
        assert stats.chi2_contingency(table[:, table.sum(axis=0) > 10]).pvalue > 1e-3


def test_resample_all_keeps_objects_distinct_where_scores_round_onto_its_thresholds():
    scores = topk.Scores.uniform(np.full(30, 2.0**52), 2.0**52 + np.arange(4, 34))
    assert all(len(set(top)) == 5 for top in final_visits(scores, 5, "resample_all", 5000, 2))


def test_the_weighted_target_is_equation_6_even_where_pr_is_0():
    scores = topk.Scores.uniform([0, 0.1, 0.3, -2], [1, 0.8, 0.9, -1])
    law = {sequence: math.exp(5 * chance) for sequence, chance in exact(scores, 2).items()}
    assert fit(final_visits(scores, 2, "swap_exp", 10_000, 80, beta=5), law) > 1e-3


def swap_with(log_ratio):
    def propose(state, rng):
        first, second = int(rng.random() * state.k), int(rng.random() * len(state.ranking))
        state.ranking[first], state.ranking[second] = state.ranking[second], state.ranking[first]
        return log_ratio

    return topk.Sampler(propose)


def test_a_wrong_acceptance_rule_fails_the_test_that_the_right_one_passes():
    law = exact(SMALL, 2)
    assert fit(final_visits(SMALL, 2, swap_with(0.0), 2000, 40), law) > 1e-3
    assert fit(final_visits(SMALL, 2, swap_with(1.0), 2000, 40), law) < 1e-9


def test_soliman_has_the_steady_state_of_its_published_transition_matrix():
    n, k, law = 4, 2, exact(SMALL, 2)
    grid = (np.arange(4000) + 0.5) / 4000
    cdfs = np.clip((grid - LOWER[:, None]) / (UPPER - LOWER)[:, None], 0, 1)
    beats = np.gradient(cdfs, axis=1) @ cdfs.T

    def passes(ranking, rank, step):
        """Each ranking that one object's walk ends in, its chance, and reverse / forward."""
        upper, p = min(rank, rank + step), 0
        if 0 <= rank + step < n:
            p, moved = beats[ranking[upper + 1], ranking[upper]], list(ranking)
            moved[upper : upper + 2] = ranking[upper + 1], ranking[upper]
            for end, chance, ratio in passes(tuple(moved), rank + step, step):
                yield end, p * chance, ratio * (1 - p) / p
        yield ranking, 1 - p, 1

    def proposals(ranking, count):
        if count == 0:
            yield ranking, 1, 1
            return
        for rank in range(n):
            for middle, chance, ratio in passes(ranking, rank, 1 if rank < k else -1):
                for end, further, more in proposals(middle, count - 1):
                    yield end, chance * further / n, ratio * more

    rankings = list(itertools.permutations(range(n)))
    matrix = np.zeros((len(rankings), len(rankings)))
    for i, ranking in enumerate(rankings):
        for count in range(1, k + 1):
            for end, chance, ratio in proposals(ranking, count):
                accepted = min(1, ratio * law[end[:k]] / law[ranking[:k]])
                matrix[i, rankings.index(end)] += chance / k * accepted
        matrix[i, i] += 1 - matrix[i].sum()
    steady = Counter()
    for ranking, share in zip(rankings, np.linalg.matrix_power(matrix, 2000)[0], strict=True):
        steady[ranking[:k]] += share
    visits = final_visits(SMALL, k, "soliman", 10_000, 300)
    assert fit(visits, steady) > 1e-3
    assert fit(visits, law) < 1e-9


def test_resample_agrees_with_a_plain_simulation_and_not_with_pr():
    chains, law, rng = 10_000, exact(SMALL, 2), np.random.default_rng(0)
    pr, rows = np.zeros((4, 4)), np.arange(chains)
    for sequence, chance in law.items():
        pr[sequence] = chance

    def weigh(score, o):
        own, top = score[rows, o][:, None], np.argsort(-score, axis=1)
        above = np.where(score > own, score, np.inf).min(axis=1)
        below = np.where(score < own, score, -np.inf).max(axis=1)
        gap = np.minimum(above, UPPER[o]) - np.maximum(below, LOWER[o])
        return pr[top[:, 0], top[:, 1]] / gap

    score = rng.uniform(LOWER, UPPER, (chains, 4))
    for _ in range(120):
        o, candidate = rng.integers(4, size=chains), score.copy()
        candidate[rows, o] = rng.uniform(LOWER[o], UPPER[o])
        accepted = rng.random(chains) < weigh(candidate, o) / weigh(score, o)
        score[accepted] = candidate[accepted]
    plain = Counter(map(tuple, np.argsort(-score, axis=1)[:, :2].tolist()))
    visits = final_visits(SMALL, 2, "resample", chains, 120)
    table = np.array([[counts[sequence] for sequence in law] for counts in (plain, visits)])
    assert stats.chi2_contingency(table[:, table.sum(axis=0) > 10]).pvalue > 1e-3
    assert fit(visits, law) < 1e-9


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=5),
    st.sampled_from(METHODS),
    st.integers(1, 5),
)
def test_chains_stay_consistent_with_ties_and_known_scores(cells, method, k):
    lower, width = np.array(cells).T
    scores, k = topk.Scores.uniform(lower, lower + width), min(k, len(cells))
    beta = 3.0 * method.endswith("_exp")
    group = Chains(built_in(method), build_target(scores, k, beta=beta), k, chains=3, seed=0)
    last = group.run(200)[:, -1]
    for ranking, score, _, log_p in zip(*group.states, last, strict=True):
        assert math.exp(log_p) == pytest.approx(topk.probability(scores, ranking[:k]), rel=1e-5)
        assert beta or log_p > -math.inf
        if method != "resample_all":
            assert sorted(ranking) == list(range(len(scores)))
        if method in ("resample", "resample_exp"):
            assert np.all(np.diff(score[ranking]) <= 0)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", CASES)
def test_each_sampler_finds_the_optimum_of_a_small_case(method, case):
    scores = CASES[case]()
    law = exact(scores, 2)
    found = topk.sample(scores, 2, method, steps=300)
    assert found.probability == pytest.approx(max(law.values()), rel=1e-6)
    assert found.probability == pytest.approx(law[found.sequence], rel=1e-6)
    assert found.evaluations <= len(law)


def test_all_samplers_start_alike_and_a_seed_decides_the_rest():
    scores = many()
    runs = [topk.sample(scores, 3, method, steps=200, seed=4) for method in METHODS]
    assert len({run.trace["probability"][0] for run in runs}) == 1
    assert topk.sample(scores, 3, "swap", steps=200, seed=4).trace.equals(runs[1].trace)
    assert not topk.sample(scores, 3, "swap", steps=200, seed=5).trace.equals(runs[1].trace)
    for run in runs:
        assert run.trace["probability"].is_monotonic_increasing
        assert run.trace["step"].iloc[-1] == 200


def test_the_cache_evaluates_each_sequence_once_as_it_grows():
    scores = topk.Scores.uniform(np.zeros(12), np.ones(12))
    assert topk.sample(scores, 3, steps=5000).evaluations == 12 * 11 * 10
    sequences = np.array(list(itertools.permutations(range(30), 3)))
    assert len({cache.fingerprint(sequence) for sequence in sequences}) == len(sequences)


def test_a_sampler_from_a_file_runs_the_same_compiled_or_not(tmp_path):
    plain = tmp_path / EXAMPLE.name
    plain.write_text(EXAMPLE.read_text().replace("@numba.njit\n", ""))
    scores = many()
    compiled, interpreted = (
        topk.sample(scores, 3, topk.load_sampler(path, weighted=True), steps=500)
        for path in (EXAMPLE, plain)
    )
    assert compiled.trace.equals(interpreted.trace)
    assert compiled.trace["probability"][0] == topk.sample(scores, 3, steps=1).trace.probability[0]
    assert compiled.sequence == topk.solve(scores, 3).sequence


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def suggest(state, rng): ...", "no function named propose"),
        ("def propose(state, rng): ...", "return a number"),
        ("def propose(state, rng):\n state.ranking[0] = 99\n return 0", r"\[99, "),
        ("def propose(state, rng):\n state.ranking[:] = 1\n return 0", r"\[1, 1\]"),
    ],
)
def test_a_faulty_sampler_is_named(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=f"mine.*{message}"):
        topk.sample(SMALL, 2, topk.load_sampler(tmp_path / "mine.py"), steps=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 5}, "k is 5"),
        ({"method": "swapexp"}, 'Did you mean "swap_exp"'),
        ({"method": "resample_all_exp"}, "accepts every proposal"),
        ({"method": len}, "Wrap it in topk.Sampler"),
        ({"estimator": "equation"}, "no estimator"),
        ({"steps": 0}, "steps must be"),
        ({"chains": 1000, "steps": 10**7}, "chains x steps"),
        ({"samples": 0.5}, "samples must be"),
        ({"beta": math.nan}, "beta must be"),
        ({"seed": None}, "seed"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        topk.sample(SMALL, **{"k": 2} | options)
