"""The paper's Monte Carlo estimates of Pr, drawn without making samples that add nothing.

Each sample takes every score from its own distribution. For uniform scores, the paper's case,
that is its sampling exactly, and v times the product of the densities is 1. So Equation 3 is the
share of S samples in which the sequence is the top k, which is a binomial count. Equation 5 is
the mean over S samples of G(x_k) if x_1 >= ... >= x_k and 0 otherwise, where G(x) is the chance
that all other objects score below x.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk.integration.score_range import band_floor
from chainlab.topk.mcmc.tails import draw_above
from chainlab.topk.scores.distributions import KNOWN, UNIFORM, Laws, cdf
from chainlab.topk.scores.objects import Scores

TOLERANCE = 1e-3
"""Uniform scores: stop once all the samples left could not add this share, even at their most."""

LOG_NEGLECTED = math.log(1e-20)
"""Other scores: the k-th score is taken to lie above a floor that it misses this rarely."""

_LANES = 16  # G is a product over whole blocks of objects, which compiles to vector instructions


class Rivals(NamedTuple):
    """What Equation 5 needs. `objects`, `upper` and `slope` go by falling upper end."""

    floor: float
    objects: np.ndarray
    place: np.ndarray  # of each object in `objects`
    upper: np.ndarray
    slope: np.ndarray  # 1 / width; 0 for padding, and for a sequence's objects during its estimate
    polynomials: np.ndarray  # scratch


def build_rivals(scores: Scores, k: int, *, with_floor: bool) -> Rivals:
    laws = scores.laws
    uniform = bool(np.all(laws.kind == UNIFORM))
    objects = np.argsort(-laws.upper, kind="stable")
    upper, slope = np.zeros((2, len(objects) + _LANES))
    upper[: len(objects)] = laws.upper[objects]
    slope[: len(objects)] = (
        1 if with_floor or not uniform else 1 / (laws.upper - laws.lower)[objects]
    )
    floor = -math.inf
    if with_floor:
        # Just below, so that a known score at the floor itself still counts.
        floor = math.nextafter(band_floor(scores, k, LOG_NEGLECTED), -math.inf)
    scratch = np.zeros((k + 1, k + 1))
    return Rivals(floor, objects, np.argsort(objects), upper, slope, scratch)


@inner
def count_hits(samples: int, chance: float, rng: np.random.Generator) -> int:
    """A binomial count, by the geometric waits between hits.

    Hits are rare or each is worked on anyway, and `rng.binomial` takes seconds to compile.
    """
    if chance <= 0:
        return 0
    rate, hits = -math.log1p(-min(chance, 1.0)), 0
    position = np.floor(rng.standard_exponential() / rate)
    while position < samples:
        hits += 1
        position += 1 + np.floor(rng.standard_exponential() / rate)
    return hits


@inner(forceinline=True)
def equation5_uniform(
    laws: Laws, rivals: Rivals, sequence: np.ndarray, samples: int, rng: np.random.Generator
) -> float:
    """One draw of Equation 5 with S = `samples`, for uniform scores."""
    for o in sequence:
        rivals.slope[rivals.place[o]] = 0
    total = _sum_from_the_top(laws, rivals, sequence, samples, rng)
    for o in sequence:
        rivals.slope[rivals.place[o]] = 1 / (laws.upper[o] - laws.lower[o])
    return total / samples


@inner
def equation5(
    laws: Laws, rivals: Rivals, sequence: np.ndarray, samples: int, rng: np.random.Generator
) -> float:
    """One draw of Equation 5 with S = `samples`, for any scores."""
    for o in sequence:
        rivals.slope[rivals.place[o]] = 0
    total = _sum_inside_the_band(laws, rivals, sequence, samples, rng)
    for o in sequence:
        rivals.slope[rivals.place[o]] = 1
    return total / samples


@inner
def _sum_from_the_top(
    laws: Laws, rivals: Rivals, sequence: np.ndarray, samples: int, rng: np.random.Generator
) -> float:
    """Make the ordered samples alone, by falling x_k, until G has become negligible.

    A sample is ordered and has x_k above x with chance A_k(x), so those x_k are A_k's inverse at
    the rising order statistics of S uniform numbers. Between the sequence's end points, A_k is a
    polynomial in the depth, which runs from 0 at a piece's top to 1 at its bottom.
    """
    k, chance = len(sequence), rivals.polynomials
    for j in range(k + 1):
        chance[j, 0] = j == 0
    top, total, left, reaching = laws.upper[sequence[0]], 0.0, samples, 0
    level = -math.expm1(-rng.standard_exponential() / left)
    while top > laws.lower[sequence[k - 1]]:
        bottom = _next_piece(laws.lower, laws.upper, sequence, top, chance)
        end, depth = _horner(chance, k, 1.0)[0], 1.0
        while level < end:
            depth = _depth_of(chance, k, level, depth)
            x = top - depth * (top - bottom)
            while reaching < len(rivals.objects) and rivals.upper[reaching] > x:
                reaching += _LANES
            weight = _all_below(rivals.upper, rivals.slope, reaching, x)
            total += weight
            left -= 1
            if weight * left <= TOLERANCE * total:
                return total
            level -= (1 - level) * math.expm1(-rng.standard_exponential() / left)
        for j in range(1, k + 1):
            chance[j, 0] = _horner(chance, j, 1.0)[0]
        top = bottom
    return total


@inner
def _next_piece(
    lower: np.ndarray, upper: np.ndarray, sequence: np.ndarray, top: float, chance: np.ndarray
) -> float:
    """Extend each A_j from its value at `top` to a polynomial; return the piece's lower end."""
    bottom = -math.inf
    for o in sequence:
        if lower[o] < top:
            bottom = max(bottom, upper[o] if upper[o] < top else lower[o])
    for j in range(1, len(sequence) + 1):
        low, high = lower[sequence[j - 1]], upper[sequence[j - 1]]
        mass = (top - bottom) / (high - low) if low < top <= high else 0.0
        for power in range(1, j + 1):
            chance[j, power] = mass * chance[j - 1, power - 1] / power
    return bottom


