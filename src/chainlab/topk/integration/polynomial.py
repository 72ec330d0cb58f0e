"""Pr of a sequence in microseconds, when every score is uniform.

Between the sequence's own end points each A_j of the chain (see `integral`) is a polynomial, so
only its value at those points is carried. The last integral is one pass over nodes at which the
product of all F is tabulated once; the sequence's own F's are divided out.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk.integration import mesh, score_range
from chainlab.topk.scores.distributions import UNIFORM
from chainlab.topk.scores.objects import Scores

_MAX_K = 30  # the number of nodes a piece, and the range of the coefficients, grow with k
_LOG_SMALLEST = -400.0
_BLOCK = 64  # nodes between two looks at whether the rest of the integral matters
_TINY = 1e-30
# The largest z for which 1, 2, ... Gauss nodes integrate exp(z t) on [0, 1] to within 1e-7.
_GAUSS_REACH = [
    (1e-7 * (2 * n + 1) * math.factorial(2 * n) ** 3 / math.factorial(n) ** 4) ** (0.5 / n)
    for n in range(1, 20)
]


class Pieces(NamedTuple):
    """Uniform scores, measured up from the band's floor in units of the band's height."""

    lower: np.ndarray
    upper: np.ndarray
    highest: np.ndarray  # the k + 1 objects with the highest lower ends, highest first
    nodes: np.ndarray  # descending
    gauss: np.ndarray  # each node's Gauss weight
    weights: np.ndarray  # that times the product of every F that is not 0 at the node
    # For each object, how many nodes lie above its lower and its upper end.
    above_lower: np.ndarray
    above_upper: np.ndarray


def no_pieces() -> Pieces:
    floats, ints = np.empty(0), np.empty(0, dtype=np.int64)
    return Pieces(floats, floats, ints, floats, floats, floats, ints, ints)


def build_pieces(scores: Scores, k: int) -> Pieces | None:
    """The tables for `pieces_log_pr`, or None if the scores do not suit it."""
    if k > _MAX_K or (scores.laws.kind != UNIFORM).any():
        return None
    floor = score_range.sequence_band(scores, k, _LOG_SMALLEST).floor
    height = scores.upper.max() - floor
    lower, upper = (scores.lower - floor) / height, (scores.upper - floor) / height
    inside = np.flatnonzero(upper > 0)
    if (upper - lower)[inside].min() < 1e-6:  # too narrow for plain floats to place nodes in
        return None
    inside = inside[np.argsort(-upper[inside])]
    ends = np.unique(np.concatenate([lower[inside].clip(min=0), upper[inside], [0.0]]))
    descending = np.ascontiguousarray(ends[::-1])
    edges, slopes = np.array(_edges(lower[inside], upper[inside], descending)).T
    orders = _orders(edges, slopes[1:], np.sort(np.append(lower[inside], 0.0)), k)
    starts = np.append(0, np.cumsum(orders))
    nodes, gauss = np.empty((2, starts[-1]))
    for order in np.unique(orders).tolist():
        chosen, (t, unit_weights) = np.flatnonzero(orders == order), mesh.gauss(order)
        places = starts[chosen, None] + np.arange(order)
        widths = (edges[chosen] - edges[chosen + 1])[:, None]
        nodes[places], gauss[places] = edges[chosen, None] - widths * t, widths * unit_weights
    weights = gauss.copy()
    above_lower, above_upper = (
        starts[np.searchsorted(-edges, -end).clip(max=len(orders))] for end in (lower, upper)
    )
    for o in inside:
        span = slice(above_upper[o], above_lower[o])
        weights[span] *= np.maximum(nodes[span] - lower[o], _TINY) / (upper[o] - lower[o])
    highest = np.argsort(-lower)[: k + 1].copy()
    return Pieces(lower, upper, highest, nodes, gauss, weights, above_lower, above_upper)


def _orders(edges: np.ndarray, slopes: np.ndarray, lowers: np.ndarray, k: int) -> np.ndarray:
    """How many Gauss nodes each piece needs, from how fast the integrand can change in it."""
    tops, widths = edges[:-1], -np.diff(edges)
    fall = np.append(0, np.cumsum(slopes * widths))
    # A polynomial of degree k may have to rise from 0 before the product of F dies out.
    dies_at = edges[np.searchsorted(fall, fall[:-1] + k).clip(max=len(widths))]
    room = tops - np.maximum(dies_at, lowers[np.searchsorted(lowers, tops) - 1])
    return np.searchsorted(_GAUSS_REACH, widths * (slopes + k / room)) + 1


@kernel
def _edges(lower: np.ndarray, upper: np.ndarray, ends: np.ndarray) -> list[tuple[float, float]]:
    """Descending `ends`, with more edges between them wherever the product of F falls fast; with
    each edge, the slope of the product's log at the edge before it."""
    edges = [(ends[0], 0.0)]
    for i in range(1, len(ends)):
        x, end = ends[i - 1], ends[i]
        while x > end:
            slope = 0.0
            for o in range(len(lower)):
                if upper[o] < x:
                    break
                if lower[o] < x:
                    slope += 1 / (x - lower[o])
            x -= max(0.6 / slope, 1e-15)
            # The steps shrink for ever towards a lower end, where the product is a polynomial.
            if x - end < 1e-3 * min(ends[i - 1] - end, 1 / slope) or x - end < 1e-12:
                x = end
            edges.append((x, slope))
    return edges


