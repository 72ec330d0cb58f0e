"""Ranker on planted tastes, with controls that nothing leaks."""

import functools

import numpy as np
import pytest

from chainlab import sequences
from chainlab.data.trails import Trails
from chainlab.sequences.ranker import network

ITEMS, SHELF = 600, 30


def shelves(trails, seed):
    """Each user takes ten items from one shelf of thirty, in no order, and none twice."""
    rng = np.random.default_rng(seed)
    firsts = SHELF * rng.integers(ITEMS // SHELF, size=trails)
    return [(first + rng.permutation(SHELF)[:10]).tolist() for first in firsts]


def split_last(trails):
    return Trails(**vars(Trails.from_sequences(trails)) | {"last": True}).split()


@functools.cache
def fitted():
    return sequences.Ranker().fit(split_last(shelves(600, seed=0))[0])


def test_it_finds_the_shelf_and_knows_that_nothing_is_taken_twice():
    test = shelves(400, seed=1)
    # At best, the last item is one of 21 that are equally likely.
    assert fitted().evaluate(test, top=21)["recall"] > 0.97
    assert 21 < np.exp(-np.log(fitted().last_items(test).probabilities).mean()) < 26


def test_it_learns_repeats_where_there_are_some():
    rng = np.random.default_rng(0)
    trails = [rng.permutation(200)[:4].tolist() * 4 for _ in range(400)]
    assert sequences.Ranker().fit(trails[:300]).evaluate(trails[300:], top=1)["recall"] > 0.95


def test_shuffled_last_items_score_at_chance():
    trails = shelves(600, seed=0)
    lasts = np.random.default_rng(0).permutation([trail[-1] for trail in trails]).tolist()
    train, test = split_last(
        [[*trail[:-1], last] for trail, last in zip(trails, lasts, strict=True)]
    )
    assert train == split_last(trails)[0]  # so the model, and every recommendation, is the same
    chance = 10 / ITEMS
    recall = fitted().evaluate(test, exclude_seen=True)["recall"]
    assert abs(recall - chance) < 3 * (chance / len(test)) ** 0.5


def test_it_finds_nothing_in_noise():
    trails = np.random.default_rng(0).integers(200, size=(400, 20)).tolist()
    assert 198 < sequences.Ranker().fit(trails[:300]).perplexity(trails[300:]) < 240


def test_the_networks_gradient_is_the_slope_of_its_loss():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(5, 4, 3)), rng.normal(size=(5, 2))
    offsets, answers, units = rng.random((5, 4)), rng.integers(4, size=5), network.HIDDEN + 1
    shapes = {"candidate": (3, units), "history": (2, units), "bias": units, "outer": units}
    state = {name: rng.normal(0, 0.3, shape) for name, shape in shapes.items()}

    def loss(state):
        logits = network._forward(state, *inputs)[1] + offsets
        return np.mean(np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(5), answers])

    for name, slope in network._gradient(state, *inputs, offsets, answers).items():
        step = 1e-7 * rng.normal(size=slope.shape)
        change = loss(state | {name: state[name] + step}) - loss(state)
        assert change == pytest.approx((slope * step).sum(), rel=1e-4)
