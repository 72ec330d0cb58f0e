"""The linear additive Markov process of Kumar, Raghu, Sarlos and Tomkins (WWW 2017)."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from chainlab import checks
from chainlab.errors import InputError
from chainlab.sequences import limits
from chainlab.sequences.arrays import Floats, Integers, State
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.lamp import alternating, discounted
from chainlab.sequences.lamp.matrix import Matrix
from chainlab.sequences.lamp.process import walk
from chainlab.sequences.model import Model

if TYPE_CHECKING:
    import pandas as pd

CACHED_ENTRIES = 20_000_000  # of W, while sampling


@dataclasses.dataclass(eq=False)
class Lamp(Model):
    """P(next = j) is the sum over lags i = 1..order of w_i * W[the item i steps ago, j].

    Args:
        order: The number of lags.
        smoothing: "discount" is our fit, and "authors" that of the slides.
        iterations: For our fit, rounds of EM; by default they stop when held-out data stops
            gaining. For the authors', half steps: 0 is "initial weights", 0.5 "weight only", and
            the default of 1.5 fits w, then W, then w.
        seed: For the held-out data and the latent classes of our fit.

    Example:
        >>> model = Lamp(order=2).fit([["home", "search", "item", "cart"]] * 20)
        >>> model.recommend(["home", "search"], top=1).index[0]
        'item'
    """

    name: ClassVar[str] = "lamp"
    order: int = 6
    smoothing: Literal["discount", "authors"] = "discount"
    iterations: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        checks.whole("order", self.order, 1, limits.MAX_ORDER)
        checks.choice("smoothing", self.smoothing, ["discount", "authors"])
        checks.whole("seed", self.seed, 0, limits.MAX_SEED)
        first, step = (0, 0.5) if self.smoothing == "authors" else (1, 1)
        if self.iterations not in [None, *np.arange(first, limits.MAX_ITERATIONS + step, step)]:
            raise InputError(
                f'With smoothing "{self.smoothing}", iterations must be a multiple of {step} from '
                f"{first} to {limits.MAX_ITERATIONS}, not {self.iterations!r}. "
                'Half steps belong to smoothing "authors".'
            )

    @property
    def weights(self) -> Floats:
        """The lag weights w, most recent first."""
        return self._state["weights"].copy()

    def stationary(self) -> "pd.Series":
        """The steady state, which is that of W whatever the lag weights are."""
        return self._series(self._matrix.stationary())

    def _learn(self, corpus: Corpus) -> State:
        if self.smoothing == "authors":
            iterations = 1.5 if self.iterations is None else self.iterations
            weights, matrix = alternating.fit(corpus, self.order, iterations)
        else:
            rounds = None if self.iterations is None else int(self.iterations)
            weights, matrix = discounted.fit(corpus, self.order, rounds, self.seed)
        return {"weights": weights, **vars(matrix)}

    @functools.cached_property
    def _matrix(self) -> Matrix:
        return Matrix.from_state(self._state)

    def _distributions(self, corpus: Corpus, positions: Integers) -> Iterator[Floats]:
        matrix, lags = self._matrix, np.arange(1, self.order + 1)
        for block in corpus.blocks(positions, corpus.size + self.order * matrix.left.shape[1]):
            yield matrix.mixed_rows(self.weights, corpus.lagged(block[:, None], lags))

    def _chances(self, corpus: Corpus) -> Iterator[Floats]:
        lags = np.arange(1, self.order + 1)
        for block in corpus.blocks(corpus.events, self.order):
            sources = corpus.lagged(block[:, None], lags)
            yield self._matrix.entries(sources, corpus.items[block]) @ self.weights

    def _walk(self, first: int, length: int, rng: np.random.Generator) -> Integers:
        @functools.lru_cache(CACHED_ENTRIES // len(self._matrix.stay))
        def cumulative(source: int) -> Floats:
            row = self._matrix.mixed_rows(np.ones(1), np.array([[source]], np.int32))
            sums = np.cumsum(row[0, :-1])
            return sums / sums[-1]

        return walk(self.weights, cumulative, first, length, rng)
