"""Joint draws of all the objects' scores, kept as the ranks that they give."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from chainlab.errors import InputError
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.scores.columns import as_floats
from chainlab.topk.scores.ids import Ids, Objects, checked_ids

Places = NDArray[np.signedinteger]
Chances = TypeVar("Chances")

_BLOCK = 200_000  # entries that are sorted at a time
_DRAW_DIMENSIONS = ("chain", "draw", "sample")
_WATCHED = 64  # objects whose draws are checked for autocorrelation


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Draws(Objects):
    """What `Scores.draws` returns.

    In each draw (row) an object takes one of the places from `first` to `last`, counted from 0.
    These differ only for equal scores, which are ordered uniformly at random.
    """

    first: Places
    last: Places
    effective: float  # the number of independent draws that these are worth

    def __repr__(self) -> str:
        return f"<{len(self.first):,} draws of {len(self):,} objects>"

    def negated(self) -> Self:
        """The same objects with each score's sign changed, which ranks the lowest first."""
        first = len(self) - 1 - self.last
        last = first if self.first is self.last else len(self) - 1 - self.first
        return dataclasses.replace(self, first=first, last=last)

    def standard_error(self, chances: Chances) -> Chances:
        """The Monte Carlo error of a probability found from these draws, or of a table of them.

        It is Agresti and Coull's, which adds two hits and two misses, so that it is not 0 for
        something that was never drawn.

        >>> draws = rank_draws(np.random.default_rng(0).normal(size=(9996, 3)))
        >>> draws.standard_error(0.5)
        0.005
        """
        total = self.effective + 4
        share = (cast(Any, chances) * self.effective + 2) / total
        return (share * (1 - share) / total) ** 0.5

    def log_chances(self, sequence: Ints) -> Floats:
        """In each draw, the log of the chance that `sequence` is the top, in that order."""
        slots = np.arange(len(sequence))
        first, last = self.first[:, sequence], self.last[:, sequence]
        fits = ((first <= slots) & (slots <= last)).all(axis=1)
        return np.where(fits, -np.log((last - slots + 1).clip(min=1)).sum(axis=1), -np.inf)

    def top_chances(self, k: int) -> Floats:
        """The chance that each object is in the top k."""
        total = np.zeros(len(self))
        for rows in _blocks(len(self.first), len(self)):
            first, last = self.first[rows], self.last[rows]
            total += np.count_nonzero(last < k, axis=0)
            tied = np.flatnonzero((first < k) & (last >= k))
            first, last = first.take(tied), last.take(tied)
            np.add.at(total, tied % len(self), (k - first) / (last - first + 1))
        return total / len(self.first)

    def rank_chances(self, k: int) -> Floats:
        """The chance of each object (rows) for each rank from 1 to k."""
        steps = np.zeros(len(self) * (k + 1))  # a tie adds its share at `first`, up to `last`
        for rows in _blocks(len(self.first), len(self)):
            at = np.flatnonzero(self.first[rows] < k)
            objects, first, last = (
                at % len(self),
                self.first[rows].take(at),
                self.last[rows].take(at),
            )
            share = 1 / (last - first + 1)
            np.add.at(steps, objects * (k + 1) + first, share)
            np.subtract.at(steps, objects * (k + 1) + np.minimum(last, k - 1) + 1, share)
        return steps.reshape(len(self), k + 1)[:, :k].cumsum(axis=1) / len(self.first)

    def rank_quantiles(self, levels: Floats) -> Ints:
        """For each level (rows) and object, the first rank whose cumulative chance reaches it."""
        wanted = levels * len(self.first)
        picks, found = np.ceil(wanted).astype(int) - 1, []
        for start in range(0, len(self), 32):
            first = self.first[:, start : start + 32].copy().T.astype(np.int32, order="C")
            places = np.sort(first)[:, picks].T
            if self.first is not self.last:
                last = self.last[:, start : start + 32].copy().T.astype(np.int32, order="C")
                brackets = zip(wanted, places, np.sort(last)[:, picks].T, strict=True)
                places = np.array([_within_ties(first, last, *bracket) for bracket in brackets])
            found.append(places)
        return np.hstack(found, dtype=np.int64) + 1


def _within_ties(first: Places, last: Places, wanted: float, low: Places, high: Places) -> Places:
    """For each object (rows), the place from `low` to `high` up to which it has `wanted` draws."""
    unsettled = np.flatnonzero(low < high)
    place, first, last = low.copy(), first[unsettled], last[unsettled]
    low, high = low[unsettled], high[unsettled]
    before = last < low[:, None]
    at = np.flatnonzero(~before & (first < high[:, None]))
    rows, sure = at // first.shape[1], np.count_nonzero(before, axis=1)
    first, last = first.take(at), last.take(at)
    while (low < high).any():
        middle = (low + high) // 2
        shares = ((middle[rows] - first + 1) / (last - first + 1)).clip(0, 1)
        short = (sure + np.bincount(rows, shares, len(low)) < wanted) & (low < high)
        low, high = np.where(short, middle + 1, low), np.where(short, high, middle)
    place[unsettled] = low
    return place


