"""Each model against its definition or a planted truth."""

import itertools
import os
import subprocess
import sys
import tracemalloc

import lamp_oracle as oracle
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab import sequences
from chainlab.datasets.synthetic.trails import walks
from chainlab.errors import InputError
from chainlab.sequences.blend import gate
from chainlab.sequences.corpus import FOLDS, Corpus
from chainlab.sequences.labels import encode

WEIGHTS = np.array([0.5, 0.1, 0.3, 0.1])
MATRIX = np.random.default_rng(0).dirichlet(np.full(12, 0.2), 12)
PLANTED = oracle.planted_trails(WEIGHTS, MATRIX, trails=400, length=250, seed=1)


def learned_matrix(fit, states):
    # After one item every lag points at it, so the prediction is its row.
    return np.array([fit.predict([state]).loc[list(range(states))] for state in range(states)])


@pytest.mark.parametrize(
    ("make", "definition"),
    [
        (lambda order: sequences.Lamp(order, "authors", 0), oracle.initial_lamp),
        (sequences.NGram, oracle.naive_ngram),
        (sequences.KneserNey, oracle.kneser_ney),
    ],
)
@given(
    trails=st.lists(st.lists(st.integers(0, 5), min_size=2, max_size=30), min_size=1, max_size=12),
    test=st.lists(st.integers(0, 6), min_size=2, max_size=7),
    order=st.integers(1, 4),
)
def test_counting_models_match_their_definitions(make, definition, trails, test, order):
    expected = [definition(trails, order, test[:t], test[t]) for t in range(1, len(test))]
    np.testing.assert_allclose(make(order).fit(trails).probabilities([test]), expected, rtol=1e-6)


@pytest.mark.parametrize("settings", [{}, {"smoothing": "authors", "iterations": 5.5}])
def test_planted_weights_and_matrix_are_recovered(settings):
    fit = sequences.Lamp(order=6, **settings).fit(PLANTED)
    np.testing.assert_allclose(fit.weights, [*WEIGHTS, 0, 0], atol=0.025)
    assert np.abs(learned_matrix(fit, 12) - MATRIX).sum(axis=1).mean() / 2 < 0.04


def test_a_lamp_is_recovered_from_its_own_sample():
    source = sequences.Lamp(order=4).fit(PLANTED)
    copy = sequences.Lamp(order=4).fit([source.sample(100_000, seed=3)])
    np.testing.assert_allclose(copy.weights, source.weights, atol=0.025)


def test_half_steps_fit_the_weights_first_and_never_lose_likelihood():
    fits = [sequences.Lamp(4, "authors", steps).fit(PLANTED) for steps in (0, 0.5, 1, 1.5)]
    assert (np.diff([fit.perplexity(PLANTED) for fit in fits]) < 0).all()
    np.testing.assert_array_equal(fits[1].weights, fits[2].weights)
    np.testing.assert_allclose(learned_matrix(fits[0], 12), learned_matrix(fits[1], 12))


def test_lamp_turns_first_order_on_a_first_order_chain():
    trails = oracle.planted_trails([1], MATRIX, trails=100, length=200, seed=2)
    assert sequences.Lamp().fit(trails).weights[0] > 0.97


@pytest.mark.parametrize("smoothing", ["discount", "authors"])
def test_stationary_is_the_leading_eigenvector_and_the_long_run_share(smoothing):
    fit = sequences.Lamp(4, smoothing).fit(PLANTED[:40])
    rows = [fit.predict([item]) for item in [*fit.vocabulary, "unseen"]]
    steady = np.linalg.matrix_power(np.array(rows), 4096)[0]
    np.testing.assert_allclose(fit.stationary(), steady, atol=1e-9)
    shares = np.bincount(fit.sample(50_000)) / 50_000
    np.testing.assert_allclose(shares[fit.vocabulary], steady[:-1], atol=0.015)


def test_stationary_copes_with_a_long_cycle():
    steady = sequences.FirstOrder().fit([list(range(500)) * 200]).stationary()
    np.testing.assert_allclose(steady.iloc[:-1], 1 / 500, rtol=0.05)


def test_recency_recovers_planted_lags():
    rng, trails = np.random.default_rng(0), []
    for lags in rng.choice([0, 1, 3], (50, 400), p=[0.5, 0.2, 0.3]):
        trail = rng.integers(500, size=400).tolist()
        for time in range(1, 400):
            trail[time] = trail[max(time - lags[time], 0)]
        trails.append(trail)
    weights = sequences.Recency(order=8).fit(trails).weights
    np.testing.assert_allclose(weights, [0.2, 0, 0.3, 0, 0, 0, 0, 0], atol=0.015)


def test_blend_beats_each_of_its_parts():
    train, test = walks(np.random.default_rng(1), items=100, trails=150, phrase=0.2).split()
    parts = [sequences.Lamp(), sequences.KneserNey(), sequences.Recency()]
    best = min(part.fit(train).perplexity(test) for part in parts)
    assert sequences.Blend().fit(train).perplexity(test) < 0.9 * best


