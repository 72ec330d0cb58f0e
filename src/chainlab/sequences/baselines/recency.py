"""The slides' recency model: repeat the item seen d steps ago, after Simon's copying model."""

import dataclasses
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.sequences import limits
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus, unigram
from chainlab.sequences.lags import bucket_of_lags, fit_weights
from chainlab.sequences.model import Model

FITTED_EVENTS = 100_000  # plenty for a dozen weights


@dataclasses.dataclass(eq=False)
class Recency(Model):
    """Repeat the item d <= `order` steps ago with chance w_d, or else draw by frequency.

    An unknown item is not repeated: its lag's weight goes to frequency too.

    Example:
        >>> int(Recency(order=4).fit([list("abcabcabcabc")]).weights.argmax()) + 1
        3
    """

    name: ClassVar[str] = "recency"
    order: int = 64

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_ORDER)

    @property
    def weights(self) -> Floats:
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

    def _repeatable(self, corpus: Corpus, positions: Integers) -> tuple[Integers, Floats, Floats]:
        """Positions x lags: the items and their weights. Then the factor on each fresh draw."""
        items = corpus.lagged(positions[:, None], np.arange(1, self.order + 1, dtype=np.int32))
        unknown = items == corpus.unknown
        factor = 1 + unknown @ self.weights / self._state["fresh"].sum()
        return items, self.weights * ~unknown, factor

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        for block in corpus.blocks(positions, corpus.size + self.order):
            items, weights, factor = self._repeatable(corpus, block)
            rows = np.outer(factor, self._state["fresh"])
            np.add.at(rows, (np.arange(len(block))[:, None], items), weights)
            yield rows

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        for block in corpus.blocks(corpus.events, 8 * self.order):
            items, weights, factor = self._repeatable(corpus, block)
            targets = corpus.items[block]
            repeats = np.einsum("pl,pl->p", weights, items == targets[:, None])
            yield factor * self._state["fresh"][targets] + repeats
