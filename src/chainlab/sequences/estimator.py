"""What every model does alike: its settings, fitting, numbering items, and saving."""

import abc
import dataclasses
import functools
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import ClassVar, Self

import numpy as np

from chainlab.data.trails import END, RARE, Label, Trails
from chainlab.errors import InputError, nearest
from chainlab.sequences import storage
from chainlab.sequences.arrays import Flags, State
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.labels import AnyTrails, Trail, as_lists, distinct_labels, encode

Reading = Mapping[str, float | str | bool]


@dataclasses.dataclass(frozen=True)
class Fit:
    """The result of fitting, and all that a model file holds besides the settings."""

    numbers: dict[Label, int]
    state: State
    reading: Reading


@dataclasses.dataclass(eq=False)
class Estimator(abc.ABC):
    """The half of `Model` that learns. A subclass's fields are its settings."""

    name: ClassVar[str]

    @abc.abstractmethod
    def _learn(self, corpus: Corpus) -> State:
        """Fit to a corpus that has at least one transition. The arrays become `self._state`."""

    def fit(self, trails: AnyTrails) -> Self:
        """Learn from trails, forgetting any earlier fit.

        Args:
            trails: Lists of labels (strings or integers), or what `datasets.read_trails` returns.
                Of the latter all trails are used, and the model notes how they were read.

        Returns:
            This model.

        Example:
            >>> from chainlab.sequences import KneserNey
            >>> KneserNey().fit([["home", "cart"], ["home", "help"]]).vocabulary
            ['home', 'cart', 'help']
        """
        reading = dict(trails.reading) if isinstance(trails, Trails) else {}
        lists = as_lists(trails.merged() if isinstance(trails, Trails) else trails)
        labels = distinct_labels(itertools.chain.from_iterable(lists))
        numbers = {label: number for number, label in enumerate(labels)}
        corpus = require_transitions(encode(lists, numbers), "learn from")
        if END not in numbers:  # `split: last` holds out every trail's end
            reading.pop("ends", None)
        state = self._learn(corpus) | {"item_counts": corpus.counts}
        return self._adopt(Fit(numbers, state, reading))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to `path`, for `sequences.load`, which has an example."""
        header = {"model": self.name, "settings": self.settings, "labels": self.vocabulary}
        storage.write(path, header | {"reading": self.reading}, self._state)

    @property
    def settings(self) -> dict[str, object]:
        """The arguments that the model was made with."""
        return {name: getattr(self, name) for name in self.check_names(())}

    def get_params(self, deep: bool = True) -> dict[str, object]:
        """`settings`, under the name that scikit-learn asks for. `deep` has no effect."""
        return self.settings

    def set_params(self, **settings: object) -> Self:
        """Change settings, as in scikit-learn, and return this model. It must be fitted again.

        Example:
            >>> from chainlab.sequences import KneserNey
            >>> KneserNey().set_params(order=5).get_params()
            {'order': 5}
        """
        self.check_names(settings)
        self.__dict__ = vars(type(self)(**self.settings | settings))
        return self

    @classmethod
    def check_names(cls, names: Iterable[str]) -> list[str]:
        """The names of the model's settings. Any other among `names` is refused."""
        valid = [field.name for field in dataclasses.fields(cls) if field.init]
        for name in names:
            if name not in valid:
                raise InputError(
                    f'The model "{cls.name}" has no setting "{name}". {nearest(name, valid)}'
                )
        return valid

    @property
    def vocabulary(self) -> list[Label]:
        """The training items, in order of first appearance."""
        return list(self._fit.numbers)

    @property
    def reading(self) -> Reading:
        """Those of `gap`, `drop_repeats` and `ends` that the training trails were read with."""
        return dict(self._fit.reading)

    @property
    def parameters(self) -> int:
        """How many real numbers the model has learned; indices do not count."""
        return sum(array.size for array in self._state.values() if array.dtype.kind == "f")

    def _adopt(self, fit: Fit) -> Self:
        """Take a new fit, and drop whatever was cached from the last."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), functools.cached_property):
                delattr(self, name)
        self._fitted = fit
        return self

    @property
    def _fit(self) -> Fit:
        if not hasattr(self, "_fitted"):
            raise InputError(f"This {type(self).__name__} is not fitted. Call fit(trails) first.")
        return self._fitted

    @property
    def _state(self) -> State:
        return self._fit.state

    def _as_read(self, trails: AnyTrails, whole: bool) -> list[Trail]:
        """The trails as the training trails were read. Only `whole` ones have an end item."""
        numbers, reading = self._fit.numbers, self._fit.reading
        if isinstance(trails, Trails):
            if reading.get("drop_repeats") and not trails.reading.get("drop_repeats"):
                trails = Trails.from_sequences(map(_without_repeats, trails.sequences()))
            if RARE in numbers:  # `min_count` merges what training saw too rarely, or never
                labels = [label if label in numbers else RARE for label in trails.labels]
                trails = dataclasses.replace(trails, labels=labels)
            lists = as_lists(trails.sequences())
        else:
            lists = as_lists(trails)
            if reading.get("drop_repeats"):
                lists = list(map(_without_repeats, lists))
        if reading.get("ends"):
            lists = [[label for label in trail if label != END] for trail in lists]
            lists = [[*trail, END] if whole and trail else trail for trail in lists]
        return lists

    def _encode(self, trails: AnyTrails) -> Corpus:
        """Whole trails that are to be scored."""
        corpus = encode(self._as_read(trails, whole=True), self._fit.numbers)
        return require_transitions(corpus, "score")

    def _allowed(self, exclude: Iterable[Label] = ()) -> Flags:
        """For each item, whether it may be recommended: not unknown, rare or among `exclude`."""
        if isinstance(exclude, str | int):
            raise InputError(f"Give the items to exclude as a list, such as [{exclude!r}].")
        excluded = encode([[RARE, *exclude]], self._fit.numbers)
        allowed = np.ones(excluded.size, bool)
        allowed[excluded.items] = allowed[excluded.unknown] = False
        return allowed


def require_transitions(corpus: Corpus, purpose: str) -> Corpus:
    """`corpus`, unless no trail in it has two items."""
    if not len(corpus.events):
        raise InputError(
            f"There is no transition to {purpose}: no trail has two or more items. "
            "Check how the items are separated and grouped into trails."
        )
    return corpus


def _without_repeats(trail: Trail) -> Trail:
    """Two rare items in a row were two different items, so both stay."""
    pairs = zip([RARE, *trail], trail, strict=False)
    return [item for before, item in pairs if item != before or item == RARE]
