"""From distributions of the next item to lists of the best items, ranks, and their measures."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chainlab.sequences.arrays import Flags, Floats, Integers
from chainlab.sequences.corpus import Corpus

BARRED = -1.0  # in place of the probability of an item that may not be recommended


class LastItems(NamedTuple):
    """How a model did on the last item of each trail."""

    ranks: Floats
    probabilities: Floats
    known: Flags  # neither unknown nor rare


def bar(rows: Floats, allowed: Flags, seen: Corpus | None, positions: Integers) -> None:
    """Bar the items that are not `allowed`, and those before each position in its `seen` trail."""
    rows[:, np.flatnonzero(~allowed)] = BARRED
    if seen is not None:
        for row, position in zip(rows, positions, strict=True):
            row[seen.items[position - seen.depth[position] : position]] = BARRED


def best(rows: Floats, top: int) -> Iterator[Integers]:
    """Each row's `top` likeliest items that are not barred. Of equals, the lowest number leads."""
    # `top` groups of items each hold one that reaches this bound, and few items pass it.
    groups = min(4 * top + 256, rows.shape[1])
    peaks = rows[:, : rows.shape[1] // groups * groups].reshape(len(rows), -1, groups).max(axis=1)
    bounds = np.partition(peaks, -top, axis=1)[:, -top] if top < groups else np.zeros(len(rows))
    for row, bound in zip(rows, np.maximum(bounds, 0), strict=True):
        (items,) = (row >= bound).nonzero()
        yield items[(-row[items]).argsort(kind="stable")[:top]]


def ranks(rows: Floats, targets: Integers, lose_ties: bool) -> Floats:
    """Each target's place in its row, from 1, or infinity if it is barred.

    With `lose_ties` it comes after all equal items, and otherwise where `best` puts it.
    """
    own = np.take_along_axis(rows, targets[:, None], axis=1)
    ahead = rows >= own
    if not lose_ties:
        ahead &= (rows > own) | (np.arange(rows.shape[1]) <= targets[:, None])
    return np.where(own[:, 0] == BARRED, np.inf, np.count_nonzero(ahead, axis=1))


def measures(places: Floats, top: int) -> dict[str, tuple[float, float]]:
    """Recall, MRR and NDCG of the ranks up to `top`, each with its standard error."""
    hits, count = (places <= top).astype(float), len(places)
    gains = {"recall": hits, "mrr": hits / places, "ndcg": hits / np.log2(places + 1)}
    return {
        name: (float(gain.mean()), float(gain.std(ddof=1) / count**0.5) if count > 1 else np.nan)
        for name, gain in gains.items()
    }
