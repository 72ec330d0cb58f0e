"""Every pair of items seen within k lags, looked up once so that fitting only gathers and sums."""

import dataclasses

import numpy as np

from chainlab.errors import InputError
from chainlab.sequences import limits, memory
from chainlab.sequences.arrays import Flags, Floats, Integers
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.lamp import pair_loops

BYTES_AN_EVENT = 48  # of its folds and masks
BYTES_AN_ITEM = 1100  # of its latent classes


@dataclasses.dataclass(frozen=True)
class Pairs:
    """The distinct (source, target) pairs, and which of them each event has at each lag."""

    events: Integers  # positions in the corpus, sorted by target
    at: Integers  # events x lags: the pair's number
    sources: Integers  # by pair
    ends: Integers  # the pairs of target j are ends[j]:ends[j + 1]

    @classmethod
    def within(cls, corpus: Corpus, order: int, lag_bytes: int, pair_bytes: int) -> "Pairs":
        """The pairs of a corpus, if a fit has so many bytes for each event's lag and each pair."""
        count = len(corpus.events)
        if count * order > limits.MAX_LAGGED_EVENTS:
            raise InputError(
                f"{count:,} events at order {order} are past the limit of "
                f"{limits.MAX_LAGGED_EVENTS:,} for events x order. Lower the order."
            )
        most = min(count * order, corpus.size**2)
        work = f"LAMP of order {order} on {count:,} events of {corpus.size - 1:,} items"
        cure = "Lower the order, or merge rare items with min_count."
        later = lag_bytes * count * order + BYTES_AN_EVENT * count + BYTES_AN_ITEM * corpus.size
        memory.require(4 * (count * order + most) + later, work, cure)
        arrivals = np.bincount(corpus.items[corpus.events], minlength=corpus.size)
        events, at = np.empty(count, np.int64), np.empty((count, order), np.int32)
        sources, ends = np.empty(most, np.int32), np.zeros(corpus.size + 1, np.int64)
        slot = np.cumsum(arrivals) - arrivals
        pair_loops.number_pairs(corpus.items, corpus.depth, slot, events, at, sources, ends)
        sources.resize(ends[-1], refcheck=False)
        memory.require(pair_bytes * len(sources) + later, work, cure, at.nbytes + sources.nbytes)
        return cls(events, at, sources, ends)

    def targets(self, where: Flags) -> Integers:
        """The targets of the pairs that a mask picks."""
        items = np.arange(len(self.ends) - 1, dtype=np.int32)
        return np.repeat(items, np.diff(self.ends))[where]

    def expect(self, use: Flags, chances: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The E-step on the events in `use`: each pair's count, and its sum of squared shares."""
        counts, squares = np.zeros((2, len(self.sources)), np.float32)
        pair_loops.expect(self.at, use, chances, weights, counts, squares)
        return counts, squares
