"""Trails of labels, and the flat arrays of item numbers that the models work on."""

import enum
import functools
import itertools
import numbers
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainlab.errors import InputError

Array = NDArray[Any]
Label = str | int
Trails = Iterable[Sequence[Label]]

FOLDS = 10
LONG_TRAIL = 200


class Unknown(enum.Enum):
    """Stands for every item that training did not see. It equals no label."""

    UNKNOWN = "<unknown>"

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__


UNKNOWN = Unknown.UNKNOWN


@dataclass(frozen=True)
class Corpus:
    """Trails laid end to end. Items are numbered below `size`; the last number is the unknown."""

    items: Array
    depth: Array  # how many items of its own trail precede each item
    size: int

    @functools.cached_property
    def events(self) -> Array:
        """The positions that are scored: all but each trail's first."""
        return np.flatnonzero(self.depth)

    @functools.cached_property
    def starts(self) -> Array:
        """Where each trail starts, and then where the last one ends."""
        return np.append(np.flatnonzero(self.depth == 0), len(self.depth))

    @functools.cached_property
    def counts(self) -> Array:
        return np.bincount(self.items, minlength=self.size)

    def lagged(self, positions: Array, lag: int) -> Array:
        """The item `lag` steps before each position, or the trail's first if that is nearer."""
        return self.items[positions - np.minimum(self.depth[positions], lag)]

    def select(self, keep: Array) -> "Corpus":
        """The items where `keep` holds. A gap starts a new trail."""
        kept = np.flatnonzero(keep)
        first = (self.depth[kept] == 0) | (np.diff(kept, prepend=-2) > 1)
        lengths = np.diff(np.flatnonzero(first), append=len(kept))
        return Corpus(self.items[kept], _depths(lengths), self.size)

    def batches(self, items: int) -> Iterator["Corpus"]:
        """Runs of whole trails, of about `items` items each."""
        marks = np.append(np.arange(0, len(self.items), items), len(self.items))
        cuts = np.unique(self.starts[np.searchsorted(self.starts, marks)])
        for start, stop in itertools.pairwise(cuts):
            yield Corpus(self.items[start:stop], self.depth[start:stop], self.size)

    def folds(self, rng: np.random.Generator) -> Array:
        """A fold below FOLDS for each position, for holding data out.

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


def unigram(counts: Array) -> Array:
    """The authors' smoothed item frequencies, u."""
    return (counts + 0.25) / (counts.sum() + 0.25 * len(counts))


def as_lists(trails: Trails) -> list[Sequence[Label]]:
    """The non-empty trails. Text is refused, because it would be read letter by letter."""
    lists = list(trails)
    for kind in set(map(type, lists)):
        if issubclass(kind, str | bytes | Set | Mapping) or not issubclass(kind, Collection):
            trail = next(trail for trail in lists if type(trail) is kind)
            raise InputError(
                f"The trail {trail!r:.60} is not a list of items. "
                'Give trails as lists, such as [["a", "b"], ["b", "c", "a"]].'
            )
    return list(filter(len, lists))


def distinct_labels(trails: list[Sequence[Label]]) -> list[Label]:
    """The labels in order of first appearance, as plain strings and integers."""
    try:
        distinct = dict.fromkeys(itertools.chain.from_iterable(trails))
    except TypeError as error:
        raise InputError(f"Items must be strings or integers: {error}.") from error
    labels: list[Label] = []
    for label in distinct:
        if isinstance(label, str):
            labels.append(str(label))
        elif isinstance(label, numbers.Integral):
            labels.append(int(label))
        else:
            raise InputError(f"The item {label!r} is not a string or an integer. Convert it.")
    return labels


def encode(trails: list[Sequence[Label]], numbers: dict[Label, int]) -> Corpus:
    """Number the items of non-empty trails."""
    lengths = np.fromiter(map(len, trails), np.int64, len(trails))
    labels = itertools.chain.from_iterable(trails)
    unknown = len(numbers)
    items = np.fromiter(
        map(numbers.get, labels, itertools.repeat(unknown)), np.int32, lengths.sum()
    )
    if (items == unknown).any():
        labels = itertools.chain.from_iterable(trails)
        for label in dict.fromkeys(itertools.compress(labels, (items == unknown).tolist())):
            _refuse_twin(label, numbers)
    return Corpus(items, _depths(lengths), unknown + 1)


def _refuse_twin(label: Label, known: Collection[Label]) -> None:
    """An unknown 7 where "7" is known, or the reverse, is a slip that would spoil every score."""
    twin = int(label) if isinstance(label, str) and re.fullmatch(r"\d{1,30}", label) else str(label)
    if twin in known and str(twin) == str(label):
        raise InputError(f"The model knows the item {twin!r}, not {label!r}. Convert the items.")


def _depths(lengths: Array) -> Array:
    starts = np.cumsum(lengths) - lengths
    return (np.arange(lengths.sum()) - np.repeat(starts, lengths)).astype(np.int32)