def test_blend_learns_a_list_that_only_this_trail_plays():
    rng = np.random.default_rng(0)
    trails = [rng.permutation(200)[:15].tolist() * 4 for _ in range(61)]
    chances = sequences.Blend().fit(trails[:-1]).probabilities(trails[-1:])
    assert chances[:14].mean() < 0.02
    assert chances[16:].min() > 0.9


def test_blend_finds_nothing_in_noise():
    trails = np.random.default_rng(0).integers(20, size=(200, 60)).tolist()
    assert 19.9 < sequences.Blend().fit(trails[:100]).perplexity(trails[100:]) < 21


def test_the_gate_trusts_the_expert_that_its_cue_names():
    rng = np.random.default_rng(0)
    right = rng.integers(2, size=5000)
    chances, active = 0.01 + 0.5 * np.eye(3)[right], np.tile([True, True, False], (5000, 1))
    cues = np.column_stack([right, rng.random(5000)]).astype(np.float32)
    weights = gate.weights(gate.train(chances * active, active, cues, rng), cues, active)
    assert weights[np.arange(5000), right].min() > 0.95
    assert not weights[:, 2].any()


def test_folds_hold_out_new_trails_and_the_ends_of_known_ones():
    corpus = encode([["a"] * 300] * 100, {"a": 0})
    folds = corpus.folds(np.random.default_rng(0))
    np.testing.assert_array_equal(np.bincount(folds), [3000] * FOLDS)
    held = (folds == 0).reshape(100, 300)
    assert {tuple(np.flatnonzero(row)) for row in held} == {
        (),
        tuple(range(300)),
        tuple(range(270, 300)),
    }


def test_lstm_learns_what_lies_two_steps_back():
    rng = np.random.default_rng(0)
    trails = [[f"open {k}", "wait", f"close {k}"] for k in rng.integers(3, size=300)]
    fit = sequences.Lstm(steps=150, units=16).fit(trails)
    assert fit.perplexity(trails) < 1.1  # a first-order chain gets the square root of 3


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_lstm_repeats_whatever_the_number_of_cores():
    program = """
import os, sys, hashlib, numpy as np
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
from chainlab import sequences
trails = np.random.default_rng(0).integers(1500, size=(8, 400)).tolist()
fit = sequences.Lstm(steps=3).fit(trails)
print(hashlib.sha256(b"".join(array.tobytes() for array in fit._state.values())).hexdigest())
"""
    environment = {key: value for key, value in os.environ.items() if key != "PJRT_NPROC"}
    one, many = (
        subprocess.check_output([sys.executable, "-c", program, cores], env=environment)
        for cores in ("1", "64")
    )
    assert one == many


def test_asking_for_a_missing_gpu_is_an_error():
    import jax

    if jax.default_backend() == "gpu":
        pytest.skip("there is one")
    with pytest.raises(InputError, match='no "gpu" device'):
        sequences.Lstm(steps=1, device="gpu").fit([["a", "b"]])


def test_kneser_ney_distrusts_grams_that_never_recur():
    trails = np.random.default_rng(0).integers(50, size=(20, 200)).tolist()
    low, high = (sequences.KneserNey(order).fit(trails).perplexity(trails) for order in (4, 8))
    assert high > 0.8 * low


def test_models_with_one_seed_share_their_held_out_data(monkeypatch):
    folds, original = [], Corpus.folds

    def recording(corpus, rng):
        found = original(corpus, rng)
        if len(found) == 20 * 250:  # not a part that Blend's experts divide again
            folds.append(found)
        return found

    monkeypatch.setattr(Corpus, "folds", recording)
    for model in sequences.Lamp(3), sequences.Blend(), sequences.Lstm(steps=1, units=16):
        model.set_params(seed=5).fit(PLANTED[:20])
    assert len(folds) > 3
    assert all((found == folds[0]).all() for found in folds)


def test_lamp_of_order_one_is_the_first_order_chain():
    lamp, chain = sequences.Lamp(1, seed=5), sequences.FirstOrder(seed=5)
    chances = [model.fit(PLANTED[:20]).probabilities(PLANTED[20:25]) for model in (lamp, chain)]
    np.testing.assert_array_equal(*chances)


@pytest.mark.parametrize("name", ["lamp", "kneser_ney", "recency", "blend"])
def test_scoring_one_long_trail_takes_little_memory(name):
    model = sequences.create(name).fit(PLANTED[:20])
    trail = list(itertools.chain.from_iterable(PLANTED))
    model.perplexity([trail[:9]])
    tracemalloc.start()
    model.perplexity([trail])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.slow
def test_a_seed_fixes_a_fit_on_any_cpu():
    program = """
import numpy as np
from chainlab import sequences
from chainlab.datasets.synthetic.trails import walks
train, test = walks(np.random.default_rng(0), items=200, trails=100, phrase=0.2).split()
for model in sequences.Lamp(), sequences.Blend():
    model.fit(train)
    print(model.parameters, model.accuracy(test), model.sample(50), f"{model.perplexity(test):.4f}")
"""
    plain = {"NUMBA_CPU_NAME": "generic", "OPENBLAS_CORETYPE": "Nehalem"}
    host, other = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings)
        for settings in ({}, plain)
    )
    assert host == other
