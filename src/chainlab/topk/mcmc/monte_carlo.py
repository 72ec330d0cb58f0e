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
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc.rivals import Rivals, all_below, highest_lower_outside
from chainlab.topk.mcmc.state import is_among
from chainlab.topk.mcmc.tails import draw_between
from chainlab.topk.scores.distributions import KNOWN, Laws, cdf

TOLERANCE = 1e-3
"""Uniform scores: stop once all the samples left could not add this share, even at their most."""

LOG_NEGLECTED = math.log(1e-20)
"""Other scores: the k-th score is taken to lie above a floor that it misses this rarely."""

_BATCH = 6  # samples that are placed together, so that the CPU can overlap their steps


class Scratch(NamedTuple):
    """Room for `equation5_uniform` to work in."""

    chance: Floats  # row j holds the coefficients of A_j
    levels: Floats  # of a batch of samples
    depths: Floats


def build_scratch(k: int) -> Scratch:
    return Scratch(np.zeros((k + 1, k + 1)), *np.zeros((2, _BATCH)))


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
    laws: Laws,
    rivals: Rivals,
    scratch: Scratch,
    sequence: Ints,
    samples: int,
    rng: np.random.Generator,
) -> float:
    """One draw of Equation 5 with S = `samples`, for uniform scores.

    It makes the ordered samples alone, by falling x_k, until G has become negligible. A sample is
    ordered and has x_k above x with chance A_k(x), so those x_k are A_k's inverse at the rising
    order statistics of S uniform numbers. Between the sequence's end points, A_j is a polynomial
    in the depth, which runs from 0 at a piece's top to 1 at its bottom.
    """
    (chance, levels, depths), k, top = scratch, len(sequence), laws.upper[sequence[0]]
    floor = max(laws.lower[sequence[k - 1]], highest_lower_outside(laws, rivals, sequence))
    for o in sequence:
        if laws.upper[o] <= floor:
            return 0.0
    for j in range(k + 1):
        chance[j, 0] = j == 0
    total, left, level = 0.0, samples, _next_level(0.0, samples, rng)
    while top > floor:
        bottom = _next_piece(laws.lower, laws.upper, sequence, top, chance)
        end, depth = _at_bottom(chance, k), 0.0
        if level < end:  # no term is negative, so the highest alone bounds the first depth
            depth = min((level / chance[k, k]) ** (1 / k), 1.0)
        while level < end:
            count, wanted = 0, min(1 + (samples - left) // 2, _BATCH, left)
            while count < wanted and level < end:
                levels[count] = level
                count += 1
                level = _next_level(level, left - count, rng)
            _invert(chance[k], levels[:count], depth, depths)
            for i in range(count):
                weight = all_below(laws, rivals, sequence, top - depths[i] * (top - bottom))
                total += weight
                left -= 1
                if weight * left <= TOLERANCE * total:
                    return total / samples
            depth = depths[count - 1]
        for j in range(1, k + 1):
            chance[j, 0] = _at_bottom(chance, j)
        top = bottom
    return total / samples


@inner(forceinline=True)
def _next_level(level: float, left: int, rng: np.random.Generator) -> float:
    """The lowest of `left` numbers that are uniform between `level` and 1."""
    z = rng.standard_exponential() / left
    # Three terms give expm1 to the last digit here, in a fraction of its time.
    share = z * (1 - z * (1 / 2 - z * (1 / 6))) if z < 1e-5 else -math.expm1(-z)
    return level + (1 - level) * share


@inner(forceinline=True)
def _next_piece(lower: Floats, upper: Floats, sequence: Ints, top: float, chance: Floats) -> float:
    """Extend each A_j from its value at `top` to a polynomial; return the piece's lower end."""
    bottom = -math.inf
    for o in sequence:
        if lower[o] < top:
            bottom = max(bottom, upper[o] if upper[o] < top else lower[o])
    for j in range(1, len(sequence) + 1):
        low, high = lower[sequence[j - 1]], upper[sequence[j - 1]]
        mass = (top - bottom) / (high - low) * ((low < top) & (top <= high))
        for power in range(1, j + 1):
            chance[j, power] = mass / power * chance[j - 1, power - 1]
    return bottom


@inner(forceinline=True)
def _at_bottom(chance: Floats, j: int) -> float:
    value = 0.0
    for power in range(j + 1):
        value += chance[j, power]
    return value


@inner(forceinline=True, fastmath={"contract"})
def _invert(polynomial: Floats, levels: Floats, start: float, depths: Floats) -> None:
    """Find where the polynomial reaches each level, to 10 digits, by Halley's method."""
    k, moving = len(polynomial) - 1, True
    for i in range(len(levels)):
        depths[i] = start
    while moving:
        moving = False
        for i in range(len(levels)):
            depth, value, slope, half_curve = depths[i], polynomial[k], 0.0, 0.0
            for power in range(k - 1, -1, -1):
                half_curve = half_curve * depth + slope
                slope = slope * depth + value
                value = value * depth + polynomial[np.uint64(power)]
            short, square = levels[i] - value, slope * slope
            bend = short * half_curve
            # Far above the root Newton's step is safer: on a convex curve it cannot overshoot.
            safe = (-square < 2 * bend) & (value < 2 * levels[i])
            step = short * (slope if safe else 1.0) / (square + bend if safe else slope)
            depths[i] = min(depth + step, 1.0)
            moving |= abs(step) * k > 5e-4 * depth


@inner
def equation5(
    laws: Laws,
    rivals: Rivals,
    floor: float,
    sequence: Ints,
    samples: int,
    rng: np.random.Generator,
) -> float:
    """One draw of Equation 5 for any scores, from the samples whose k scores are above `floor`."""
    inside = 1.0
    for o in sequence:
        inside *= 1 - cdf(laws, o, floor)
    total = 0.0
    for _ in range(count_hits(samples, inside, rng)):
        # `tie` is a lot that orders equal known scores.
        x, tie, weight = math.inf, 1.0, 1.0
        for o in sequence:
            score, lot = draw_between(laws, o, floor, math.inf, rng), rng.random()
            if score > x or (score == x and lot > tie):
                weight = 0.0
                break
            x, tie = score, lot
        for o in rivals.objects:
            if weight == 0 or laws.upper[o] < x:
                break
            if not is_among(o, sequence):
                weight *= tie if laws.kind[o] == KNOWN and laws.upper[o] == x else cdf(laws, o, x)
        total += weight
    return total / samples
