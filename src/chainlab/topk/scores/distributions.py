"""Each object's score distribution, as arrays and compiled functions of one object."""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.scores.log_cdfs import (
    LOG_ROOT_TWO_PI,
    normal_log_cdf,
    stretched_beta_log_cdf,
    stretched_beta_log_pdf,
)

KNOWN, UNIFORM, NORMAL, BETA, OTHER = range(5)

# The probabilities at which an OTHER distribution's quantiles are kept: dense in both tails.
LEVELS = 1 / (1 + np.exp(-np.sinh(np.linspace(-3.9, 3.9, 1025))))


class Laws(NamedTuple):
    """The distributions of n objects, in a form that kernels take."""

    kind: Ints
    lower: Floats  # the support; may be infinite
    upper: Floats
    first: Floats  # NORMAL: mean; BETA: a; OTHER: its row of `quantiles`
    second: Floats  # NORMAL: sd; BETA: b
    log_peak: Floats  # BETA: see `log_cdfs.beta_log_peak`
    quantiles: Floats  # at LEVELS


@kernel(inline="always")
def flat_cdf(lower: float, upper: float, x: float) -> float:
    if x >= upper:
        return 1.0
    return (x - lower) / (upper - lower) if x > lower else 0.0


@kernel
def _count_up_to(ascending: Floats, x: float) -> int:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] <= x:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _interpolate(xs: Floats, ys: Floats, x: float) -> float:
    i = min(max(_count_up_to(xs, x), 1), len(xs) - 1)
    return ys[i - 1] + (ys[i] - ys[i - 1]) * flat_cdf(xs[i - 1], xs[i], x)


@kernel(_nrt=False, forceinline=True)
def cdf(laws: Laws, o: int, x: float) -> float:
    """Pr(score of o <= x)."""
    kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
    if kind <= UNIFORM or x <= lower or x >= upper:
        return flat_cdf(lower, upper, x)
    a, b = laws.first[o], laws.second[o]
    if kind == OTHER:
        return _interpolate(laws.quantiles[int(a)], LEVELS, x)
    if kind == NORMAL:
        return math.exp(normal_log_cdf((x - a) / b))
    return math.exp(stretched_beta_log_cdf(a, b, lower, upper, laws.log_peak[o], x, 0.0))


@kernel(_nrt=False)
def pdf(laws: Laws, o: int, x: float) -> float:
    """The density of o's score at x; 0 for a known score."""
    kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
    if kind == KNOWN or x < lower or x > upper:
        return 0.0
    if kind == UNIFORM:
        return 1 / (upper - lower)
    a, b = laws.first[o], laws.second[o]
    if kind == NORMAL:
        return math.exp(-0.5 * ((x - a) / b) ** 2 - LOG_ROOT_TWO_PI) / b
    if kind == BETA:
        return math.exp(stretched_beta_log_pdf(a, b, lower, upper, laws.log_peak[o], x, 0.0))
    quantiles = laws.quantiles[int(a)]
    i = _count_up_to(quantiles, x)
    if i == 0 or i == len(quantiles):
        return 0.0
    return (LEVELS[i] - LEVELS[i - 1]) / (quantiles[i] - quantiles[i - 1])


@kernel(_nrt=False, forceinline=True)
def draw(laws: Laws, o: int, rng: np.random.Generator) -> float:
    """A random score for o. Equal known scores stay equal: the caller breaks ties."""
    kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
    if kind <= UNIFORM:
        return lower + (upper - lower) * rng.random()
    if kind == NORMAL:
        return laws.first[o] + laws.second[o] * rng.standard_normal()
    if kind == BETA:
        return lower + (upper - lower) * rng.beta(laws.first[o], laws.second[o])
    return _interpolate(LEVELS, laws.quantiles[int(laws.first[o])], rng.random())


@kernel(_nrt=False)
def _core(laws: Laws, o: int) -> tuple[float, float]:
    """A finite range that holds nearly all of o's probability."""
    kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
    a, b = laws.first[o], laws.second[o]
    if kind <= UNIFORM:
        return lower, upper
    if kind == NORMAL:
        return a - 5 * b, a + 5 * b
    if kind == OTHER:
        quantiles = laws.quantiles[int(a)]
        return _interpolate(LEVELS, quantiles, 0.002), _interpolate(LEVELS, quantiles, 0.998)
    mean = a / (a + b)
    spread = 6 * math.sqrt(mean * (1 - mean) / (a + b + 1))
    width = upper - lower
    return lower + width * max(mean - spread, 0.0), lower + width * min(mean + spread, 1.0)


@kernel(_nrt=False)
def _narrower_exceeds(laws: Laws, a: int, b: int, low: float, high: float) -> float:
    """Pr(a > b), as the mean of F_b over a's score, whose core is from `low` to `high`."""
    if low == high:
        return 0.5 if laws.lower[b] == laws.upper[b] == low else cdf(laws, b, low)
    mine, theirs = cdf(laws, a, low), cdf(laws, b, low)
    total = mine * theirs
    for step in range(1, 49):
        x = low + (high - low) * step / 48
        next_mine, next_theirs = cdf(laws, a, x), cdf(laws, b, x)
        total += (next_mine - mine) * (theirs + next_theirs) / 2
        mine, theirs = next_mine, next_theirs
    return total + (1 - mine) * theirs


@kernel(_nrt=False, forceinline=True)
def exceeds(laws: Laws, a: int, b: int) -> float:
    """Pr(a ranks above b): exact for two uniform or two normal scores, else to about 1e-3."""
    if laws.kind[a] == UNIFORM and laws.kind[b] == UNIFORM:
        low_a, high_a, low_b, high_b = laws.lower[a], laws.upper[a], laws.lower[b], laws.upper[b]
        start, end = max(low_a, low_b), min(high_a, high_b)
        shared = max(end - start, 0.0) * ((start - low_b + (end - low_b)) / (high_b - low_b) / 2)
        return (shared + max(high_a - max(low_a, high_b), 0.0)) / (high_a - low_a)
    if laws.kind[a] == NORMAL and laws.kind[b] == NORMAL:
        z = (laws.first[a] - laws.first[b]) / math.hypot(laws.second[a], laws.second[b])
        return 0.5 * math.erfc(-z / math.sqrt(2))
    (low_a, high_a), (low_b, high_b) = _core(laws, a), _core(laws, b)
    if high_a - low_a <= high_b - low_b:
        return _narrower_exceeds(laws, a, b, low_a, high_a)
    return 1 - _narrower_exceeds(laws, b, a, low_b, high_b)
