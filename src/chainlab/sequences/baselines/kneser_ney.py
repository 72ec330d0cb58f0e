"""The standard smoothed n-gram model."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import ClassVar

from chainlab import checks
from chainlab.sequences import grams, limits
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.model import Model


@dataclasses.dataclass(eq=False)
class KneserNey(Model):
    """Interpolated modified Kneser-Ney on contexts of up to `order` items.

    Example:
        >>> KneserNey(order=2).fit([list("abcabdabc")]).recommend(["a", "b"], top=1).index[0]
        'c'
    """

    name: ClassVar[str] = "kneser_ney"
    order: int = 3

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_NGRAM_ORDER)

    def _learn(self, corpus: Corpus) -> State:
        context = grams.marked_context(corpus, corpus.events, self.order)
        return grams.kneser_ney(context, corpus.items[corpus.events], corpus.size)

    @functools.cached_property
    def _tables(self) -> grams.Tables:
        return grams.Tables(self._state, len(self._fit.numbers) + 1)

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        for block in corpus.blocks(positions, corpus.size + self.order):
            yield self._tables.distributions(grams.marked_context(corpus, block, self.order))

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        for block in corpus.blocks(corpus.events, self.order):
            context = grams.marked_context(corpus, block, self.order)
            yield self._tables.look_up(context, corpus.items[block]).chances[-1].copy()
