"""The linear additive Markov process of Kumar, Raghu, Sarlos and Tomkins (WWW 2017)."""

import dataclasses
import functools
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from chainlab import checks
from chainlab.errors import InputError
from chainlab.sequences import limits
from chainlab.sequences.corpus import Array, Corpus
from chainlab.sequences.lamp import alternating, discounted
from chainlab.sequences.lamp.matrix import Matrix
from chainlab.sequences.lamp.process import walk
from chainlab.sequences.model import Model, Scorer
from chainlab.sequences.storage import State

if TYPE_CHECKING:
    import pandas as pd

CACHED_ENTRIES = 20_000_000  # of W, while sampling


@dataclasses.dataclass(eq=False)
class Lamp(Model):
    """P(next = j) is the sum over lags i = 1..order of w_i * W[the item i steps ago, j].

    With `smoothing="discount"`, `iterations` counts rounds of EM; by default they stop when
    held-out data stops gaining. `smoothing="authors"` is the slides' fit, in half steps: 0 is
    "initial weights", 0.5 "weight only", and the default of 1.5 fits w, then W, then w.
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
    def weights(self) -> Array:
        """The lag weights w, most recent first."""
        return self._state["weights"].copy()

    def stationary(self) -> "pd.Series":
        """The steady state, which is that of W whatever the lag weights are."""
        return self._series(Matrix.from_state(self._state).stationary())

    def _learn(self, corpus: Corpus) -> State:
        if self.smoothing == "authors":
            iterations = 1.5 if self.iterations is None else self.iterations
            weights, matrix = alternating.fit(corpus, self.order, iterations)
        else:
            rounds = None if self.iterations is None else int(self.iterations)
            weights, matrix = discounted.fit(corpus, self.order, rounds, self.seed)
        return {"weights": weights, **vars(matrix)}

    def _scorer(self, corpus: Corpus) -> Scorer:
        matrix = Matrix.from_state(self._state)

        def score(positions: Array, targets: Array) -> Array:
            if targets.shape[1] == corpus.size:  # adding whole rows beats a search for each item
                sources = [corpus.lagged(positions, lag + 1) for lag in range(self.order)]
                rows = matrix.mixed_rows(self.weights, np.column_stack(sources))
                return np.take_along_axis(rows, targets, axis=1)
            total = np.zeros(targets.shape)
            for lag, weight in enumerate(self.weights, 1):
                total += weight * matrix.entries(corpus.lagged(positions, lag), targets)
            return total

        return score

    def _walk(self, length: int, rng: np.random.Generator) -> Array:
        matrix = Matrix.from_state(self._state)
        size = len(matrix.stay)

        @functools.lru_cache(CACHED_ENTRIES // size)
        def cumulative(source: int) -> Array:
            row = matrix.mixed_rows(np.ones(1), np.array([[source]]))
            sums = np.cumsum(row[0, :-1])
            return sums / sums[-1]

        return walk(self.weights, cumulative, super()._walk(1, rng)[0], length, rng)


@dataclasses.dataclass(eq=False)
class FirstOrder(Lamp):
    """The first-order Markov chain: LAMP of order 1."""

    name: ClassVar[str] = "first_order"
    order: int = dataclasses.field(default=1, init=False)
