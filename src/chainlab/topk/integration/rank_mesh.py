"""Cells of the score axis that are fine enough for ranks, and how many objects lie above each.

Unlike the mesh of the searches, a cell may hold many scores and kinks: among many objects the
number above a score is so uncertain that it changes smoothly.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainlab.topk.arrays import Bools, Floats, Ints
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.scores.objects import Scores

LOG_TAIL = -28.0  # of the chance that a count lies outside its cell's range
_SPREADS_A_CELL = 6.0  # the expected count changes by at most so many standard deviations
_BATCH = 40_000  # pairs of an object and a cell


class Crowd(NamedTuple):
    """Objects with distinct distributions, each of which stands for `copies` equal ones."""

    scores: Scores
    objects: Ints
    copies: Floats
    low: Floats  # the object's score is taken to lie from here
    high: Floats  # to here

    def spans(self, cells: Floats) -> tuple[Ints, Ints]:
        """For each object, the first of the ascending cells that it reaches, and the last + 1."""
        return cells[:, 1, 0].searchsorted(self.low), cells[:, 0, 0].searchsorted(
            self.high, "right"
        )

    def cdf(self, rows: Ints, points: Floats, cell: Ints) -> Floats:
        """F of each row's object at the points of its cell."""
        table = tabulate.paired_log_cdf(self.scores, self.objects[rows], points, cell)
        return np.exp(table, out=table)


def gather(scores: Scores, objects: Ints) -> tuple[Crowd, Ints]:
    """The crowd of these objects, and the row that stands for each."""
    laws = scores.laws
    keys = np.nan_to_num([column[objects] for column in laws[:5]])
    order = np.lexsort(keys)
    fresh = np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0))
    rows = np.empty_like(order)
    rows[order] = fresh.cumsum() - 1
    distinct = objects[order[fresh]]
    low, high = (end[distinct] for end in scores.reach(-25 - np.log(len(objects))))
    return Crowd(scores, distinct, np.bincount(rows).astype(float), low, high), rows


def pairs(starts: Ints, stops: Ints) -> Iterator[tuple[Ints, Ints]]:
    """In batches: each row, together with each cell from its start up to its stop."""
    sizes = (stops - starts).clip(min=0)
    ends = sizes.cumsum()
    for low, high in itertools.pairwise([*range(0, int(sizes.sum()), _BATCH), int(sizes.sum())]):
        some = slice(ends.searchsorted(low, "right"), ends.searchsorted(high) + 1)
        counts = np.diff(ends[some].clip(max=high), prepend=low)
        rows = np.repeat(np.arange(some.start, some.start + len(counts)), counts)
        yield rows, np.arange(low, high) - ends[rows] + stops[rows]


class Counts(NamedTuple):
    """For each cell, what is known of the number of objects above a score in it."""

    sure: Floats  # objects that lie wholly above the cell
    unsure: Floats  # objects that reach it
    mean: Floats  # cell, edge
    least_variance: Floats

    @property
    def change(self) -> Floats:
        return self.mean[:, 0] - self.mean[:, 1]

    @property
    def crowded(self) -> Bools:
        return self.change > _SPREADS_A_CELL * (np.sqrt(self.least_variance) + 0.3)

    def range(self) -> tuple[Ints, Ints]:
        """The least and most other objects that an object in the cell has above it (Bernstein)."""
        variance = self.least_variance + self.change
        margin = -LOG_TAIL / 3 + np.sqrt(LOG_TAIL**2 / 9 - 2 * LOG_TAIL * variance)
        least = np.maximum(self.mean[:, 1] - margin - 1, self.sure)
        most = np.minimum(self.mean[:, 0] + margin, self.sure + self.unsure - 1)
        return least.astype(np.int64), np.maximum(most, least).astype(np.int64)


def count_above(crowd: Crowd, cells: Floats) -> Counts:
    starts, stops = crowd.spans(cells)
    begun, ended = (np.bincount(s, crowd.copies, len(cells) + 1).cumsum() for s in (starts, stops))
    sure = crowd.copies.sum() - begun[:-1]
    mean, variance = np.tile(sure, (2, 1)), np.zeros(len(cells))
    for rows, cell in pairs(starts, stops):
        under = crowd.cdf(rows, cells, cell).T
        over = (1 - under) * crowd.copies[rows]
        np.add.at(mean[0], cell, over[0])
        np.add.at(mean[1], cell, over[1])
        np.add.at(variance, cell, np.minimum(*(under * over)))
    return Counts(sure, (begun - ended)[:-1], mean.T, variance)


def halves(cells: Floats, kinks: Floats) -> Floats:
    """Each cell cut in two: at the kink nearest to its middle, or else at the middle."""
    edges = mesh.points(cells, np.array([0, 0.5, 1]))
    if len(kinks):
        keys, lower, middle, upper = map(_key, (kinks, *edges.transpose(1, 0, 2)))
        first, stop = keys.searchsorted(lower, "right"), keys.searchsorted(upper)
        nearest = keys.searchsorted(middle).clip(first, stop - 1)
        edges[first < stop, 1] = kinks[nearest[first < stop]]
    return mesh.joining(edges)


def _key(points: Floats) -> NDArray[np.complex128]:
    """Numbers that sort as the points do, at least against points whose dx is 0."""
    return points[:, 0] + 1j * np.where(points[:, 1] == 0, points[:, 2], 2 * np.sign(points[:, 1]))


def divisible(cells: Floats) -> Bools:
    """Whether floats can still tell a cell's middle from its edges."""
    widths = mesh.widths(cells)
    fine = np.maximum(1e-300, 1e-13 * np.abs(cells[:, 0, 1]))
    return (widths > fine) | ((widths == 0) & (cells[:, 1, 2] - cells[:, 0, 2] > 1e-13))
