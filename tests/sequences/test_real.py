"""Against figures that other programs gave on the fixed splits of the real samples."""

import functools
import gzip

import pytest

from chainlab import sequences

pytestmark = pytest.mark.real

NAMES = ["brightkite", "wikispeedia", "reuters", "lastfm"]


@functools.cache
def trails(path):
    with gzip.open(path, "rt") as file:
        return [line.split() for line in file]


def perplexity(model, shared, name):
    train, test = (trails(shared / f"data/splits/{name}.{p}.txt.gz") for p in ("train", "test"))
    return model.fit(train).perplexity(test)


def each(*values):
    return pytest.mark.parametrize(("name", "value"), list(zip(NAMES, values, strict=False)))


@each(6.06, 88.53, 230.5, 2015.7)
def test_initial_weights_give_the_authors_figures(shared, name, value):
    model = sequences.Lamp(6, "authors", iterations=0)
    assert perplexity(model, shared, name) == pytest.approx(value, rel=5e-4)


@each(4.88, 37.88, 87.4, 1267.6)
def test_kneser_ney_gives_kenlms_figures(shared, name, value):
    assert perplexity(sequences.KneserNey(5), shared, name) == pytest.approx(value, rel=2e-3)


@each(4.36, 42, 130, 290)
def test_the_default_fit_meets_its_aim(shared, name, value):
    assert perplexity(sequences.Lamp(6), shared, name) < value


@each(2.9, 30)
def test_blend_meets_its_aim(shared, name, value):
    assert perplexity(sequences.Blend(), shared, name) < value
