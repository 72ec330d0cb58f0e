"""The slides' theorems as experiments on a small planted LAMP. Each gives a tidy table."""

import dataclasses
import functools

import numpy as np
import pandas as pd

from chainlab.seeds import derive
from chainlab.sequences.arrays import Floats, Integers
from chainlab.sequences.lags import decaying_weights
from chainlab.sequences.lamp import process

FIRST_ORDER = "first-order chain"
STAY = 0.7  # W keeps its state this often, so that it mixes slowly enough to watch


def misfit(trails: list[Integers], window: Floats) -> float:
    """How far trails are from the chain of order k that a `window_distribution` gives.

    It is Pearson's statistic of the items that follow each k + 1 items, in standard deviations
    from its mean, so it grows if the chain is wrong or the item k + 1 steps back matters.
    """
    states, length = len(window), window.ndim + 1
    counts = np.zeros(states**length)
    for trail in trails:
        if len(trail) >= length:
            grams = np.convolve(trail, states ** np.arange(length), "valid")
            counts += np.bincount(grams, minlength=len(counts))
    counts = counts.reshape(-1, states)
    seen = counts.any(axis=1)
    chances = np.tile(window.reshape(-1, states), (states, 1))[seen]
    chances /= chances.sum(axis=1, keepdims=True)
    totals = counts[seen].sum(axis=1)
    expected = totals[:, None] * chances
    pearson = ((counts[seen] - expected) ** 2 / expected).sum(axis=1)
    variances = 2 * (states - 1) + ((1 / chances).sum(axis=1) - states**2 - 2 * states + 2) / totals
    return float((pearson - (states - 1)).sum() / np.sqrt(variances.sum())) if seen.any() else 0.0


@dataclasses.dataclass(frozen=True)
class Theory:
    """`walks` simulated walks of `steps` steps, on `states` states, with `order` lags."""

    states: int
    order: int
    steps: int
    walks: int
    seed: int

    @functools.cached_property
    def matrix(self) -> Floats:
        moves = self._rng("matrix").dirichlet(np.ones(self.states), self.states)
        return STAY * np.eye(self.states) + (1 - STAY) * moves

    @property
    def profiles(self) -> dict[str, Floats]:
        decaying = decaying_weights(self.order)
        return {
            FIRST_ORDER: np.ones(1),
            "decaying weights": decaying,
            "equal weights": np.full(self.order, 1 / self.order),
            "growing weights": decaying[::-1],
        }

    def steady_state(self) -> pd.DataFrame:
        """How far LAMP's long-run visits are from W's steady state, exactly and by simulation."""
        cumulative = self.matrix.cumsum(axis=1)
        cumulative /= cumulative[:, -1:]
        rows = []
        for name, weights in self.profiles.items():
            window = process.window_distribution(weights, self.matrix)
            rng, visits = self._rng(name), np.empty((self.walks, self.states))
            trails = []
            for counts in visits:
                trail = process.walk(weights, cumulative.__getitem__, 0, 2 * self.steps, rng)
                counts[:] = np.bincount(trail[self.steps :], minlength=self.states) / self.steps
                trails.append(trail[self.steps :])
            rows.append(
                {
                    "lags": name,
                    "exact distance": self._distance(window.reshape(-1, self.states).sum(axis=0)),
                    "simulated distance": self._distance(visits.mean(axis=0)),
                    "standard error": visits.std(axis=0, ddof=1).sum() / 2 / self.walks**0.5,
                    "chance of staying": np.einsum("...ii", window).sum(),
                    "misfit of the order-k chain": misfit(trails, window),
                }
            )
        return pd.DataFrame(rows).round(12)

    def exponents(self) -> pd.DataFrame:
        """e_t / t over the walks, beside its bound floor(t / k) / t and its limit 1 / E[w]."""
        times = np.unique(np.geomspace(1, self.steps, 40).round().astype(int))
        tables = []
        for name, weights in list(self.profiles.items())[1:]:
            counts = process.exponents(weights, self.steps, self.walks, self._rng(name))
            bounds = np.arange(self.steps + 1) // self.order
            rates = counts[times] / times[:, None]
            columns = {
                "lags": name,
                "time": times,
                "mean": rates.mean(axis=1),
                "sd": rates.std(axis=1, ddof=1),
                "lowest": rates.min(axis=1),
                "highest": rates.max(axis=1),
                "bound": bounds[times] / times,
                "limit": 1 / (weights @ np.arange(1, self.order + 1)),
                "violations so far": (counts < bounds[:, None]).sum(axis=1).cumsum()[times],
            }
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def mixing(self) -> pd.DataFrame:
        """The distance from the steady state, from the worst start, and its bound from W alone."""
        times, distances = np.arange(20 * self.order + 1), {}
        for name, weights in self.profiles.items():
            shares = [
                process.evolve(weights, self.matrix, s, times[-1]) for s in np.eye(self.states)
            ]
            distances[name] = self._distance(np.array(shares)).max(axis=0)
        bound = distances[FIRST_ORDER][times // self.order]
        table = pd.concat(
            pd.DataFrame({"lags": name, "time": times, "distance": distance, "bound": bound})
            for name, distance in distances.items()
        )
        return table[table["distance"] > 1e-10].reset_index(drop=True)  # the rest is rounding

    def expressivity(self) -> pd.DataFrame:
        """What the best chain of each order loses against the LAMP itself."""
        rows = []
        for name, weights in list(self.profiles.items())[1:]:
            window = process.window_distribution(weights, self.matrix)
            losses = [process.conditional_entropy(window, m) for m in range(1, self.order + 1)]
            rows += [(name, m, loss - losses[-1]) for m, loss in enumerate(losses, 1)]
        return pd.DataFrame(rows, columns=["lags", "order of the chain", "excess bits per item"])

    def _distance(self, shares: Floats) -> Floats:
        return np.abs(shares - process.steady_state(self.matrix)).sum(axis=-1) / 2

    def _rng(self, name: str) -> np.random.Generator:
        return np.random.default_rng(derive(self.seed, name))
