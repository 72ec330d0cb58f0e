"""The interface that every sequence model shares."""

import abc
import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from chainlab import checks
from chainlab.errors import InputError
from chainlab.sequences import limits, storage
from chainlab.sequences.corpus import (
    UNKNOWN,
    Array,
    Corpus,
    Label,
    Trails,
    as_lists,
    distinct_labels,
    encode,
    unigram,
)
from chainlab.sequences.storage import State

if TYPE_CHECKING:
    import pandas as pd

Scorer = Callable[[Array, Array], Array]
"""Takes q positions and q x m items; gives each item's probability at its row's position."""

BATCH = 100_000  # items prepared, or probabilities asked for, at a time
SAMPLING_REACH = 512  # items; keeps sampling linear, and only Blend could look further back


@dataclasses.dataclass(eq=False)
class Model(abc.ABC):
    """A distribution of the next item, over the training items and one unknown item.

    A subclass's fields are its settings. It learns a dict of arrays, which is all that is saved.
    """

    name: ClassVar[str]

    @abc.abstractmethod
    def _learn(self, corpus: Corpus) -> State:
        """Fit to a corpus that has at least one transition."""

    @abc.abstractmethod
    def _scorer(self, corpus: Corpus) -> Scorer:
        """Prepare to predict at the corpus's events, each from the items before it alone."""

    def fit(self, trails: Trails) -> Self:
        """Learn from lists of labels (strings or integers), forgetting any earlier fit."""
        lists = as_lists(trails)
        labels = distinct_labels(lists)
        corpus = encode(lists, {label: number for number, label in enumerate(labels)})
        _require_transitions(corpus, "learn from")
        return self._adopt(labels, {**self._learn(corpus), "item_counts": corpus.counts})

    def _adopt(self, labels: list[Label], state: State) -> Self:
        self._fitted = {label: number for number, label in enumerate(labels)}, state
        return self

    def _fit_result(self) -> tuple[dict[Label, int], State]:
        if not hasattr(self, "_fitted"):
            raise InputError(f"This {type(self).__name__} is not fitted. Call fit(trails) first.")
        return self._fitted

    @property
    def _numbers(self) -> dict[Label, int]:
        return self._fit_result()[0]

    @property
    def _state(self) -> State:
        return self._fit_result()[1]

    @property
    def settings(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in dataclasses.fields(self) if f.init}

    @property
    def vocabulary(self) -> list[Label]:
        """The training items, in order of first appearance."""
        return list(self._numbers)

    @property
    def parameters(self) -> int:
        """How many real numbers the model has learned; indices do not count."""
        return sum(array.size for array in self._state.values() if array.dtype.kind == "f")

    def probabilities(self, trails: Trails) -> Array:
        """The probability of every item but each trail's first, given the items before it."""
        parts = []
        for batch in self._encode(trails).batches(BATCH):
            if len(batch.events):
                parts.append(self._scorer(batch)(batch.events, batch.items[batch.events, None]))
        return np.concatenate(parts).ravel()

    def perplexity(self, trails: Trails) -> float:
        """The inverse geometric mean of `probabilities`. Lower is better."""
        return float(np.exp(-np.log(self.probabilities(trails)).mean()))

    def predict(self, history: Sequence[Label]) -> "pd.Series":
        """The next item's distribution. With no history, that is the items' frequency."""
        return self._series(self._next(encode(as_lists([history]), self._numbers).items))

    def recommend(
        self, history: Sequence[Label], top: int = 10, exclude: Iterable[Label] = ()
    ) -> "pd.Series":
        """The `top` most probable next items, best first; never the unknown item."""
        checks.whole("top", top, 1, limits.MAX_SAMPLE_LENGTH)
        allowed = self.predict(history).iloc[np.flatnonzero(self._allowed(exclude))]
        return allowed.sort_values(ascending=False, kind="stable").head(top)

    def accuracy(
        self,
        trails: Trails,
        top: Sequence[int] = (1, 10),
        exclude: Iterable[Label] = (),
        limit: int | None = None,
    ) -> dict[int, float]:
        """For each n in `top`, the share of items that are among `recommend`'s first n.

        Unknown and excluded items always count as misses. With `limit`, only so many items are
        tried, the same ones for every model.
        """
        corpus, allowed = self._encode(trails), self._allowed(exclude)
        tried = corpus.events
        if limit is not None:
            checks.whole("limit", limit, 1, limits.MAX_LAGGED_EVENTS)
            tried = np.sort(np.random.default_rng(0).permutation(tried)[:limit])
        wanted = np.zeros(len(corpus.items), bool)
        wanted[tried] = allowed[corpus.items[tried]]
        ranks = []
        for batch in corpus.batches(BATCH):
            here, wanted = np.split(wanted, [len(batch.items)])
            ranks += self._ranks(batch, np.flatnonzero(here), allowed)
        return {n: sum(rank < n for rank in ranks) / len(tried) for n in top}

    def unknown_share(self, trails: Trails, also: Iterable[Label] = ()) -> float:
        """The share of scored items that training did not see, or that are among `also`."""
        corpus = self._encode(trails)
        return float(np.mean(~self._allowed(also)[corpus.items[corpus.events]]))

    def sample(self, length: int, seed: int = 0) -> list[Label]:
        """A random trail of known items."""
        checks.whole("length", length, 0, limits.MAX_SAMPLE_LENGTH)
        checks.whole("seed", seed, 0, limits.MAX_SEED)
        labels = self.vocabulary
        return [labels[item] for item in self._walk(length, np.random.default_rng(seed))]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `sequences.load`."""
        header = {"model": self.name, "settings": self.settings, "labels": self.vocabulary}
        storage.write(path, header, self._state)

    def _encode(self, trails: Trails) -> Corpus:
        corpus = encode(as_lists(trails), self._numbers)
        _require_transitions(corpus, "score")
        return corpus

    def _allowed(self, exclude: Iterable[Label]) -> Array:
        allowed = np.ones(len(self._numbers) + 1, bool)
        allowed[[-1, *(self._numbers.get(label, -1) for label in exclude)]] = False
        return allowed

    def _series(self, probabilities: Array) -> "pd.Series":
        import pandas as pd

        index = pd.Index([*self._numbers, UNKNOWN], dtype=object, name="item")
        return pd.Series(probabilities, index, name="probability")

    def _next(self, history: Array) -> Array:
        if not len(history):
            return unigram(self._state["item_counts"])
        size = len(self._numbers) + 1
        items = np.append(history, np.int32(size - 1))
        corpus = Corpus(items, np.arange(len(items), dtype=np.int32), size)
        return self._scorer(corpus)(corpus.events[-1:], every_item(1, size))[0]

    def _walk(self, length: int, rng: np.random.Generator) -> Array:
        trail = np.empty(length, np.int32)
        for step in range(length):
            trail[step] = draw_known(self._next(trail[max(step - SAMPLING_REACH, 0) : step]), rng)
        return trail

    def _ranks(self, corpus: Corpus, positions: Array, allowed: Array) -> list[int]:
        """How many allowed items `recommend` would list before the true one."""
        if not len(positions):
            return []
        score, ranks = self._scorer(corpus), []
        rows = max(1, BATCH // corpus.size)
        for some in np.split(positions, range(rows, len(positions), rows)):
            candidates, true = every_item(len(some), corpus.size), corpus.items[some, None]
            chances = score(some, candidates)
            own = np.take_along_axis(chances, true, axis=1)
            ahead = (chances > own) | ((chances == own) & (candidates < true))
            ranks += (ahead & allowed).sum(axis=1).tolist()
        return ranks


def every_item(rows: int, size: int) -> Array:
    """The items that ask a scorer for whole distributions."""
    return np.tile(np.arange(size, dtype=np.int32), (rows, 1))


def draw_known(chances: Array, rng: np.random.Generator) -> int:
    """A random item other than the unknown one."""
    return int(rng.choice(len(chances) - 1, p=chances[:-1] / chances[:-1].sum()))


def _require_transitions(corpus: Corpus, purpose: str) -> None:
    if not len(corpus.events):
        raise InputError(
            f"There is no transition to {purpose}: no trail has two or more items. "
            "Check how the items are separated and grouped into trails."
        )
