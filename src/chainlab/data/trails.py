"""Trails of items, with their division into training and test data."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chainlab.errors import InputError

Label = str | int
Integers = NDArray[np.integer]

RARE = "<rare>"
"""The one item that stands for all those seen fewer than `min_count` times in training."""

END = "<end>"
"""The item that follows the last of each trail, if trails are read with `ends`."""

TRAIN = -1
"""The fold of a trail that is never held out."""


@dataclasses.dataclass(frozen=True, eq=False)
class Trails:
    """Trail `t` is `labels[c] for c in codes[offsets[t]:offsets[t + 1]]`.

    It is test data in fold `held_out[t]` and training data in every other fold.

    Example:
        >>> trails = Trails.from_sequences([["a", "b", "a"], ["b", "c"]], test=[False, True])
        >>> trails.split()
        ([['a', 'b', 'a']], [['b', 'c']])
    """

    codes: Integers
    offsets: Integers
    labels: list[Label]
    held_out: Integers
    min_count: int = 1
    end: int = 0
    """If no whole trail can be spared: how many last items of the longest are the test data."""
    last: bool = False
    """Whether the test data is each trail's last item, in place of whole trails."""
    train_share: float = 1.0
    """The share of the training events that `split` gives. The test data does not change."""
    reading: dict[str, float | str | bool] = dataclasses.field(default_factory=dict)
    """Those of the settings `gap`, `drop_repeats` and `ends` that the trails were read with."""
    ids: Sequence[Label] | None = None
    """Each trail's id in the file, if it has one. The store does not keep them."""
    description: dict[str, str] = dataclasses.field(default_factory=dict)
    """What a reader read. The store does not keep it."""

    @classmethod
    def from_sequences(
        cls,
        sequences: Iterable[Sequence[Label]],
        test: Sequence[bool] | NDArray[np.bool_] | None = None,
        min_count: int = 1,
    ) -> Self:
        """Build from lists of labels; `test` says for each whether it is held out."""
        lists = [trail.tolist() if isinstance(trail, np.ndarray) else trail for trail in sequences]
        labels = list(dict.fromkeys(itertools.chain.from_iterable(lists)))
        code_of = {label: code for code, label in enumerate(labels)}
        offsets = np.cumsum([0, *map(len, lists)], dtype=np.int64)
        codes = np.fromiter(
            map(code_of.__getitem__, itertools.chain.from_iterable(lists)), np.int32, offsets[-1]
        )
        is_test = np.zeros(len(lists), bool) if test is None else np.asarray(test, bool)
        if is_test.shape != (len(lists),):
            raise InputError(f"test needs one value for each of the {len(lists)} trails.")
        plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
        return cls(codes, offsets, plain, np.where(is_test, 0, TRAIN), min_count)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def folds(self) -> int:
        return int(self.held_out.max(initial=0)) + 1

    def sequences(self) -> list[list[Label]]:
        """Every trail as a list of labels, with no item merged."""
        return self._lists(np.array(self.labels, object), self.offsets[:-1], self.offsets[1:])

    def merged(self) -> list[list[Label]]:
        """Every trail, with the items under `min_count` in all of them merged to `RARE`."""
        return self._lists(self._vocabulary(self.codes), self.offsets[:-1], self.offsets[1:])

    def split(self, fold: int = 0) -> tuple[list[list[Label]], list[list[Label]]]:
        """Training and test trails, with items under `min_count` in training merged to `RARE`.

        With `last`, the test trails are the whole trails of three or more items, of which only the
        last item is to be scored. Training has them less their last two, as in the usual
        next-item benchmarks, which keep the second last for choosing settings.
        """
        if not 0 <= fold < self.folds:
            raise InputError(f"There is no fold {fold}: folds run from 0 to {self.folds - 1}.")
        if self.end:
            after = self.lengths.argmax() + 1
            offsets = np.insert(self.offsets, after, self.offsets[after] - self.end)
            held_out = np.insert(self.held_out, after, 0)
            return dataclasses.replace(self, offsets=offsets, held_out=held_out, end=0).split()
        starts, lengths = self.offsets[:-1], self.lengths
        test = lengths > 2 if self.last else self.held_out == fold
        learnt = lengths - test * (2 if self.last else lengths)
        for part, name in ((learnt, "training"), (lengths[test], "test")):
            if not (part > 1).any():
                raise InputError(
                    f"The {name} part has no trail of two or more items. Give more trails, or "
                    "split them another way: `split: time` holds out the end of the data."
                )
        stops = starts + learnt
        # Rare items are decided before thinning, so that every share has the same test trails.
        vocabulary = self._vocabulary(
            self.codes[np.arange(len(self.codes)) < np.repeat(stops, lengths)]
        )
        kept = _thinned(learnt, self.train_share)
        training = self._lists(vocabulary, (stops - kept)[kept > 0], stops[kept > 0])
        return training, self._lists(vocabulary, starts[test], self.offsets[1:][test])

    def _vocabulary(self, seen: Integers) -> NDArray[np.object_]:
        labels = np.array(self.labels, object)
        if self.min_count > 1:
            items = labels != END
            labels[items & (np.bincount(seen, minlength=len(labels)) < self.min_count)] = RARE
            if (labels[items] == RARE).all():
                raise InputError(
                    f"min_count is {self.min_count}, but no item is seen so often in training. "
                    "Lower it."
                )
        return labels

    def _lists(
        self, vocabulary: NDArray[np.object_], starts: Integers, stops: Integers
    ) -> list[list[Label]]:
        bounds = zip(starts, stops, strict=True)
        return [vocabulary[self.codes[start:stop]].tolist() for start, stop in bounds]


def _thinned(lengths: Integers, share: float) -> Integers:
    """How many events each trail keeps, so that `share` of all remain.

    Trails are taken whole in one fixed random order, so a larger share holds every smaller one.
    """
    order = np.random.default_rng(0).permutation(len(lengths))
    before = np.empty_like(lengths)
    before[order] = np.cumsum(lengths[order]) - lengths[order]
    return np.clip(max(round(share * lengths.sum()), 2) - before, 0, lengths)
