"""From users' trails of labels to item numbers, refusing what would be misread."""

import enum
import itertools
import numbers
import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

import numpy as np

from chainlab.data.trails import Label, Trails
from chainlab.errors import InputError
from chainlab.sequences.corpus import Corpus

Trail = Sequence[Label]
AnyTrails = Iterable[Trail] | Trails
"""Lists of labels, or what `datasets.read_trails` returns."""


class Unknown(enum.Enum):
    """Stands for every item that training did not see. It equals no label."""

    UNKNOWN = "<unknown>"

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__


UNKNOWN = Unknown.UNKNOWN


def as_lists(trails: Iterable[Trail]) -> list[Trail]:
    """The trails in a list. Text and tables are refused: they would go by letter or by column."""
    _refuse_table(type(trails))
    lists = list(trails)
    for kind in set(map(type, lists)):
        _refuse_table(kind)
        if issubclass(kind, str | bytes | Set | Mapping) or not issubclass(kind, Collection):
            trail = next(trail for trail in lists if type(trail) is kind)
            raise InputError(
                f"The trail {trail!r:.60} is not a list of items. "
                'Give trails as lists, such as [["a", "b"], ["b", "c", "a"]].'
            )
    return lists


def distinct_labels(labels: Iterable[object]) -> list[Label]:
    """The labels in order of first appearance, as plain strings and integers."""
    try:
        distinct = dict.fromkeys(labels)
    except TypeError as error:
        raise InputError(f"Items must be strings or integers: {error}.") from error
    plain: list[Label] = []
    for label in distinct:
        if isinstance(label, str):
            plain.append(str(label))
        elif isinstance(label, numbers.Integral):
            plain.append(int(label))
        else:
            raise InputError(f"The item {label!r} is not a string or an integer. Convert it.")
    return plain


def encode(trails: Sequence[Trail], known: Mapping[Label, int]) -> Corpus:
    """Number the trails' items. Those that `known` lacks get the number after its last."""
    lengths, unknown = np.fromiter(map(len, trails), np.int64, len(trails)), len(known)
    found = map(known.get, itertools.chain.from_iterable(trails), itertools.repeat(unknown))
    try:
        items = np.fromiter(found, np.int32, lengths.sum())
    except TypeError as error:
        raise InputError(f"Items must be strings or integers: {error}.") from error
    if (missing := items == unknown).any():
        labels = itertools.compress(itertools.chain.from_iterable(trails), missing.tolist())
        for label in distinct_labels(new for new in labels if not isinstance(new, Unknown)):
            _refuse_twin(label, known)
    return Corpus.of_lengths(items, lengths, unknown + 1)


def _refuse_table(kind: type) -> None:
    if hasattr(kind, "columns"):
        raise InputError(
            f"A {kind.__module__.partition('.')[0]} {kind.__name__} is a table, not trails. "
            "Read it with chainlab.datasets.read_trails(frame), and pass what that returns."
        )


def _refuse_twin(label: Label, known: Collection[Label]) -> None:
    """An unknown 7 where "7" is known, or the reverse, is a slip that would spoil every score."""
    is_number = isinstance(label, str) and re.fullmatch(r"-?\d{1,30}", label)
    twin = int(label) if is_number else str(label)
    if twin in known and str(twin) == str(label):
        raise InputError(f"The model knows the item {twin!r}, not {label!r}. Convert the items.")
