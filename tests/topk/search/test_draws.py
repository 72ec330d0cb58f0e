import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from chainlab import topk
from chainlab.errors import InputError
from chainlab.topk.search import counting

Scores = topk.Scores


def every_order(table):
    """The chance of each full ranking, with ties in each draw ordered in every way."""
    chances = Counter()
    for row in table:
        orders = itertools.permutations(range(len(row)))
        fitting = [order for order in orders if (np.diff(row[list(order)]) <= 0).all()]
        chances.update(dict.fromkeys(fitting, 1 / len(fitting) / len(table)))
    return chances


@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from([1, 2, 4, 1000]), st.booleans())
def test_every_question_equals_brute_force(seed, n, values, lowest):
    rng = np.random.default_rng(seed)
    table, k = rng.integers(0, values, (12, n)) - 1.0, int(rng.integers(1, n + 1))
    draws = Scores.draws(-table).negated() if lowest else Scores.draws(table)
    sequences, sets, ranks = Counter(), Counter(), np.zeros((n, n))
    for order, chance in every_order(table).items():
        sequences[order[:k]] += chance
        sets[frozenset(order[:k])] += chance
        ranks[order, range(n)] += chance

    found = topk.best_sequences(draws, k, 8)
    expected = pytest.approx([chance for _, chance in sequences.most_common(8)])
    assert [one.probability for one in found] == expected
    assert [sequences[one.sequence] for one in found] == expected
    assert len({one.sequence for one in found}) == len(found)
    assert topk.probability(draws, range(k)) == pytest.approx(sequences[tuple(range(k))])
    best = topk.best_set(draws, k)
    assert [best.probability, sets[frozenset(best.members)]] == pytest.approx(
        [max(sets.values())] * 2
    )
    np.testing.assert_allclose(topk.rank_probabilities(draws, k), ranks[:, :k], atol=1e-12)
    np.testing.assert_allclose(topk.top_k_probabilities(draws, k), ranks[:, :k].sum(axis=1))
    quantiles = (ranks.cumsum(axis=1)[:, :, None] < np.array([0.5, 0.25, 0.75]) - 1e-9).sum(axis=1)
    assert (topk.rank_intervals(draws, 0.5) == quantiles + 1).all(axis=None)

    for search, chances, key in (
        (counting._Sequences, sequences, tuple),
        (counting._Sets, sets, frozenset),
    ):
        hurried = search(draws, k)
        hurried.nodes = 1
        ((objects, estimate),) = hurried.estimates(1, -math.inf)
        assert math.exp(estimate["log_probability"]) == pytest.approx(chances[key(objects)])
        assert not estimate["optimal"]


def test_scores_that_differ_in_their_last_bit_are_not_tied():
    row = 1 + np.random.default_rng(0).permutation(300) * 2.0**-52
    found = topk.rank_intervals(Scores.draws([row, row]))
    assert (found.to_numpy() == stats.rankdata(-row)[:, None]).all()


def test_correlation_is_kept():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(20_000, 1)) + rng.normal([0.1, 0], 0.05, (20_000, 2))
    best = topk.solve(Scores.draws(table), 1)
    assert best.optimal and abs(best.probability - stats.norm.cdf(2**0.5)) < 3 * best.error < 0.01


@pytest.mark.parametrize("memory", [0, 0.9])
def test_errors_cover_the_truth_and_a_dead_heat_is_not_proved(memory):
    rng = np.random.default_rng(0)
    covered = proved = 0
    for _ in range(200):
        table = signal.lfilter([1], [1, -memory], rng.normal(size=(1000, 3)), axis=0)
        draws = Scores.draws(table)
        share = topk.probability(draws, [0])
        covered += abs(share - 1 / 3) < 1.96 * draws.standard_error(share)
        proved += topk.solve(draws, 1).optimal + topk.best_set(draws, 2).optimal
    assert covered >= 184 and proved <= 3
    assert memory or covered < 198


def test_too_few_draws_prove_nothing():
    for count, optimal in ((4, False), (40, True)):
        best = topk.solve(Scores.draws([[2, 1, 0]] * count), 2)
        assert (best.sequence, best.probability, best.optimal) == ((0, 1), 1, optimal)
    best = topk.solve(Scores.draws(np.random.default_rng(0).normal(size=(500, 60))), 10)
    assert (best.probability, best.optimal) == (pytest.approx(1 / 500), False)
    assert best.error > best.probability and best.upper_bound > 3 * best.probability


def test_a_sorted_table_is_not_taken_for_a_slow_chain():
    found = topk.best_sequences(Scores.draws([[2, 1]] * 700 + [[1, 2]] * 300), 2, 5)
    assert [(one.probability, one.optimal) for one in found] == [
        (pytest.approx(0.7), True),
        (pytest.approx(0.3), True),
    ]


def test_frames_and_xarrays_name_their_objects():
    xarray, polars = pytest.importorskip("xarray"), pytest.importorskip("polars")
    values = np.random.default_rng(0).normal([0, 9, 5], size=(2, 20, 3))
    frame = pd.DataFrame(values.reshape(40, 3), columns=["a", "b", "c"])
    array = xarray.DataArray(values, dims=["chain", "draw", "team"], coords={"team": list("abc")})
    stacked = array.stack(sample=["chain", "draw"])
    for table in (frame, polars.from_pandas(frame), frame.to_dict("list"), array, array.T, stacked):
        assert topk.solve(Scores.draws(table), 3).sequence == ("b", "c", "a")
    frame.attrs["draws"] = True  # as `read_scores` marks it
    assert topk.solve(frame, 3).sequence == ("b", "c", "a")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Scores.draws([[1, 2], [3, np.nan]], "xy"), 'Draw 2 has nan for "y"'),
        (lambda: Scores.draws([1, 2, 3]), r"shape \(3,\)"),
        (lambda: Scores.draws([[1, 2, 3]]), "two or more draws"),
        (lambda: Scores.draws(pd.DataFrame({"id": ["x", "y"], "v": 1})), "must be numbers"),
        (lambda: Scores.draws(np.eye(2), ["x"]), "1 ids for 2"),
        (lambda: topk.exhaustive(Scores.draws(np.eye(2)), 1), "joint draws"),
        (lambda: topk.solve(pd.DataFrame({"x": [1, 2], "y": [2, 1]}), 1), "Scores.draws"),
    ],
)
def test_bad_draws_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.real
def test_a_real_bootstrap_is_not_independent_normals(shared):
    table = pd.read_csv(shared / "data/scores/alpaca-draws.csv")
    joint = topk.top_k_probabilities(Scores.draws(table), 1)
    apart = topk.top_k_probabilities(Scores.normal(table.mean(), table.std()), 1)
    leads = table.idxmax(axis=1).value_counts(normalize=True).reindex(table.columns, fill_value=0)
    np.testing.assert_allclose(joint, leads, atol=1e-3)
    assert (apart > 2.5 * joint)[joint > 0.01].any()


def test_a_column_that_numbers_the_draws_is_no_object():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    with pytest.raises(InputError, match='"run" counts up'):
        Scores.draws(table.assign(run=np.arange(40) % 10))


def test_the_dimension_with_names_holds_the_objects():
    xarray = pytest.importorskip("xarray")
    array = xarray.DataArray(np.eye(2, 5), {"team": ["a", "b"]}, ["team", "resample"])
    assert Scores.draws(array).ids == ("a", "b")
