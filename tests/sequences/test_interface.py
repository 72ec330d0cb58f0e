"""What every model promises."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chainlab import sequences
from chainlab.datasets.synthetic.trails import walks
from chainlab.errors import InputError
from chainlab.sequences import UNKNOWN, corpus
from chainlab.sequences.baselines import _lstm_network
from chainlab.sequences.blend import experts

VARIANTS = {name: {"name": name} for name in sequences.MODELS} | {
    "lstm": {"name": "lstm", "steps": 20, "units": 8},
    "authors": {"name": "lamp", "smoothing": "authors"},
}
TRAIN, TEST = walks(np.random.default_rng(0), items=30, trails=60, length=25, phrase=0.2).split()
TRAIN.append(["i0", "only last"])

every_model = pytest.mark.parametrize("variant", VARIANTS)


@functools.cache
def fitted(variant):
    return sequences.create(**VARIANTS[variant]).fit(TRAIN)


def work_in_small_pieces(monkeypatch):
    monkeypatch.setattr(corpus, "BATCH", 40)
    monkeypatch.setattr(corpus, "BLOCK", 200)
    monkeypatch.setattr(experts, "REVIEWED", 7)
    monkeypatch.setattr(_lstm_network, "STRETCH", 32)


def item_by_item(fit, trails):
    for trail in trails:
        for time in range(1, len(trail)):
            chances = fit.predict(trail[:time])
            assert chances.sum() == pytest.approx(1, abs=1e-6)
            assert chances.min() > 0
            yield chances.get(trail[time], chances[UNKNOWN])


@every_model
def test_predict_is_proper_and_reproduces_perplexity(variant):
    trails = [*TEST[:2], ["i1"], [], ["new", "i1", "only last", "newer", "new", "i1"]]
    fit = fitted(variant)
    chances = list(item_by_item(fit, trails))
    np.testing.assert_allclose(fit.probabilities(trails), chances, rtol=1e-4)
    assert fit.perplexity(trails) == pytest.approx(np.exp(-np.mean(np.log(chances))), rel=1e-5)
    assert list(fit.predict([]).index) == [*fit.vocabulary, UNKNOWN]
    assert fit.predict([]).sum() == pytest.approx(1)


@every_model
def test_scoring_learns_nothing_and_keeps_trails_apart(variant, monkeypatch):
    fit = fitted(variant)
    alone = fit.probabilities(TEST[-1:])
    together = fit.probabilities([*TEST, ["unseen"] * 9, TEST[-1]])
    np.testing.assert_allclose(together[-len(alone) :], alone, rtol=1e-4)
    np.testing.assert_array_equal(fit.probabilities(TEST[-1:]), alone)
    assert "unseen" not in fit.vocabulary
    work_in_small_pieces(monkeypatch)
    batched = fit.probabilities([*TEST, ["unseen"] * 9, TEST[-1]])
    np.testing.assert_allclose(batched, together, rtol=1e-4)


@every_model
def test_fitting_again_repeats_and_forgets(variant):
    again = sequences.create(**VARIANTS[variant]).fit([["x", "y"]]).fit(iter(TRAIN))
    np.testing.assert_array_equal(again.probabilities(TEST), fitted(variant).probabilities(TEST))


@every_model
def test_accuracy_agrees_with_recommend(variant, monkeypatch):
    work_in_small_pieces(monkeypatch)
    fit, trails = fitted(variant), [TEST[0], ["i1", "new", "new", "i0"], TEST[1]]
    events = [(trail[:time], trail[time]) for trail in trails for time in range(1, len(trail))]
    listed = [(item, list(fit.recommend(past, 5, ["i0"]).index)) for past, item in events]
    assert not any({"i0", UNKNOWN} & set(best) for _, best in listed)
    expected = {n: np.mean([item in best[:n] for item, best in listed]) for n in (1, 5)}
    assert fit.accuracy(trails, (1, 5), exclude=["i0"]) == pytest.approx(expected)


def test_rare_and_unknown_items_are_never_hits():
    fit = sequences.NGram(1).fit([["a", "rare", "a", "rare", "a", "b"]])
    trails = [["a", "rare"], ["a", "new"], ["a", "b"], ["rare", "a"]]
    assert fit.accuracy(trails, (1, 10), exclude=["rare"]) == {1: 0.5, 10: 0.5}
    assert fit.unknown_share(trails, also=["rare"]) == 0.5
    assert fit.accuracy([["rare", "a"]] * 50, limit=7) == {1: 1, 10: 1}


@pytest.mark.parametrize("variant", ["lamp", "kneser_ney", "recency", "lstm", "blend", "ranker"])
def test_samples_follow_the_model(variant):
    fit = fitted(variant)
    trail = fit.sample(120, seed=1)
    assert len(trail) == 120
    assert set(trail) <= set(fit.vocabulary)
    assert fit.sample(9, seed=1) == fit.sample(9, seed=1) != fit.sample(9, seed=2)
    assert fit.sample(0) == []
    # A sample's surprise is the model's entropy along it, up to noise.
    chances = np.array([fit.predict(trail[:time]) for time in range(1, len(trail))])
    gaps = np.log(fit.probabilities([trail])) - (chances * np.log(chances)).sum(axis=1)
    assert abs(gaps.mean()) < 4 * gaps.std() / np.sqrt(len(gaps))


@every_model
@pytest.mark.parametrize("trails", [[["a", "b"]], [["a", "a"], ["b"]], [list("abcab") * 8]])
def test_the_smallest_data_gives_proper_answers(variant, trails):
    fit = sequences.create(**VARIANTS[variant]).fit(trails)
    assert np.isfinite(list(item_by_item(fit, [["a", "b", "z", "a"]]))).all()


@pytest.mark.parametrize("variant", sorted(set(VARIANTS) - {"lstm"}))
@settings(max_examples=8)
@given(st.lists(st.lists(st.integers(0, 4), max_size=12), max_size=25))
def test_any_trails_give_proper_answers(variant, trails):
    fit = sequences.create(**VARIANTS[variant]).fit([[0, 1], *trails])
    test = [[3, 3, 9, 1, 3]]
    np.testing.assert_allclose(fit.probabilities(test), list(item_by_item(fit, test)), rtol=1e-4)


def test_labels_keep_their_type_and_never_meet_the_unknown():
    fit = sequences.KneserNey().fit([np.array([7, 8]), ("7", "<unknown>", 7)])
    assert fit.vocabulary == [7, 8, "7", "<unknown>"]
    assert [type(label) for label in fit.vocabulary] == [int, int, str, str]
    assert fit.recommend(["7"], 1).index[0] == "<unknown>"
    assert fit.recommend([7], 1).index[0] == 8


@every_model
@pytest.mark.parametrize("trails", [[], [[]], [["a"], ["b"]]])
def test_data_without_a_transition_is_refused(variant, trails):
    with pytest.raises(InputError, match="no transition to learn from"):
        sequences.create(**VARIANTS[variant]).fit(trails)
    with pytest.raises(InputError, match="no transition to score"):
        fitted(variant).perplexity(trails)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: sequences.Lamp().fit(["home", "cart"]), "not a list of items"),
        (lambda: sequences.Lamp().fit([{"a", "b"}]), "not a list of items"),
        (lambda: sequences.Lamp().fit([["a", None]]), "None is not a string or an integer"),
        (lambda: sequences.Lamp().fit([[["a"], ["b"]]]), "strings or integers"),
        (lambda: fitted("lamp").predict("i0"), "not a list of items"),
        (lambda: sequences.Lamp().predict(["a"]), "not fitted"),
        (lambda: sequences.Lamp(order=0), "order must be a whole number from 1"),
        (lambda: sequences.Lamp(order=2.5), "order must be a whole number"),
        (lambda: sequences.KneserNey(order=10**6), "order must be"),
        (lambda: sequences.Lamp(iterations=1.5), 'Half steps belong to smoothing "authors"'),
        (lambda: sequences.Lamp(smoothing="author"), 'Did you mean "authors"'),
        (lambda: sequences.Lstm(steps=10**9), "steps must be"),
        (lambda: sequences.create("kneserney"), 'Did you mean "kneser_ney"'),
        (lambda: sequences.create("first_order", order=2), 'no setting "order"'),
        (lambda: fitted("lamp").sample(-1), "length must be"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


@pytest.mark.parametrize(("fitted", "scored"), [(int, str), (str, int)])
def test_numbers_as_text_are_not_silently_unknown(fitted, scored):
    model = sequences.NGram().fit([list(map(fitted, [1, 2, 3, 1]))])
    with pytest.raises(InputError, match="Convert the items"):
        model.perplexity([list(map(scored, [1, 2]))])
    with pytest.raises(InputError, match="Convert the items"):
        model.predict([scored(1)])
