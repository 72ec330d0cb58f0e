"""Lists, ranks and surprise for every model, against `predict` one history at a time."""

import functools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab import sequences
from chainlab.datasets.synthetic.trails import walks
from chainlab.sequences import UNKNOWN, corpus, ranking

TRAIN, TEST = walks(np.random.default_rng(0), items=200, trails=80, length=12, phrase=0.2).split()
TRAILS = [[], *TEST[:3], ["i1"], [], ["new", "i0", "newer"], TEST[3] * 5, TEST[4]]

every_model = pytest.mark.parametrize("name", sequences.MODELS)


@functools.cache
def fitted(name):
    return sequences.create(name, **{"steps": 20, "units": 8} if name == "lstm" else {}).fit(TRAIN)


def eligible(model, history, exclude_seen):
    chances = model.predict(history).drop(UNKNOWN)
    return chances[~chances.index.isin(history)] if exclude_seen else chances


@every_model
@pytest.mark.parametrize("exclude_seen", [False, True])
def test_recommend_all_lists_the_largest_predictions(name, exclude_seen, monkeypatch):
    monkeypatch.setattr(corpus, "BATCH", 30)
    table = fitted(name).recommend_all(TRAILS, top=4, exclude_seen=exclude_seen)
    assert list(table) == ["history", "rank", "item", "probability"]
    assert table["rank"].tolist() == [1, 2, 3, 4] * len(TRAILS)
    for number, history in enumerate(TRAILS):
        rows, chances = (
            table[table["history"] == number],
            eligible(fitted(name), history, exclude_seen),
        )
        np.testing.assert_allclose(rows["probability"], chances.nlargest(4), rtol=1e-4)
        np.testing.assert_allclose(rows["probability"], chances[rows["item"]], rtol=1e-4)


@every_model
@pytest.mark.parametrize("exclude_seen", [False, True])
def test_evaluate_follows_the_definitions(name, exclude_seen):
    places = []
    for *history, last in (trail for trail in TRAILS + TRAIN[:20] if len(trail) > 1):
        chances = eligible(fitted(name), history, exclude_seen)
        places.append((chances >= chances[last]).sum() if last in chances else 10**9)
    hits = [place for place in places if place <= 5]
    sums = {
        "recall": len(hits),
        "mrr": sum(1 / p for p in hits),
        "ndcg": sum(1 / np.log2(p + 1) for p in hits),
    }
    measured = fitted(name).evaluate(TRAILS + TRAIN[:20], top=5, exclude_seen=exclude_seen)
    assert measured == pytest.approx({key: total / len(places) for key, total in sums.items()})


@every_model
def test_surprise_is_each_trails_log_perplexity(name):
    model = fitted(name)
    bits = [np.log2(model.perplexity([trail])) if len(trail) > 1 else np.nan for trail in TRAILS]
    np.testing.assert_allclose(model.surprise(TRAILS), bits, rtol=1e-4)


@every_model
def test_no_prediction_depends_on_the_item_that_came(name):
    """Whatever a trail's last item is, its probability is the one given before it was known."""
    model, history = fitted(name), TEST[0][:-1]
    found = model.last_items([[*history, item] for item in model.vocabulary])
    np.testing.assert_allclose(found.probabilities, model.predict(history).iloc[:-1], rtol=1e-4)


def test_ties_count_against_the_model():
    model = sequences.NGram(1).fit([["a", "b"], ["a", "c"], ["a", "d"]])
    assert model.evaluate([["a", "b"]], top=2)["recall"] == 0
    assert model.evaluate([["a", "b"]], top=3) == {"recall": 1, "mrr": 1 / 3, "ndcg": 0.5}


def test_a_list_is_short_when_few_items_are_left():
    model = sequences.NGram().fit([[1, 2, "3"]])
    table = model.recommend_all([[1, 2, "3"], [1]], top=10**6, exclude_seen=True)
    assert table.drop(columns="probability").values.tolist() == [[1, 1, 2], [1, 2, "3"]]
    pd.testing.assert_index_equal(model.recommend_all([]).columns, table.columns)


@given(
    st.integers(0, 10**6), st.integers(1, 3000), st.integers(1, 400), st.sampled_from([2, 10**6])
)
def test_the_best_items_are_those_of_a_full_sort(seed, size, top, levels):
    row = np.random.default_rng(seed).integers(-1, levels, size).astype(float)
    expected = sorted(np.flatnonzero(row >= 0), key=lambda item: -row[item])[:top]
    assert next(ranking.best(row[None], top)).tolist() == expected


def test_standard_errors_cover_the_true_measures():
    rng, places = np.random.default_rng(0), np.arange(1.0, 41)
    true = ranking.measures(places, 10)
    samples = [ranking.measures(rng.choice(places, 500), 10) for _ in range(1000)]
    for name, (value, _) in true.items():
        assert (
            0.92 < np.mean([abs(s[name][0] - value) < 1.96 * s[name][1] for s in samples]) < 0.975
        )