@kernel(fastmath={"contract", "reassoc", "arcp"})
def _block_sum(
    pieces: Pieces, first: int, count: int, top: float, stretch: float, work: np.ndarray, k: int
) -> float:
    """The last integral over some nodes, whose terms are left in work[0].

    work[2] holds the polynomial in (top - y) * stretch; F_j(y) = (y - work[4, j]) * work[5, j].
    """
    nodes, weights = pieces.nodes[first : first + count], pieces.weights[first : first + count]
    values, divisors = work[0], work[1]
    for i in range(count):
        values[i], divisors[i] = 0.0, 1.0
    for j in range(k):
        coefficient, lower, rate = work[2, k - 1 - j], work[4, j], work[5, j]
        for i in range(count):
            values[i] = values[i] * ((top - nodes[i]) * stretch) + coefficient
            divisors[i] *= max(nodes[i] - lower, _TINY) * rate if rate else 1.0
    total = 0.0
    for i in range(count):
        values[i] *= weights[i] / divisors[i]
        total += values[i]
    return total


@kernel(fastmath={"contract"})
def pieces_log_pr(pieces: Pieces, sequence: np.ndarray) -> float:
    """log Pr of a sequence; -inf if it is impossible or below about 1e-170."""
    k, lower, upper = len(sequence), pieces.lower, pieces.upper
    # The k-th score lies under every upper end of the sequence, and over every other lower end.
    top, first, stop = 0.0, 0, pieces.above_lower[sequence[-1]]
    for o in sequence:
        top, first = max(top, upper[o]), max(first, pieces.above_upper[o])
    for o in pieces.highest:
        outside = True
        for member in sequence:
            outside &= member != o
        if outside:
            stop = min(stop, pieces.above_lower[o])
            break
    if first >= stop:
        return -math.inf

    work = np.empty((6, _BLOCK))
    coefficients, chain, lowers, rates = work[2], work[3], work[4], work[5]
    for j in range(k):
        chain[j] = 1.0 if j == 0 else 0.0  # A_j at `top`
    total, node = 0.0, 0
    while node < stop and top > 0:
        bottom, end = 0.0, len(pieces.nodes)
        for j, o in enumerate(sequence):
            lowers[j] = lower[o]
            rates[j] = 1 / (upper[o] - lower[o]) if lower[o] < top <= upper[o] else 0.0
            if bottom < upper[o] < top:
                bottom, end = upper[o], pieces.above_upper[o]
            if bottom < lower[o] < top:
                bottom, end = lower[o], pieces.above_lower[o]
        width = top - bottom
        if end > first:
            factor = rates[k - 1]
            for i in range(k):
                coefficients[i] = factor * chain[k - 1 - i]
                factor *= rates[max(k - 2 - i, 0)] * width / (i + 1)
            for start in range(max(node, first), min(end, stop), _BLOCK):
                count = min(_BLOCK, min(end, stop) - start)
                total += _block_sum(pieces, start, count, top, 1 / width, work, k)
                # The integrand is log-concave: once it is this small it only falls.
                if work[0, count - 1] < 1e-7 * total * pieces.gauss[start + count - 1]:
                    return min(math.log(total), 0.0)
        for j in range(k - 1, 0, -1):
            factor = 1.0
            for i in range(1, j + 1):
                factor *= rates[j - i] * width / i
                chain[j] += factor * chain[j - i]
        top, node = bottom, end
    return min(math.log(total), 0.0)
