"""N-gram models: the naive one, and interpolated modified Kneser-Ney (Chen and Goodman, 1998).

Level m holds the contexts of m items. A context's key joins its rank at level m - 1 with one more
item, and a gram's key joins its context's rank with the next item. Both are kept sorted.
"""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.sequences import limits
from chainlab.sequences.corpus import Array, Corpus
from chainlab.sequences.model import Model, Scorer
from chainlab.sequences.storage import State

UNIFORM_SHARE = 0.001
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
NO_ITEM = -1  # the context has ended


@dataclasses.dataclass
class Level:
    contexts: Array
    grams: Array
    counts: Array
    shorter: Array  # for each gram, the gram one level down that it extends


def count_levels(columns: Iterable[Array], targets: Array, size: int) -> list[Level]:
    """Count the grams of every length. `columns` give each event's context, an item at a time."""
    grams, gram, counts = np.unique(targets, return_inverse=True, return_counts=True)
    levels = [Level(np.zeros(1, np.int64), grams.astype(np.int64), counts, np.empty(0, np.int64))]
    events, context = np.arange(len(targets)), np.zeros(len(targets), np.int64)
    for column in columns:
        live = column[events] != NO_ITEM
        events, previous = events[live], gram[live]
        keys = context[live] * (size + 1) + column[events]
        contexts, context = np.unique(keys, return_inverse=True)
        keys = context * size + targets[events]
        grams, gram, counts = np.unique(keys, return_inverse=True, return_counts=True)
        shorter = np.empty(len(grams), np.int64)
        shorter[gram] = previous
        levels.append(Level(contexts, grams, counts, shorter))
    return levels


def kneser_ney(columns: Iterable[Array], targets: Array, size: int) -> State:
    """Tables in which a shorter gram counts once for each longer gram that extends it."""
    levels = count_levels(columns, targets, size)
    state: State = {}
    for number, level in enumerate(levels):
        counts = level.counts
        for longer in levels[number + 1 : number + 2]:
            counts = counts - np.bincount(longer.shorter, longer.counts - 1, len(counts))
        capped = np.minimum(counts, 5).astype(np.int64)
        discounts = _discounts(np.bincount(capped, minlength=6))[np.minimum(capped, 3) - 1]
        state |= _tables(number, level, counts, discounts, size)
    return state


def interpolate(
    state: State, columns: Iterable[Array], targets: Array, size: int
) -> Iterator[tuple[Array, Array]]:
    """Level by level: the targets' probabilities, and the weight left to the levels below."""
    chances = np.full(targets.shape, 1 / size)
    rows, context = np.arange(len(targets)), np.zeros(len(targets), np.int64)
    for number, column in enumerate([None, *columns]):
        if column is not None:
            keys = context * (size + 1) + column[rows]
            context, seen = _find(state[f"contexts{number}"], keys)
            seen &= column[rows] != NO_ITEM
            rows, context = rows[seen], context[seen]
        backoff = np.ones(len(targets))
        if len(rows):
            gram, seen = _find(state[f"grams{number}"], context[:, None] * size + targets[rows])
            backoff[rows] = state[f"backoff{number}"][context]
            chances = chances * backoff[:, None]
            chances[rows] += state[f"shares{number}"][gram] * seen
        yield chances, backoff


def marked_context(corpus: Corpus, positions: Array, order: int) -> Iterator[Array]:
    """The items before each position, latest first, then a start mark, then nothing."""
    depth = corpus.depth[positions]
    for lag in range(1, order + 1):
        beyond = np.where(depth == lag - 1, corpus.size, NO_ITEM)
        yield np.where(depth >= lag, corpus.lagged(positions, lag), beyond)


def _find(keys: Array, wanted: Array) -> tuple[Array, Array]:
    if not len(keys):
        return np.zeros_like(wanted), np.zeros(wanted.shape, bool)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return at, keys[at] == wanted


def _discounts(grams_with_count: Array) -> Array:
    """What is taken from counts of 1, 2 and more; a fixed value where an estimate breaks down."""
    n, count = np.maximum(grams_with_count[1:5], 1), np.arange(1, 4)
    discounts = count - (count + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
    return np.where((grams_with_count[1:4] > 0) & (discounts > 1e-9), discounts, FALLBACK_DISCOUNTS)


def _tables(number: int, level: Level, counts: Array, discounts: Array, size: int) -> State:
    context = level.grams // size
    totals = np.bincount(context, counts)
    return {
        f"contexts{number}": level.contexts,
        f"grams{number}": level.grams,
        f"shares{number}": (counts - discounts) / totals[context],
        f"backoff{number}": np.bincount(context, discounts) / totals,
    }


@dataclasses.dataclass(eq=False)
class KneserNey(Model):
    """Interpolated modified Kneser-Ney on contexts of up to `order` items."""

    name: ClassVar[str] = "kneser_ney"
    order: int = 3

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_NGRAM_ORDER)

    def _learn(self, corpus: Corpus) -> State:
        columns = marked_context(corpus, corpus.events, self.order)
        return kneser_ney(columns, corpus.items[corpus.events], corpus.size)

    def _scorer(self, corpus: Corpus) -> Scorer:
        def score(positions: Array, targets: Array) -> Array:
            columns = marked_context(corpus, positions, self.order)
            return list(interpolate(self._state, columns, targets, corpus.size))[-1][0]

        return score


@dataclasses.dataclass(eq=False)
class NGram(Model):
    """Relative counts at the longest seen context, mixed with 0.001 of the uniform distribution."""

    name: ClassVar[str] = "ngram"
    order: int = 2

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_NGRAM_ORDER)

    @property
    def parameters(self) -> int:
        return sum(len(self._state[f"shares{level}"]) for level in range(self.order + 1))

    def _context(self, corpus: Corpus, positions: Array) -> Iterator[Array]:
        return (corpus.lagged(positions, lag) for lag in range(1, self.order + 1))

    def _learn(self, corpus: Corpus) -> State:
        columns = self._context(corpus, corpus.events)
        state: State = {}
        levels = count_levels(columns, corpus.items[corpus.events], corpus.size)
        for number, level in enumerate(levels):
            state |= _tables(number, level, level.counts, np.zeros(len(level.grams)), corpus.size)
        return state

    def _scorer(self, corpus: Corpus) -> Scorer:
        def score(positions: Array, targets: Array) -> Array:
            columns = self._context(corpus, positions)
            *_, (chances, _) = interpolate(self._state, columns, targets, corpus.size)
            return (1 - UNIFORM_SHARE) * chances + UNIFORM_SHARE / corpus.size

        return score
