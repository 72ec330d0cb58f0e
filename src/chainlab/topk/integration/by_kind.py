"""The loops behind `tabulate` for uniform, known, normal and beta scores.

Each kind has its own, so that a data set waits for the compiler only on the kinds that it has.
"""

import math
from collections.abc import Iterator

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.scores.distributions import BETA, NORMAL, UNIFORM, Laws
from chainlab.topk.scores.log_cdfs import (
    LOG_ROOT_TWO_PI,
    normal_log_cdf,
    stretched_beta_log_cdf,
    stretched_beta_log_pdf,
)


def _curved(laws: Laws, objects: Ints) -> Iterator[tuple[Ints, Floats, Floats, Floats | None]]:
    """For normal and for beta scores: their places in `objects`, their two parameters, and for a
    beta a row of its support and peak. numba compiles only the branch that this None selects."""
    kinds = laws.kind[objects]
    for kind in (NORMAL, BETA):
        if len(places := np.flatnonzero(kinds == kind)):
            at = objects[places]
            rest = (laws.lower, laws.upper, laws.log_peak)
            betas = np.stack([column[at] for column in rest], axis=1) if kind == BETA else None
            yield places, laws.first[at], laws.second[at], betas


def _flat(laws: Laws, objects: Ints) -> tuple[Ints, Floats, Floats]:
    """The places of the uniform and known scores in `objects`, and their ends."""
    places = np.flatnonzero(laws.kind[objects] <= UNIFORM)
    return places, laws.lower[objects[places]], laws.upper[objects[places]]


def fill_log_cdf(laws: Laws, objects: Ints, points: Floats, groups: Ints, out: Floats) -> None:
    """Set out[row] to log F of objects[row] at points[groups[row]]."""
    places, lower, upper = _flat(laws, objects)
    if len(places):
        _flat_log_cdfs(places, lower, upper, points, groups, out)
    for curved in _curved(laws, objects):
        _curved_log_cdfs(*curved, points, groups, out)


def fill_log_pdf(laws: Laws, objects: Ints, points: Floats, out: Floats) -> None:
    """Set out[row] to log f of objects[row] at the points; -inf for a known score."""
    places, lower, upper = _flat(laws, objects)
    x, dx, _ = points.T
    inside = (x - lower[:, None] > -dx) & (upper[:, None] - x > dx)
    with np.errstate(divide="ignore"):
        out[places] = np.where(inside, -np.log(upper - lower)[:, None], -np.inf)
    for places, first, second, betas in _curved(laws, objects):
        if betas is None:
            with np.errstate(over="ignore"):
                squares = ((x - first[:, None] + dx) / second[:, None]) ** 2
            out[places] = -0.5 * squares - (np.log(second) + LOG_ROOT_TWO_PI)[:, None]
        else:
            _beta_log_pdfs(places, first, second, betas, points, out)


def totals(laws: Laws, objects: Ints, points: Floats) -> Floats:
    """At ascending points: the sum of log F, and about that of 1 - F."""
    sums, product = np.zeros((2, len(points))), np.ones(len(points))
    _, lower, upper = _flat(laws, objects)
    if len(lower):
        starts, copies = _runs(lower, upper)
        _add_flat(lower[starts], upper[starts], copies, points, product, sums)
        with np.errstate(divide="ignore"):
            sums[0] += np.log(product)
    for _, first, second, betas in _curved(laws, objects):
        starts, copies = _runs(first, second, *(() if betas is None else betas.T))
        betas = None if betas is None else betas[starts]
        _add_curved(first[starts], second[starts], betas, copies, points, sums)
    return sums


def _runs(*columns: Floats) -> tuple[Ints, Ints]:
    """Where each run of equal rows starts, and its length: equal neighbours are evaluated once."""
    fresh = np.ones(len(columns[0]) + 1, dtype=bool)
    fresh[1:-1] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    starts = np.flatnonzero(fresh)
    return starts[:-1], starts[1:] - starts[:-1]


@inner
def _flat_shares(
    lower: float, upper: float, x: float, dx: float, tie: float
) -> tuple[float, float]:
    """F and 1 - F of a uniform or known score."""
    above, below = x - lower + dx, upper - x - dx
    if above <= 0:
        return (tie, 1 - tie) if above == below else (0.0, 1.0)
    if below <= 0:
        return 1.0, 0.0
    rate = 1 / (upper - lower)
    return above * rate, below * rate


@kernel(_nrt=False)
def _flat_log_cdfs(
    places: Ints, lower: Floats, upper: Floats, points: Floats, groups: Ints, out: Floats
) -> None:
    for o in range(len(places)):
        row, at = places[o], points[groups[places[o]]]
        for i in range(len(at)):
            under, over = _flat_shares(lower[o], upper[o], at[i, 0], at[i, 1], at[i, 2])
            out[row, i] = math.log(under) if under < 0.5 else math.log1p(-over)


@kernel(_nrt=False)
def _add_flat(
    lower: Floats, upper: Floats, copies: Ints, points: Floats, product: Floats, out: Floats
) -> None:
    """F goes into `product`, which saves a logarithm, and into out[0] once that is small."""
    for o in range(len(lower)):
        low, high, times = lower[o], upper[o], copies[o]
        for i in range(len(points)):
            if points[i, 0] > high:
                break
            under, over = _flat_shares(low, high, points[i, 0], points[i, 1], points[i, 2])
            if times > 1:
                out[0, i] += times * math.log(under)
            elif product[i] > 1e-100:
                product[i] *= under
            elif product[i] > 0:
                out[0, i] += math.log(product[i])
                product[i] = under
            out[1, i] += times * over


@inner
def _curved_log_cdf(a: float, b: float, betas: Floats | None, o: int, x: float, dx: float) -> float:
    if betas is None:
        return normal_log_cdf((x - a + dx) / b)
    return stretched_beta_log_cdf(a, b, betas[o, 0], betas[o, 1], betas[o, 2], x, dx)


@kernel(_nrt=False)
def _curved_log_cdfs(
    places: Ints,
    first: Floats,
    second: Floats,
    betas: Floats | None,
    points: Floats,
    groups: Ints,
    out: Floats,
) -> None:
    for o in range(len(places)):
        row, at = places[o], points[groups[places[o]]]
        for i in range(len(at)):
            out[row, i] = _curved_log_cdf(first[o], second[o], betas, o, at[i, 0], at[i, 1])


@kernel(_nrt=False)
def _add_curved(
    first: Floats, second: Floats, betas: Floats | None, copies: Ints, points: Floats, out: Floats
) -> None:
    for o in range(len(first)):
        for i in range(len(points)):
            log_under = _curved_log_cdf(first[o], second[o], betas, o, points[i, 0], points[i, 1])
            if log_under > -1e-17:
                break
            out[0, i] += copies[o] * log_under
            out[1, i] -= copies[o] * (log_under if log_under > -1e-4 else math.expm1(log_under))


@kernel(_nrt=False)
def _beta_log_pdfs(
    places: Ints, a: Floats, b: Floats, betas: Floats, points: Floats, out: Floats
) -> None:
    for o in range(len(places)):
        lower, upper, peak = betas[o, 0], betas[o, 1], betas[o, 2]
        for i in range(len(points)):
            x, dx = points[i, 0], points[i, 1]
            out[places[o], i] = stretched_beta_log_pdf(a[o], b[o], lower, upper, peak, x, dx)
