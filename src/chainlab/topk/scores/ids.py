"""The objects' ids, and their places in the input."""

import dataclasses
import functools
import numbers
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from chainlab import checks
from chainlab.errors import InputError, nearest
from chainlab.topk import limits
from chainlab.topk.arrays import Ints

Ids = Iterable[Hashable] | None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Objects:
    """The things that are ranked."""

    ids: Sequence[Hashable]

    def __len__(self) -> int:
        return len(self.ids)

    def check_k(self, k: object, most: int = limits.MAX_K) -> int:
        """`k` as an int, if a top k of these objects can be asked for."""
        if isinstance(k, numbers.Integral) and int(k) > len(self):
            raise InputError(f"k is {k}, but there are only {len(self):,} objects. Lower k.")
        return checks.whole("k", k, 1, min(len(self), most))

    def labels(self, positions: Iterable[int] | Ints) -> tuple[Hashable, ...]:
        return tuple(self.ids[int(position)] for position in positions)

    def positions(self, labels: Iterable[Hashable]) -> Ints:
        """Where distinct objects stand in the input."""
        if isinstance(labels, str) or not isinstance(labels, Iterable):
            raise InputError(f"A sequence is a list of objects, such as [{labels!r}].")
        if isinstance(labels, set | frozenset):
            raise InputError("A set has no order. Give the sequence as a list, best first.")
        found: dict[int, None] = {}
        for label in labels:
            try:
                position = self._position(label)
            except (KeyError, TypeError, ValueError):
                known = self.ids[:10_000]
                twins = (f"Give it as {o!r}." for o in known if str(o) == str(label))
                hint = next(twins, None) or nearest(label, known)
                raise InputError(f'There is no object "{label}". {hint}') from None
            if position in found:
                raise InputError(f'"{label}" is in the sequence twice. List each object once.')
            found[position] = None
        return np.array(list(found), dtype=np.int64)

    def _position(self, label: Hashable) -> int:
        if isinstance(self.ids, range) and isinstance(label, numbers.Integral):
            return self.ids.index(int(label))
        return self._by_id[label]

    @functools.cached_property
    def _by_id(self) -> dict[Hashable, int]:
        return {label: position for position, label in enumerate(self.ids)}


def checked_ids(ids: Ids, n: int) -> Sequence[Hashable]:
    """One distinct id for each of n objects; 0 to n - 1 if none are given."""
    if n == 0:
        raise InputError("There are no objects. Give at least one score.")
    checks.whole("The number of objects", n, 1, limits.MAX_OBJECTS)
    if ids is None:
        return range(n)
    labels = tuple(ids.tolist() if hasattr(ids, "tolist") else ids)
    if len(labels) != n:
        raise InputError(f"There are {len(labels):,} ids for {n:,} scores. Give one id a score.")
    try:
        distinct = set(labels)
    except TypeError as error:
        raise InputError(f"ids must be strings or integers: {error}.") from None
    if not set(map(type, labels)) <= {str, int}:
        for position, label in enumerate(labels):
            if _is_missing(label):
                raise InputError(f"The id at position {position} is missing. Name the object.")
    if len(distinct) < n:
        label, times = Counter(labels).most_common(1)[0]
        raise InputError(f'The id "{label}" occurs {times} times. Give each object its own id.')
    return labels


def _is_missing(label: Hashable) -> bool:
    try:
        return label is None or bool(label != label)  # true of NaN
    except TypeError:  # pandas' NA
        return True
