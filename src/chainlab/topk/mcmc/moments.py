"""A shortcut to exact Pr for uniform scores whose lower ends lie well under the top k's band.

Let u be the sequence's lowest upper end, d = u - x, and Phi the product of all objects' F. Then

    Pr = integral of Phi(x) V(d) / product over the sequence of (x - lower_j),

where the polynomial V is the volume of the ordered scores above x. Expanded in powers of d, this
is a short dot product with the moments of Phi below u, which many sequences share.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.integration.polynomial import Pieces

_TERMS = 24  # of the series, beyond V's own


class Moments(NamedTuple):
    """By the number of nodes above an upper end; each row is filled when first needed."""

    depth: np.ndarray  # of the last node that counts; 0 if not yet known, inf if there is none
    table: np.ndarray
    scratch: np.ndarray


def build_moments(pieces: Pieces, k: int) -> Moments:
    rows = len(pieces.nodes) + 1
    return Moments(np.zeros(rows), np.zeros((rows, k + _TERMS)), np.zeros((2, k + _TERMS)))


@inner
def _fill(pieces: Pieces, moments: Moments, first: int, top: float, k: int) -> None:
    # Far enough for V's growth, and the sequence's own F's, not to make up for Phi's fall.
    negligible = pieces.weights[first] / pieces.gauss[first] * math.exp(-22.0 - 3 * k)
    moments.depth[first] = math.inf
    for node in range(first, pieces.above_lower[pieces.highest[0]]):
        depth, term = top - pieces.nodes[node], pieces.weights[node]
        for power in range(moments.table.shape[1]):
            moments.table[first, power] += term
            term *= depth
        if pieces.weights[node] < negligible * pieces.gauss[node]:
            moments.depth[first] = depth
            return


@kernel(_nrt=False, fastmath={"contract"})
def quick_log_pr(pieces: Pieces, moments: Moments, sequence: np.ndarray) -> float:
    """log Pr as `evaluator.log_pr` gives it, or NaN where the shortcut does not apply."""
    if len(pieces.nodes) == 0:
        return math.nan
    k, work = len(sequence), moments.scratch  # row 0: volumes at `top`; row 1: the series
    top, first = pieces.upper[sequence[0]], pieces.above_upper[sequence[0]]
    work[0, 0] = 1.0
    for j in range(1, k):
        work[0, j] = 0.0
        if pieces.upper[sequence[j]] < top:
            drop = top - pieces.upper[sequence[j]]
            top, first = pieces.upper[sequence[j]], pieces.above_upper[sequence[j]]
            for i in range(j, 0, -1):
                factor = 1.0
                for power in range(1, i + 1):
                    factor *= drop / power
                    work[0, i] += factor * work[0, i - power]
    if first >= len(pieces.nodes):
        return math.nan
    if moments.depth[first] == 0:
        _fill(pieces, moments, first, top, k)

    terms, factor = work.shape[1], 1.0
    for power in range(terms):
        work[1, power] = factor * work[0, k - 1 - power] if power < k else 0.0
        factor /= power + 1
    for o in sequence:
        room = top - pieces.lower[o]
        if not moments.depth[first] < 0.7 * room:
            return math.nan
        rate, carried = 1 / room, 0.0
        for power in range(terms):  # divide the series by room - d
            carried = carried * rate + work[1, power] * rate
            work[1, power] = carried
    total = term = 0.0
    for power in range(terms):
        term = work[1, power] * moments.table[first, power]
        total += term
    return min(math.log(total), 0.0) if term < 1e-9 * total < math.inf else math.nan
