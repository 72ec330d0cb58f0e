"""Trails as flat arrays of item numbers, which is what the models work on."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from chainlab.sequences.arrays import Flags, Floats, Integers

FOLDS = 10
LONG_TRAIL = 200  # items; from here on, a trail may be held out in stretches
BATCH = 100_000  # items that a model is handed at a time, unless one trail is longer
BLOCK = 1_000_000  # numbers that a model computes at a time


@dataclass(frozen=True)
class Corpus:
    """Trails laid end to end. Items are numbered below `size`; the last number is the unknown."""

    items: Integers
    depth: Integers  # how many items of its own trail precede each item
    size: int

    @classmethod
    def of_lengths(cls, items: Integers, lengths: Integers, size: int) -> "Corpus":
        """Cut `items` into trails of these lengths."""
        starts = np.cumsum(lengths) - lengths
        depth = np.arange(len(items)) - np.repeat(starts, lengths)
        return cls(items, depth.astype(np.int32), size)

    @property
    def unknown(self) -> int:
        """The number of every item that training did not see."""
        return self.size - 1

    @functools.cached_property
    def events(self) -> Integers:
        """The positions that are scored: all but each trail's first."""
        return np.flatnonzero(self.depth)

    @functools.cached_property
    def starts(self) -> Integers:
        """Where each trail starts, and then where the last one ends."""
        return np.append(np.flatnonzero(self.depth == 0), len(self.depth))

    @functools.cached_property
    def counts(self) -> Integers:
        """How often each item occurs."""
        return np.bincount(self.items, minlength=self.size)

    def lagged(self, positions: Integers, lag: int | Integers) -> Integers:
        """The item `lag` steps before each position, or the trail's first if that is nearer."""
        return self.items[positions - np.minimum(self.depth[positions], lag)]

    def select(self, keep: Flags) -> "Corpus":
        """The items where `keep` holds. A gap starts a new trail."""
        kept = np.flatnonzero(keep)
        first = (self.depth[kept] == 0) | (np.diff(kept, prepend=-2) > 1)
        lengths = np.diff(np.flatnonzero(first), append=len(kept))
        return Corpus.of_lengths(self.items[kept], lengths, self.size)

    def batches(self, items: int | None = None) -> Iterator[tuple[int, "Corpus"]]:
        """Runs of whole trails of about `items` items, each with the position where it starts.

        A trail longer than `items` comes alone.
        """
        items = items or BATCH
        marks = np.append(np.arange(0, len(self.items), items), len(self.items))
        long = np.flatnonzero(np.diff(self.starts) > items)
        cuts = np.unique(np.concatenate([np.searchsorted(self.starts, marks), long, long + 1]))
        for start, stop in itertools.pairwise(self.starts[cuts].tolist()):
            yield start, Corpus(self.items[start:stop], self.depth[start:stop], self.size)

    def blocks(self, positions: Integers, width: int | None = None) -> Iterator[Integers]:
        """`positions` in runs so short that `width` numbers for each fit in little memory.

        The default width is that of a whole distribution.
        """
        rows = max(1, BLOCK // (width or self.size))
        return (positions[start : start + rows] for start in range(0, len(positions), rows))

    def folds(self, rng: np.random.Generator) -> Integers:
        """A fold below FOLDS for each position, for holding data out.

        Models call this first on a new generator, so those with one seed share their folds.

        A model may meet new trails or the future of known ones, so a fold has both: whole trails,
        and one stretch of every second long trail. Fold 0 has the last stretches.
        """
        lengths = np.diff(self.starts)
        turn = rng.permutation(len(lengths))
        cut = (lengths >= LONG_TRAIL) & (turn // FOLDS % 2 == 0)
        cut |= lengths * 2 * FOLDS > len(self.items)
        length = np.repeat(lengths, lengths)
        stretch = (length - 1 - self.depth) * FOLDS // length
        return np.where(np.repeat(cut, lengths), stretch, np.repeat(turn % FOLDS, lengths))


def unigram(counts: Integers | Floats) -> Floats:
    """The authors' smoothed item frequencies, u."""
    return (counts + 0.25) / (counts.sum() + 0.25 * len(counts))
