"""The slides' recency model: repeat the item seen d steps ago, after Simon's copying model."""

import dataclasses
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.sequences import limits
from chainlab.sequences.corpus import Array, Corpus, unigram
from chainlab.sequences.mixture import fit_weights
from chainlab.sequences.model import Model, Scorer
from chainlab.sequences.storage import State

FITTED_EVENTS = 100_000  # plenty for a dozen weights


def bucket_of_lags(longest: int) -> Array:
    """A bucket for each lag from 1: 1, 2, 3 and 4 have their own, then there are two an octave."""
    skipped = np.maximum(np.arange(longest), 0.5)
    return np.unique(np.floor(2 * np.log2(skipped)), return_inverse=True)[1]


@dataclasses.dataclass(eq=False)
class Recency(Model):
    """Repeat the item d <= `order` steps ago with chance w_d, or else draw by frequency."""

    name: ClassVar[str] = "recency"
    order: int = 64

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_ORDER)

    @property
    def weights(self) -> Array:
        """The chance of repeating each lag, most recent first. The rest goes to frequency."""
        return self._state["weights"].copy()

    def _learn(self, corpus: Corpus) -> State:
        events = np.sort(np.random.default_rng(0).permutation(corpus.events)[:FITTED_EVENTS])
        targets, buckets = corpus.items[events], bucket_of_lags(self.order)
        widths = np.bincount(buckets)
        chances = np.zeros((len(widths) + 1, len(events)))
        for lag, bucket in enumerate(buckets, 1):
            chances[bucket] += (corpus.lagged(events, lag) == targets) / widths[bucket]
        # An event's own count is left out of its item's frequency, as it will be for new data.
        frequency = unigram(corpus.counts)
        chances[-1] = frequency[targets] * (1 - 1 / (corpus.counts[targets] + 0.25))
        shares = fit_weights(chances.T, np.full(len(chances), 1 / len(chances)), prior=0.5)
        return {"weights": (shares[:-1] / widths)[buckets], "fresh": shares[-1] * frequency}

    def _scorer(self, corpus: Corpus) -> Scorer:
        def score(positions: Array, targets: Array) -> Array:
            total = self._state["fresh"][targets]
            for lag, weight in enumerate(self.weights, 1):
                repeats = corpus.lagged(positions, lag)[:, None] == targets
                np.add(total, weight, out=total, where=repeats)
            return total

        return score
