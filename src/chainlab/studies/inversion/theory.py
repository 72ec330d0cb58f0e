"""The slides' theorems on feasibility and uniqueness, tried on small random graphs.

The slides' own algorithm does the fitting for feasibility, and a linear program judges it.
Uniqueness is checked with Newton's solver, so that two solutions differ by more than its error.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from chainlab.inversion.api import invert
from chainlab.inversion.errors import InfeasibleError
from chainlab.inversion.fit import Fit

SIZE = 8
EPSILON = 1e-3
SAME = 1e-4  # log scores this close are one solution
OWN = np.eye(SIZE, dtype=bool)


def theorems(rng: np.random.Generator, cases: int = 20) -> pd.DataFrame:
    """For each `check`: its `statement`, on how many of the `cases` it `held`, and the `largest
    error` that it met."""
    rows = []
    for (name, (statement, check, allowed)), stream in zip(
        CHECKS.items(), rng.spawn(len(CHECKS)), strict=True
    ):
        errors = np.array([check(stream) for _ in range(cases)])
        rows.append((name, statement, cases, int((errors <= allowed).sum()), errors.max()))
    return pd.DataFrame(rows, columns=["check", "statement", "cases", "held", "largest error"])


def _connected(rng: np.random.Generator) -> np.ndarray:
    """The weights of a strongly connected graph without self-loops."""
    linked = (rng.random((SIZE, SIZE)) < 0.4) & ~OWN | np.roll(OWN, 1, axis=1)
    return linked * rng.uniform(0.5, 2, linked.shape)


def _edges(weights: np.ndarray) -> pd.DataFrame:
    sources, targets = np.nonzero(weights)
    return pd.DataFrame({"source": sources, "target": targets, "weight": weights[weights > 0]})


def _total_error(fit: Fit, visits: np.ndarray) -> float:
    rows = fit.transitions
    received = np.bincount(rows["target"], visits[rows["source"]] * rows["probability"], SIZE)
    return float(np.abs(received - visits).sum())


def _with_self_loops(rng: np.random.Generator) -> float:
    visits = rng.dirichlet(np.full(SIZE, 3))
    try:
        return _total_error(invert(_edges(_connected(rng) + OWN), visits, epsilon=EPSILON), visits)
    except InfeasibleError:
        return 1.0


def _if_consistent(rng: np.random.Generator) -> float:
    """The fit's total error, or 1 if it and a linear program disagree on whether a flow exists."""
    weights, visits = _connected(rng), rng.dirichlet(np.full(SIZE, 10))
    sums = np.vstack([ends == np.arange(SIZE)[:, None] for ends in np.nonzero(weights)])
    consistent = linprog(np.zeros(sums.shape[1]), A_eq=sums, b_eq=np.tile(visits, 2)).success
    try:
        fit = invert(_edges(weights), visits, epsilon=EPSILON)
    except InfeasibleError:
        return float(consistent)
    return _total_error(fit, visits) if consistent else 1.0


def _from_planted(weights: np.ndarray, rng: np.random.Generator, f: np.ufunc) -> float:
    """How far the fitted log scores are from any multiple of the planted ones. Both give the same
    steady state, so a distance above `SAME` shows two solutions."""
    scores = rng.lognormal(0, 0.5, SIZE)
    pulls = f(scores, weights) * (weights > 0)
    balance = (pulls / pulls.sum(axis=1, keepdims=True)).T - OWN
    visits = np.linalg.solve(np.vstack([balance[1:], np.ones(SIZE)]), OWN[-1] * 1.0)
    return float(
        np.ptp(np.log(invert(_edges(weights), visits, f=f).scores.to_numpy() / scores)) / 2
    )


def _two_sided(rng: np.random.Generator) -> np.ndarray:
    """Even nodes link to odd ones and odd to even, so the two sides never compete."""
    return np.indices((SIZE, SIZE)).sum(axis=0) % 2 * rng.uniform(0.5, 2, (SIZE, SIZE))


CHECKS: dict[str, tuple[str, Callable[[np.random.Generator], float], float]] = {
    "self_loops": (
        "With self-loops, a strongly connected graph gives any visits",
        _with_self_loops,
        2 * EPSILON,
    ),
    "consistent": (
        "A chain is found exactly when some flow preserves the visits",
        _if_consistent,
        2 * EPSILON,
    ),
    "unique": (
        "Scores are unique up to a factor: f = w s, and all nodes compete",
        lambda rng: _from_planted(_connected(rng) + OWN, rng, np.multiply),
        SAME,
    ),
    "unique_groups": (
        "Scores are unique up to a factor: f = w s, and two groups never compete",
        lambda rng: _from_planted(_two_sided(rng), rng, np.multiply),
        SAME,
    ),
    "unique_other_f": (
        "Scores are unique up to a factor: f = w + s",
        lambda rng: _from_planted(_connected(rng) + OWN, rng, np.add),
        SAME,
    ),
}
