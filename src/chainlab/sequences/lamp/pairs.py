"""Every pair of items seen within k lags, looked up once so that fitting only gathers and sums."""

import dataclasses

import numpy as np

from chainlab.errors import InputError
from chainlab.sequences import limits
from chainlab.sequences.corpus import Array, Corpus
from chainlab.sequences.lamp import pair_loops as kernels


@dataclasses.dataclass(frozen=True)
class Pairs:
    events: Array  # positions in the corpus, sorted by target
    at: Array  # events x lags: the pair's number
    sources: Array  # by pair
    ends: Array  # the pairs of target j are ends[j]:ends[j + 1]

    @classmethod
    def within(cls, corpus: Corpus, order: int) -> "Pairs":
        count = len(corpus.events)
        if count * order > limits.MAX_LAGGED_EVENTS:
            raise InputError(
                f"{count:,} events at order {order} are past the limit of "
                f"{limits.MAX_LAGGED_EVENTS:,} for events x order. Lower the order."
            )
        arrivals = np.bincount(corpus.items[corpus.events], minlength=corpus.size)
        events, at = np.empty(count, np.int64), np.empty((count, order), np.int32)
        sources, ends = np.empty(count * order, np.int32), np.zeros(corpus.size + 1, np.int64)
        slot = np.cumsum(arrivals) - arrivals
        kernels.number_pairs(corpus.items, corpus.depth, slot, events, at, sources, ends)
        return cls(events, at, sources[: ends[-1]], ends)

    def targets(self, where: Array) -> Array:
        """The targets of the pairs that a mask picks."""
        items = np.arange(len(self.ends) - 1, dtype=np.int32)
        return np.repeat(items, np.diff(self.ends))[where]

    def expect(self, use: Array, chances: Array, weights: Array) -> tuple[Array, Array]:
        """The E-step on the events in `use`: each pair's count, and its sum of squared shares."""
        counts, squares = np.zeros((2, len(self.sources)), np.float32)
        kernels.expect(self.at, use, chances, weights, counts, squares)
        return counts, squares
