"""A log of events on its way to `Trails`: put in order, cut, thinned and split."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from chainlab.data.trails import END, TRAIN, Integers, Label, Trails
from chainlab.errors import InputError

MAX_FOLDS = 100
MAX_REPEATED = 100_000_000

Mask = NDArray[np.bool_]
Folds = Annotated[int, Field(ge=1, le=MAX_FOLDS)]
MinCount = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(gt=0, lt=1)]


@dataclasses.dataclass(frozen=True, eq=False)
class Events:
    """Event `i` is `labels[codes[i]]` at `times[i]`, and begins a trail if `starts[i]`.

    `ids` has an id for each trail, if the source names them.
    """

    codes: Integers
    labels: list[Label]
    starts: Mask
    times: NDArray[Any] | None = None
    ids: NDArray[Any] | None = None

    @classmethod
    def from_sequences(cls, sequences: Iterable[Sequence[Label]]) -> Self:
        trails = Trails.from_sequences(sequences)
        return cls.from_log(
            np.repeat(np.arange(len(trails)), trails.lengths), trails.codes, trails.labels
        )

    @classmethod
    def from_log(
        cls,
        trail: Integers,
        codes: Integers,
        labels: list[Label],
        times: NDArray[Any] | None = None,
    ) -> Self:
        """Gather the events by `trail`, a code. With `times`, trails and events go by time.

        Events at the same time keep their order, or reverse it in a log that runs newest first.
        """
        order = np.argsort(trail, kind="stable")
        starts = _changes(trail[order])
        if times is None:
            return cls(codes[order], labels, starts)
        ticks = times.view(np.int64) if times.dtype.kind == "M" else times
        steps = np.diff(ticks[order])[~starts[1:]]
        if (steps < 0).any() and not (steps > 0).any():
            order = order[::-1]
        elif (steps < 0).any():
            order = np.lexsort((ticks, trail))
        first = order[_changes(trail[order])]
        rank = np.empty(trail.max() + 1, np.int32)
        rank[trail[first[np.lexsort((first, ticks[first]))]]] = np.arange(len(first))
        order = order[np.argsort(rank[trail[order]], kind="stable")]
        return cls(codes[order], labels, _changes(trail[order]), times[order])

    @functools.cached_property
    def offsets(self) -> Integers:
        """Where each trail starts, and where the last one stops."""
        return _offsets(self.starts)

    def cut(self, gap: float | np.timedelta64) -> Self:
        """Start a new trail after every pause longer than `gap`."""
        assert self.times is not None
        pauses = np.append(False, np.diff(self.times) > gap)
        starts = self.starts | pauses
        ids = None if self.ids is None else self.ids[(np.cumsum(self.starts) - 1)[starts]]
        return dataclasses.replace(self, starts=starts, ids=ids)

    def only(self, keep: Mask) -> Self:
        """The marked events, and the labels that they use."""
        trail, codes = (np.cumsum(self.starts) - 1)[keep], self.codes[keep]
        used, starts = np.bincount(codes, minlength=len(self.labels)) > 0, _changes(trail)
        return type(self)(
            (np.cumsum(used, dtype=np.int32) - 1)[codes],
            list(itertools.compress(self.labels, used)),
            starts,
            None if self.times is None else self.times[keep],
            None if self.ids is None else self.ids[trail[starts]],
        )

    def without(self, ignore: str | Iterable[Label] | None) -> Self:
        """Leave out these items. A text lists them with spaces between."""
        if not ignore:
            return self
        ignored = set(ignore.split() if isinstance(ignore, str) else map(str, ignore))
        kept = np.array([str(label) not in ignored for label in self.labels], bool)
        return self if kept.all() else self.only(kept[self.codes])

    def repeated(self, counts: NDArray[np.number]) -> Self:
        """Each trail as many times as `counts` says. The events must have no times."""
        offsets = self.offsets
        if (total := np.diff(offsets) @ counts.astype(float)) > MAX_REPEATED:
            raise InputError(
                f"The counts make {total:,.0f} events, and the most is {MAX_REPEATED:,}. "
                "Divide them by a common factor."
            )
        trail = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
        lengths = np.diff(offsets)[trail]
        index = np.repeat(offsets[trail] - np.cumsum(lengths) + lengths, lengths)
        index += np.arange(len(index))
        ids = None if self.ids is None else self.ids[trail]
        return type(self)(self.codes[index], self.labels, self.starts[index], None, ids)

    def without_repeats(self) -> Self:
        """Keep the first of each run of one item."""
        keep = self.starts | _changes(self.codes)
        times = None if self.times is None else self.times[keep]
        return type(self)(self.codes[keep], self.labels, self.starts[keep], times, self.ids)

    def with_ends(self) -> Self:
        """Add the item `END` to each trail, at the time of its last event."""
        stops = self.offsets[1:]
        labels = list(dict.fromkeys([*self.labels, END]))
        codes = np.insert(self.codes, stops, labels.index(END))
        times = None if self.times is None else np.insert(self.times, stops, self.times[stops - 1])
        return type(self)(codes, labels, np.insert(self.starts, stops, False), times, self.ids)

    def followed_by(self, other: Self) -> Self:
        """These trails and then the other's, without their times."""
        labels = list(dict.fromkeys([*self.labels, *other.labels]))
        code_of = {label: code for code, label in enumerate(labels)}
        recode = np.array([code_of[label] for label in other.labels], np.int32)
        codes = np.append(self.codes, recode[other.codes])
        return type(self)(codes, labels, np.append(self.starts, other.starts))

    def latest(self, share: float) -> Mask:
        """Mark the last `share` of all events by time or, without times, of each trail."""
        if self.times is not None:
            at = int((1 - share) * (len(self.times) - 1)) + 1
            return self.times > np.partition(self.times, at - 1)[at - 1]
        offsets = self.offsets
        lengths = np.diff(offsets)
        first_held_out = offsets[1:] - np.rint(share * lengths)
        return np.arange(len(self.codes)) >= np.repeat(first_held_out, lengths)

    def hold_out(self, test: Mask, min_count: int) -> Trails:
        """Hold out the marked events. A trail that crosses into them becomes two."""
        offsets = _offsets(self.starts | _changes(test))
        held_out = np.where(test[offsets[:-1]], 0, TRAIN)
        return Trails(self.codes, offsets, self.labels, held_out, min_count)

    def hold_out_trails(self, folds: int, share: float, seed: int, min_count: int) -> Trails:
        """Deal whole trails into `folds` at random; a single fold gets `share` of them.

        An only trail gives that share of its items instead, with a step left on each side.
        """
        offsets = self.offsets
        held_out = np.full(len(offsets) - 1, TRAIN)
        # A trail of one item has nothing to predict, so it could leave a fold empty.
        dealt = np.random.default_rng(seed).permutation(np.flatnonzero(np.diff(offsets) > 1))
        if folds == len(dealt) == 1 and (length := int(np.diff(offsets).max())) >= 4:
            end = min(max(2, round(share * length)), length - 2)
            return Trails(self.codes, offsets, self.labels, held_out, min_count, end)
        if folds > 1:
            held_out[dealt] = np.arange(len(dealt)) % folds
        else:
            held_out[dealt[: min(max(1, round(share * len(dealt))), len(dealt) - 1)]] = 0
        return Trails(self.codes, offsets, self.labels, held_out, min_count)


def _changes(values: Integers | Mask) -> Mask:
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def _offsets(starts: Mask) -> Integers:
    return np.append(np.flatnonzero(starts), len(starts))
