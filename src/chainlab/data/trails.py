"""Trails of items, with their division into training and test data."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from chainlab.errors import InputError

RARE = "<rare>"
"""The one item that stands for all those seen fewer than `min_count` times in training."""

TRAIN = -1
"""The fold of a trail that is never held out."""


@dataclasses.dataclass(frozen=True, eq=False)
class Trails:
    """Trail `t` is `labels[c] for c in codes[offsets[t]:offsets[t + 1]]`.

    It is test data in fold `held_out[t]` and training data in every other fold.
    """

    codes: np.ndarray
    offsets: np.ndarray
    labels: list[Any]
    held_out: np.ndarray
    min_count: int = 1
    end: int = 0
    """If no whole trail can be spared: how many last items of the longest are the test data."""

    @classmethod
    def from_sequences(
        cls,
        sequences: Iterable[Sequence[Any]],
        test: Sequence[bool] | np.ndarray | None = None,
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
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def folds(self) -> int:
        return int(self.held_out.max(initial=0)) + 1

    def sequences(self) -> list[list[Any]]:
        """Every trail as a list of labels, with no item merged."""
        return self._lists(np.array(self.labels, object), np.ones(len(self), bool))

    def merged(self) -> list[list[Any]]:
        """Every trail, with the items under `min_count` in all of them merged to `RARE`."""
        everything = np.ones(len(self), bool)
        return self._lists(self._vocabulary(everything), everything)

    def split(self, fold: int = 0) -> tuple[list[list[Any]], list[list[Any]]]:
        """Training and test trails, with items under `min_count` in training merged to `RARE`."""
        if not 0 <= fold < self.folds:
            raise InputError(f"There is no fold {fold}: folds run from 0 to {self.folds - 1}.")
        if self.end:
            after = self.lengths.argmax() + 1
            offsets = np.insert(self.offsets, after, self.offsets[after] - self.end)
            held_out = np.insert(self.held_out, after, 0)
            return dataclasses.replace(self, offsets=offsets, held_out=held_out, end=0).split()
        test = self.held_out == fold
        for part, name in ((~test, "training"), (test, "test")):
            if not (self.lengths[part] > 1).any():
                raise InputError(
                    f"The {name} part has no trail of two or more items. Give more trails, or "
                    "split them another way: `split: time` holds out the end of the data."
                )
        vocabulary = self._vocabulary(~test)
        return self._lists(vocabulary, ~test), self._lists(vocabulary, test)

    def _vocabulary(self, training: np.ndarray) -> np.ndarray:
        labels = np.array(self.labels, object)
        if self.min_count > 1:
            seen = self.codes[np.repeat(training, self.lengths)]
            labels[np.bincount(seen, minlength=len(labels)) < self.min_count] = RARE
            if (labels == RARE).all():
                raise InputError(
                    f"min_count is {self.min_count}, but no item is seen so often in training. "
                    "Lower it."
                )
        return labels

    def _lists(self, vocabulary: np.ndarray, chosen: np.ndarray) -> list[list[Any]]:
        bounds = zip(self.offsets[:-1][chosen], self.offsets[1:][chosen], strict=True)
        return [vocabulary[self.codes[start:stop]].tolist() for start, stop in bounds]