def _blocks(rows: int, columns: int) -> list[slice]:
    size = max(_BLOCK // columns, 1)
    return [slice(start, start + size) for start in range(0, rows, size)]


def rank_draws(table: object, ids: Ids = None) -> Draws:
    """See `Scores.draws`."""
    values, names = _matrix(table)
    ids = checked_ids(names if ids is None else ids, values.shape[1])
    steps = np.diff(values[:100], axis=0)
    if len(steps) >= 9 and (counting := (steps == 1).mean(axis=0) >= 0.8).any():
        raise InputError(
            f'"{ids[counting.argmax()]}" counts up from row to row, so it is no score. Remove it, '
            "and any other column that is not an object, such as the number of the chain."
        )
    first, last = np.empty((2, *values.shape), np.int16 if len(ids) < 2**15 else np.int32)
    tied = False
    for rows in _blocks(*values.shape):
        block = np.ascontiguousarray(values[rows])
        if not np.isfinite(block).all():
            row, column = np.argwhere(~np.isfinite(block))[0]
            raise InputError(
                f'Draw {rows.start + row + 1} has {block[row, column]} for "{ids[column]}". '
                "Give every object a finite score in every draw, or leave the draw out."
            )
        tied |= _place(block, first[rows], last[rows])
    return Draws(ids, first, last if tied else first, _effective_draws(values, first))


def _matrix(table: Any) -> tuple[Floats, Ids]:
    """A matrix, frame or xarray as draws by objects, and the names that it gives the objects."""
    names = getattr(table, "column_names", None) or getattr(table, "columns", None)
    if hasattr(table, "dims"):
        table, names = _from_xarray(table)
    elif isinstance(table, Mapping):
        table, names = np.transpose(list(table.values())), list(table)
    try:
        values = as_floats(table)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Draws must be numbers, with a column for each object: {error}."
        ) from None
    if values.ndim != 2 or len(values) < 2:
        raise InputError(
            "Draws need a column for each object, and a row for each of two or more draws. "
            f"These have the shape {values.shape}."
        )
    return values, names


def _from_xarray(array: Any) -> tuple[object, Sequence[str] | None]:
    if hasattr(array, "data_vars"):
        names = ", ".join(map(str, array.data_vars))
        raise InputError(f"This is a whole Dataset. Choose one of its variables: {names}.")
    drawn = [name for name in _DRAW_DIMENSIONS if name in array.dims]
    unnamed = [name for name in array.dims if array[name].dtype.kind in "iuf"]
    drawn = drawn or (unnamed or array.dims)[:1]  # Objects are likelier to have names than draws.
    others = [name for name in array.dims if name not in drawn]
    if len(others) != 1:
        raise InputError(
            f"The draws have the dimensions {', '.join(map(str, array.dims))}. Beside "
            f"{', '.join(_DRAW_DIMENSIONS)} there must be just one, of objects: select or stack."
        )
    values = array.transpose(*drawn, *others).to_numpy()
    return values.reshape(-1, values.shape[-1]), array.indexes.get(others[0])


def _place(block: Floats, first: Places, last: Places) -> bool:
    """Fill in each score's places in its row, and say whether any are tied."""
    rows, n = block.shape
    # Sorting is three times as fast as argsort, so each score carries its column in its last bits.
    mask = (1 << n.bit_length()) - 1
    keys = (-block).view(np.int64) & ~mask | np.arange(n)
    starts = n * np.arange(rows)[:, None]
    order = (np.sort(keys.view(np.float64)).view(np.int64) & mask) + starts
    ranked = block.take(order)
    if (close := (ranked[:, 1:] > ranked[:, :-1]).any(axis=1)).any():  # those bits mattered
        order[close] = np.argsort(-block[close]) + starts[close]
        ranked = block.take(order)
    lowest = highest = np.tile(np.arange(n, dtype=first.dtype), (rows, 1))
    if (equal := ranked[:, 1:] == ranked[:, :-1]).any():
        lowest = lowest.copy()
        np.putmask(lowest[:, 1:], equal, 0)
        np.putmask(highest[:, :-1], equal, n)
        np.maximum.accumulate(lowest, axis=1, out=lowest)
        np.minimum.accumulate(highest[:, ::-1], axis=1, out=highest[:, ::-1])
    first.reshape(-1)[order] = lowest
    if highest is lowest:
        last[:] = first
        return False
    last.reshape(-1)[order] = highest
    return True


def _effective_draws(values: Floats, places: Places) -> float:
    """The draws of a Markov chain resemble their neighbours, and so count for less.

    The divisor is the longest autocorrelation time among the places of the first few, the last few
    and some other objects. A table that is sorted by a column has no order to go by.
    """
    count, n = values.shape
    by_place = np.argsort(places[:: count // 100 + 1].sum(axis=0), kind="stable")
    watched = np.unique([*by_place[:16], *by_place[-16:], *by_place[:: n // _WATCHED + 1]])
    some = values[:: count // 50 + 1]
    for sign in (1, -1):
        suspects = values[
            :, (sign * np.diff(some, axis=0) >= 0).all(axis=0) & (some[0] != some[-1])
        ]
        if (sign * np.diff(suspects, axis=0) >= 0).all(axis=0).any():
            return float(count)
    longest = 1.0
    for series in places.take(watched, axis=1).T:
        centred = series - series.mean()
        # Independent draws have a lag-one correlation of about 1 / sqrt(count).
        if centred[1:] @ centred[:-1] > 4 / math.sqrt(count) * (centred @ centred):
            covariances = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * count)) ** 2)[:count]
            # Geyer's rule: add up pairs of lags for as long as they are positive.
            pairs = covariances[: count // 2 * 2].reshape(-1, 2).sum(axis=1) / covariances[0]
            longest = max(longest, 2 * pairs[np.logical_and.accumulate(pairs > 0)].sum() - 1)
    return float(count / longest)
