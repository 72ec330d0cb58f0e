"""A model from a user's own file."""

import dataclasses
import itertools
import os
from collections.abc import Iterator
from typing import ClassVar, NoReturn, Self

import numpy as np

from chainlab import plugins
from chainlab.data.trails import Label
from chainlab.errors import InputError
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.labels import UNKNOWN, AnyTrails, Unknown, encode
from chainlab.sequences.model import Model
from chainlab.sequences.ranking import LastItems

ROUNDING = 1e-6  # how far a sum of probabilities may pass 1


@dataclasses.dataclass(eq=False)
class OwnModel(Model):
    """The model that the Python file at `path` defines, with every method of `Model` but `save`.

    The file's `fit(trails)` takes lists of labels and returns `predict(history)`, which gives a
    dict or Series of probabilities by label. What they lack of 1 is the unknown item's. In a
    history, an item that training did not see is `sequences.UNKNOWN`.

    Example:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     file = pathlib.Path(folder, "coin.py")
        ...     _ = file.write_text("def fit(trails): return lambda history: {0: 0.5, 1: 0.5}")
        ...     OwnModel(file).fit([[0, 1]]).perplexity([[1, 1, 0]])
        2.0
    """

    name: ClassVar[str] = "own"
    path: str | os.PathLike[str]

    def fit(self, trails: AnyTrails) -> Self:
        """Run the file's `fit` on the trails, and return this model."""
        super().fit(trails)
        items, starts = self._state.pop("items"), self._state.pop("starts")
        self._labels = np.array([*self._fit.numbers, UNKNOWN], object)
        lists = [self._labels[items[a:b]].tolist() for a, b in itertools.pairwise(starts)]
        self._predict = plugins.load(self.path, "fit")(lists)
        if not callable(self._predict):
            self._refuse(f"fit returned {self._predict!r:.60}. Return a function predict(history).")
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Refused: a model file holds arrays, and this model is code."""
        self._refuse("a model of your own cannot be saved. Fit it again where you need it.")

    def _learn(self, corpus: Corpus) -> State:
        return {"items": corpus.items, "starts": corpus.starts}

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        for block in corpus.blocks(positions):
            yield np.array([self._row(self._history(corpus, position)) for position in block])

    def last_items(self, trails: AnyTrails, exclude_seen: bool = False) -> LastItems:
        """As for any model, but probability 0 for a last item is refused."""
        found = super().last_items(trails, exclude_seen)
        if not found.probabilities.all():
            scored = [trail for trail in self._as_read(trails, whole=False) if len(trail) > 1]
            corpus = encode([scored[found.probabilities.argmin()]], self._fit.numbers)
            self._refuse_zero(corpus, len(corpus.items) - 1)
        return found

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        chances = np.concatenate(list(super()._chances(corpus)))
        if not chances.all():
            self._refuse_zero(corpus, corpus.events[chances.argmin()])
        yield chances

    def _refuse_zero(self, corpus: Corpus, position: int) -> NoReturn:
        item = self._labels[corpus.items[position]]
        if item is UNKNOWN:
            shown = "an item that training did not see"
            cure = "Let the probabilities sum to less than 1: the rest is such an item's."
        else:
            shown, cure = repr(item), "Give every training item some probability."
        cause = f"gave probability 0 to {shown}, which came next. {cure}"
        self._refuse(cause, self._history(corpus, position))

    def _history(self, corpus: Corpus, position: int) -> list[Label | Unknown]:
        return self._labels[corpus.items[position - corpus.depth[position] : position]].tolist()

    def _row(self, history: list[Label | Unknown]) -> Floats:
        answer, numbers = self._predict(history), self._fit.numbers
        if not hasattr(answer, "keys"):
            self._refuse(f"returned {answer!r:.60}. Return {{label: probability}}.", history)
        labels = list(answer.keys())
        values = answer.values() if callable(answer.values) else answer.values
        try:
            chances = np.fromiter(values, float, len(labels))
            items = np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))
        except (TypeError, ValueError) as error:
            self._refuse(f"returned something that is not a probability: {error}.", history)
        except KeyError as error:
            self._refuse(f"returned {error}, which is no training item. Leave it out.", history)
        if len(wrong := np.flatnonzero(~(chances >= 0))):
            label, value = labels[wrong[0]], chances[wrong[0]]
            self._refuse(f"gave {label!r} the probability {value}. Give 0 or more.", history)
        if (total := chances.sum()) > 1 + ROUNDING:
            self._refuse(f"returned a sum of {total:.7g}. Let it be at most 1.", history)
        row = np.bincount(items, chances, len(numbers) + 1).astype(float, copy=False)
        row[-1] = 1 - total if 1 - total > len(labels) * np.finfo(float).eps else 0
        return row

    def _refuse(self, cause: str, history: list[Label | Unknown] | None = None) -> NoReturn:
        if history is not None:
            shown = ", ".join(["..."] * (len(history) > 3) + list(map(repr, history[-3:])))
            cause = f"predict([{shown}]) {cause}"
        raise InputError(f"{self.path}: {cause}")
