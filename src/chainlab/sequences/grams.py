"""Tables of n-grams, and interpolated modified Kneser-Ney (Chen and Goodman, 1998) on them.

Level m holds the contexts of m items. A context's key joins its rank at level m - 1 with one more
item, and a gram's key joins its context's rank with the next item. Both are kept sorted.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.sequences import memory
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
NO_ITEM = -1  # the context has ended
UNSEEN = -1  # in place of a context's rank
BYTES_A_LAG = 20  # of each event, while its context is gathered
BYTES_A_GRAM = 56  # of a level and its tables
BYTES_AN_EVENT = 80  # while one level is counted


@dataclasses.dataclass
class Level:
    """The counted grams of one length."""

    contexts: Integers
    grams: Integers
    counts: Integers
    shorter: Integers  # for each gram, the gram one level down that it extends


def lagged_context(corpus: Corpus, positions: Integers, order: int) -> Integers:
    """Lags x positions: the items before each, latest first. The trail's first item repeats."""
    _require(BYTES_A_LAG * order * len(positions), len(positions), order)
    return corpus.lagged(positions, np.arange(1, order + 1, dtype=np.int32)[:, None])


def marked_context(corpus: Corpus, positions: Integers, order: int) -> Integers:
    """Lags x positions: the items before each, latest first, then a start mark, then nothing."""
    context = lagged_context(corpus, positions, order)
    left = corpus.depth[positions] - np.arange(order, dtype=np.int32)[:, None]
    context[left == 0], context[left < 0] = corpus.size, NO_ITEM
    return context


def count_levels(context: Integers, targets: Integers, size: int) -> list[Level]:
    """Count the grams of every length. `context` is lags x events."""
    grams, gram, counts = np.unique(targets, return_inverse=True, return_counts=True)
    levels = [Level(np.zeros(1, np.int64), grams.astype(np.int64), counts, np.empty(0, np.int64))]
    events, rank = np.arange(len(targets)), np.zeros(len(targets), np.int64)
    for done, column in enumerate(context):
        live = column[events] != NO_ITEM
        events, previous = events[live], gram[live]
        # Every later level has about as many grams as the last, or more.
        needed = BYTES_A_GRAM * min(len(grams), len(events)) * (len(context) - done)
        _require(needed + BYTES_AN_EVENT * len(events), len(targets), len(context))
        contexts, rank = np.unique(rank[live] * (size + 1) + column[events], return_inverse=True)
        keys = rank * size + targets[events]
        grams, gram, counts = np.unique(keys, return_inverse=True, return_counts=True)
        shorter = np.empty(len(grams), np.int64)
        shorter[gram] = previous
        levels.append(Level(contexts, grams, counts, shorter))
    return levels


def kneser_ney(context: Integers, targets: Integers, size: int) -> State:
    """Tables in which a shorter gram counts once for each longer gram that extends it."""
    levels = count_levels(context, targets, size)
    state: State = {}
    for number, level in enumerate(levels):
        counts = level.counts
        for longer in levels[number + 1 : number + 2]:
            counts = counts - np.bincount(longer.shorter, longer.counts - 1, len(counts))
        capped = np.minimum(counts, 5).astype(np.int64)
        discounts = _discounts(np.bincount(capped, minlength=6))[np.minimum(capped, 3) - 1]
        state |= level_tables(number, level, counts, discounts, size)
    return state


def level_tables(
    number: int, level: Level, counts: Integers, discounts: Floats, size: int
) -> State:
    """Each gram's share of its context, and what each context leaves to the level below."""
    context = level.grams // size
    totals = np.bincount(context, counts)
    return {
        f"contexts{number}": level.contexts,
        f"grams{number}": level.grams,
        f"shares{number}": (counts - discounts) / totals[context],
        f"backoff{number}": np.bincount(context, discounts) / totals,
    }


def _require(needed: int, events: int, order: int) -> None:
    memory.require(needed, f"Counting {events:,} events at order {order}", "Lower the order.")


