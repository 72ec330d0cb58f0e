"""Pr of a sequence in microseconds, when every score is uniform.

Between the sequence's own end points each A_j of the chain (see `adaptive`) is a polynomial, so
only its value at those points is carried. The last integral is one pass over nodes at which the
product of all F is tabulated once; the sequence's own F's are divided out.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Floats, Ints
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

    lower: Floats
    upper: Floats
    highest: Ints  # the k + 1 objects with the highest lower ends, highest first
    nodes: Floats  # descending
    gauss: Floats  # each node's Gauss weight
    weights: Floats  # that times the product of every F that is not 0 at the node
    # For each object, how many nodes lie above its lower and its upper end.
    above_lower: Ints
    above_upper: Ints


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


def _orders(edges: Floats, slopes: Floats, lowers: Floats, k: int) -> Ints:
    """How many Gauss nodes each piece needs, from how fast the integrand can change in it."""
    tops, widths = edges[:-1], -np.diff(edges)
    fall = np.append(0, np.cumsum(slopes * widths))
    # A polynomial of degree k may have to rise from 0 before the product of F dies out.
    dies_at = edges[np.searchsorted(fall, fall[:-1] + k).clip(max=len(widths))]
    room = tops - np.maximum(dies_at, lowers[np.searchsorted(lowers, tops) - 1])
    return np.searchsorted(_GAUSS_REACH, widths * (slopes + k / room)) + 1


@kernel
def _edges(lower: Floats, upper: Floats, ends: Floats) -> list[tuple[float, float]]:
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


class _Stretch(NamedTuple):
    """What is carried down the axis, from one of the sequence's end points to the next."""

    chain: Floats  # A_j at the top of the stretch
    lowers: Floats  # in the stretch, F_j(y) = (y - lowers[j]) * rates[j], or 1 if the rate is 0
    rates: Floats
    coefficients: Floats  # of f_k A_(k-1), in the depth below the top as a share of the stretch
    terms: Floats  # of the last integral, for one block of nodes
    divisors: Floats  # the product of the sequence's own F's at those nodes


@inner(forceinline=True, fastmath={"contract", "reassoc", "arcp"})
def _block_sum(
    nodes: Floats, weights: Floats, stretch: _Stretch, top: float, width: float, k: int
) -> float:
    """The last integral over these nodes."""
    terms, divisors = stretch.terms, stretch.divisors
    for i in range(len(nodes)):
        terms[i], divisors[i] = 0.0, 1.0
    for j in range(k):
        coefficient = stretch.coefficients[k - 1 - j]
        lower, rate = stretch.lowers[j], stretch.rates[j]
        for i in range(len(nodes)):
            terms[i] = terms[i] * ((top - nodes[i]) / width) + coefficient
            divisors[i] *= max(nodes[i] - lower, _TINY) * rate if rate else 1.0
    total = 0.0
    for i in range(len(nodes)):
        terms[i] *= weights[i] / divisors[i]
        total += terms[i]
    return total


@kernel
def pieces_log_pr(pieces: Pieces, sequence: Ints) -> float:
    """log Pr of a sequence; -inf if it is impossible or below about 1e-170."""
    rows = np.empty((6, _BLOCK))
    stretch = _Stretch(rows[0], rows[1], rows[2], rows[3], rows[4], rows[5])
    return min(math.log(_integrate(pieces, sequence, stretch)), 0.0)


@inner(forceinline=True, fastmath={"contract"})
def _integrate(pieces: Pieces, sequence: Ints, stretch: _Stretch) -> float:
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
        return 0.0

    chain, rates = stretch.chain, stretch.rates
    for j in range(k):
        chain[j] = 1.0 if j == 0 else 0.0
    total, node = 0.0, 0
    while node < stop and top > 0:
        bottom, end = 0.0, len(pieces.nodes)
        for j, o in enumerate(sequence):
            stretch.lowers[j] = lower[o]
            rates[j] = 1 / (upper[o] - lower[o]) if lower[o] < top <= upper[o] else 0.0
            if bottom < upper[o] < top:
                bottom, end = upper[o], pieces.above_upper[o]
            if bottom < lower[o] < top:
                bottom, end = lower[o], pieces.above_lower[o]
        width = top - bottom
        if end > first:
            factor = rates[k - 1]
            for i in range(k):
                stretch.coefficients[i] = factor * chain[k - 1 - i]
                factor *= rates[max(k - 2 - i, 0)] * width / (i + 1)
            for start in range(max(node, first), min(end, stop), _BLOCK):
                after = min(start + _BLOCK, end, stop)
                nodes, weights = pieces.nodes[start:after], pieces.weights[start:after]
                total += _block_sum(nodes, weights, stretch, top, width, k)
                # The integrand is log-concave: once it is this small it only falls.
                if stretch.terms[after - start - 1] < 1e-7 * total * pieces.gauss[after - 1]:
                    return total
        for j in range(k - 1, 0, -1):
            factor = 1.0
            for i in range(1, j + 1):
                factor *= rates[j - i] * width / i
                chain[j] += factor * chain[j - i]
        top, node = bottom, end
    return total