@inner(fastmath={"contract"})
def _horner(chance: np.ndarray, j: int, depth: float) -> tuple[float, float]:
    """A_j and its derivative."""
    value, derivative = 0.0, 0.0
    for power in range(j, -1, -1):
        derivative = derivative * depth + value
        value = value * depth + chance[j, power]
    return value, derivative


@inner
def _depth_of(chance: np.ndarray, k: int, level: float, depth: float) -> float:
    """Where A_k reaches `level`. No coefficient is negative, so Newton's method cannot fail."""
    while True:
        value, derivative = _horner(chance, k, depth)
        step = (level - value) / derivative
        depth = min(depth + step, 1.0)
        if not abs(step) > 1e-5 * depth:
            return depth


@inner(fastmath=True)
def _all_below(upper: np.ndarray, slope: np.ndarray, count: int, x: float) -> float:
    product = 1.0
    for i in range(count):
        product *= min(max(1 - (upper[i] - x) * slope[i], 0.0), 1.0)
    return product


@inner
def _sum_inside_the_band(
    laws: Laws, rivals: Rivals, sequence: np.ndarray, samples: int, rng: np.random.Generator
) -> float:
    """Make only the samples whose k scores are all above the floor."""
    inside = 1.0
    for o in sequence:
        inside *= 1 - cdf(laws, o, rivals.floor)
    total = 0.0
    for _ in range(count_hits(samples, inside, rng)):
        # `tie` is a lot that orders equal known scores.
        x, tie, weight = math.inf, 1.0, 1.0
        for o in sequence:
            score, lot = draw_above(laws, o, rivals.floor, rng), rng.random()
            if score > x or (score == x and lot > tie):
                weight = 0.0
                break
            x, tie = score, lot
        for i, o in enumerate(rivals.objects):
            if weight == 0 or rivals.upper[i] < x:
                break
            if rivals.slope[i] != 0:
                weight *= tie if laws.kind[o] == KNOWN and laws.upper[o] == x else cdf(laws, o, x)
        total += weight
    return total