def _discounts(grams_with_count: Integers) -> Floats:
    """What is taken from counts of 1, 2 and more; a fixed value where an estimate breaks down."""
    n, count = np.maximum(grams_with_count[1:5], 1), np.arange(1, 4)
    discounts = count - (count + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
    return np.where((grams_with_count[1:4] > 0) & (discounts > 1e-9), discounts, FALLBACK_DISCOUNTS)


class _LevelTables(NamedTuple):
    """One level's arrays from `level_tables`."""

    contexts: Integers
    backoff: Floats
    grams: Integers
    shares: Floats


class Lookup(NamedTuple):
    """What the tables say at some positions. Each array is levels x positions."""

    ranks: Integers  # of the contexts, or UNSEEN
    backoff: Floats  # the weight left to the levels below
    chances: Floats  # of the targets


class Tables:
    """Fitted tables, ready to be asked."""

    def __init__(self, state: State, size: int) -> None:
        depth = sum(name.startswith("grams") for name in state)
        self.levels = [
            _LevelTables(*(state[f"{n}{level}"] for n in _LevelTables._fields))
            for level in range(depth)
        ]
        self.size = size
        _, backoff, grams, shares = self.levels[0]
        self.base: Floats = np.full(size, backoff[0] / size)  # the distribution of level 0
        self.base[grams] += shares

    def look_up(self, context: Integers, targets: Integers) -> Lookup:
        """Follow each context, given as lags x positions, as far as training saw it."""
        shape = len(self.levels), len(targets)
        found = Lookup(np.zeros(shape, np.int64), np.empty(shape), np.empty(shape))
        found.chances[0] = self.base[targets]
        for level, tables in enumerate(self.levels[1:], 1):
            _descend(*tables, self.size, level, context, targets, *found)
        return found

    def add_rows(self, ranks: Integers, backoff: Floats, weights: Floats, rows: Floats) -> Floats:
        """Add to `rows` the levels' distributions, mixed by `weights` (levels x positions).

        The part that comes from `base` is not added; its weight for each row is returned.
        """
        weight = np.zeros(len(rows))
        for level in range(len(self.levels) - 1, 0, -1):
            _, _, grams, shares = self.levels[level]
            _spread(grams, shares, level, ranks, backoff, weights, weight, rows)
        return weight + weights[0]

    def distributions(self, context: Integers) -> Floats:
        """Positions x items: the distributions of the top level."""
        found = self.look_up(context, np.zeros(context.shape[1], np.int32))
        weights, rows = np.zeros(found.ranks.shape), np.zeros((context.shape[1], self.size))
        weights[-1] = 1
        for row, weight in zip(rows, self.add_rows(*found[:2], weights, rows), strict=True):
            row += weight * self.base
        return rows


@inner
def _first_from(keys: Integers, key: int) -> int:
    """The place of the first of the sorted `keys` that is at least `key`."""
    low, width = 0, len(keys)
    while width > 1:
        half = width // 2
        low += half if keys[low + half - 1] < key else 0
        width -= half
    return low + (1 if width and keys[low] < key else 0)


@kernel
def _descend(
    contexts: Integers, backoffs: Floats, grams: Integers, shares: Floats, size: int, level: int,
    context: Integers, targets: Integers, ranks: Integers, backoff: Floats, chances: Floats,
) -> None:  # fmt: skip
    """Fill one level of a `Lookup` from the level below."""
    for at in range(len(targets)):
        ranks[level, at], backoff[level, at] = UNSEEN, 1.0
        chances[level, at] = chances[level - 1, at]
        if ranks[level - 1, at] == UNSEEN or context[level - 1, at] == NO_ITEM:
            continue
        key = ranks[level - 1, at] * (size + 1) + context[level - 1, at]
        rank = _first_from(contexts, key)
        if rank == len(contexts) or contexts[rank] != key:
            continue
        ranks[level, at], backoff[level, at] = rank, backoffs[rank]
        chances[level, at] *= backoffs[rank]
        gram = _first_from(grams, rank * size + targets[at])
        if gram < len(grams) and grams[gram] == rank * size + targets[at]:
            chances[level, at] += shares[gram]


@kernel
def _spread(
    grams: Integers, shares: Floats, level: int, ranks: Integers, backoff: Floats,
    weights: Floats, weight: Floats, rows: Floats,
) -> None:  # fmt: skip
    """Add one level's grams to `rows`. `weight` comes from the level above and goes on below."""
    size = rows.shape[1]
    for at in range(len(rows)):
        weight[at] += weights[level, at]
        if ranks[level, at] != UNSEEN:
            first = ranks[level, at] * size
            for gram in range(_first_from(grams, first), _first_from(grams, first + size)):
                rows[at, grams[gram] - first] += weight[at] * shares[gram]
            weight[at] *= backoff[level, at]
