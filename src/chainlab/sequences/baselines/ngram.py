"""The slides' naive n-gram model."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from chainlab import checks
from chainlab.sequences import grams, limits
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.model import Model

UNIFORM_SHARE = 0.001


@dataclasses.dataclass(eq=False)
class NGram(Model):
    """Relative counts at the longest seen context of up to `order` items.

    They are mixed with 0.001 of the uniform distribution, so that nothing has probability 0.

    Example:
        >>> NGram(order=1).fit([list("abacab")]).recommend(["a"], top=2).round(2).to_dict()
        {'b': 0.67, 'c': 0.33}
    """

    name: ClassVar[str] = "ngram"
    order: int = 2

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_NGRAM_ORDER)

    @property
    def parameters(self) -> int:
        """How many relative counts the model holds."""
        return sum(len(self._state[f"shares{level}"]) for level in range(self.order + 1))

    def _learn(self, corpus: Corpus) -> State:
        context = grams.lagged_context(corpus, corpus.events, self.order)
        state: State = {}
        levels = grams.count_levels(context, corpus.items[corpus.events], corpus.size)
        for number, level in enumerate(levels):
            no_discounts = np.zeros(len(level.grams))
            state |= grams.level_tables(number, level, level.counts, no_discounts, corpus.size)
        return state

    @functools.cached_property
    def _tables(self) -> grams.Tables:
        return grams.Tables(self._state, len(self._fit.numbers) + 1)

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        for block in corpus.blocks(positions, corpus.size + self.order):
            rows = self._tables.distributions(grams.lagged_context(corpus, block, self.order))
            yield _smooth(rows, corpus.size)

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        for block in corpus.blocks(corpus.events, self.order):
            context = grams.lagged_context(corpus, block, self.order)
            found = self._tables.look_up(context, corpus.items[block])
            yield _smooth(found.chances[-1].copy(), corpus.size)


def _smooth(chances: Floats, size: int) -> Floats:
    chances *= 1 - UNIFORM_SHARE
    chances += UNIFORM_SHARE / size
    return chances
