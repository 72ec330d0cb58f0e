"""An unknown item is no evidence for another."""

import functools
from pathlib import Path

import numpy as np
import pytest

from chainlab import sequences
from chainlab.data.trails import RARE
from chainlab.sequences import UNKNOWN

SAVED = Path(__file__).parent / "saved"


def sticky(trails, seed):
    """Trails that mostly stay on their item, from which a model learns to repeat anything."""
    rng = np.random.default_rng(seed)
    return [np.repeat(rng.integers(300, size=6), 5).astype(str).tolist() for _ in range(trails)]


def with_junk(trails, share):
    spoilt = round(share * len(trails))
    junk = [[f"junk {t} {i}" for i in range(len(trails[t]))] for t in range(spoilt)]
    return junk + trails[spoilt:]


@functools.cache
def fitted(name):
    settings = {"steps": 60, "units": 16} if name == "lstm" else {}
    return sequences.create(name, **settings).fit(sticky(200, seed=0))


@pytest.mark.parametrize("name", sequences.MODELS)
def test_junk_makes_perplexity_worse_and_leaves_that_of_known_items(name):
    model, test = fitted(name), sticky(20, seed=1)
    none, half, whole = (model.perplexity(with_junk(test, share)) for share in (0, 0.5, 1))
    assert none < half < whole
    assert whole > len(model.vocabulary)
    known = model.perplexity(with_junk(test, 0.5), known_only=True)
    assert known == pytest.approx(model.perplexity(test[10:], known_only=True), rel=1e-4)
    assert np.isnan(model.perplexity(with_junk(test, 1), known_only=True))


@pytest.mark.parametrize("file", sorted(SAVED.glob("*.npz")), ids=lambda file: file.stem)
@pytest.mark.parametrize("history", ["x", "x y z w v u t s", "i1 x i1 y i1", "x i1 y i1 z"])
def test_saved_models_do_not_expect_an_unknown_item_again(file, history):
    chances = sequences.load(file).predict(history.split())
    assert chances.sum() == pytest.approx(1, abs=1e-6)
    assert chances[UNKNOWN] < 0.5 / len(chances)


def test_the_rare_item_is_not_known_and_never_a_hit():
    model = sequences.NGram(1).fit([["a", RARE, RARE, RARE, "a", "b"]])
    trails = [["a", "b"], [RARE] * 9]
    assert model.perplexity(trails, known_only=True) == model.perplexity(trails[:1])
    assert model.accuracy(trails)[10] == 1 / 9
    assert model.evaluate(trails)["recall"] == 0.5
    assert RARE not in model.recommend([RARE]).index
