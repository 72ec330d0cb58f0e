"""A shortcut to exact Pr for uniform scores whose lower ends lie well under the top k's band.

Let u be the sequence's lowest upper end, d = u - x, and Phi the product of all objects' F. Then

    Pr = integral of Phi(x) V(d) / product over the sequence of (x - lower_j),

where the polynomial V is the volume of the ordered scores above x. Expanded in powers of d, this
is a short dot product with the moments of Phi below u, which many sequences share.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk import limits
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration.polynomial import Pieces
from chainlab.topk.mcmc.state import is_among

_TERMS = 24  # of the series, beyond V's own
_RECIPROCAL = 1 / np.arange(limits.MAX_K + _TERMS + 1).clip(min=1)


class Moments(NamedTuple):
    """By the number of nodes above an upper end; each row is filled when first needed."""

    depth: Floats  # of the last node that counts; 0 if not yet known, inf if there is none
    table: Floats
    # Scratch for one sequence:
    volume: Floats  # of the first j scores, in order and above u
    rate: Floats  # 1 / (u - lower_j)
    carried: Floats  # the series' last coefficient after j divisions


def build_moments(pieces: Pieces, k: int) -> Moments:
    rows = len(pieces.nodes) + 1
    return Moments(np.zeros(rows), np.zeros((rows, k + _TERMS)), *np.zeros((3, k)))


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


@inner(forceinline=True, fastmath={"contract"})
def quick_log_pr(pieces: Pieces, moments: Moments, sequence: Ints) -> float:
    """log Pr as `evaluator.log_pr` gives it, or NaN where the shortcut does not apply."""
    if len(pieces.nodes) == 0:
        return math.nan
    k, volume, rate, carried = len(sequence), moments.volume, moments.rate, moments.carried
    top, first = pieces.upper[sequence[0]], pieces.above_upper[sequence[0]]
    volume[0] = 1.0
    for j in range(1, k):
        volume[j] = 0.0
        if pieces.upper[sequence[j]] < top:
            drop = top - pieces.upper[sequence[j]]
            top, first = pieces.upper[sequence[j]], pieces.above_upper[sequence[j]]
            for i in range(j, 0, -1):
                factor = 1.0
                for power in range(1, i + 1):
                    factor *= drop * _RECIPROCAL[power]
                    volume[i] += factor * volume[i - power]
    rival = pieces.highest[0]
    if first >= pieces.above_lower[rival]:  # its score is sure to be above the k-th
        return math.nan if is_among(rival, sequence) else -math.inf
    if moments.depth[first] == 0:
        _fill(pieces, moments, first, top, k)

    for j in range(k):
        room = top - pieces.lower[sequence[j]]
        if not moments.depth[first] < 0.7 * room:
            return math.nan
        rate[j], carried[j] = 1 / room, 0.0
    total, factor = 0.0, 1.0
    for power in range(moments.table.shape[1]):
        coefficient = factor * volume[k - 1 - power] if power < k else 0.0
        factor *= _RECIPROCAL[power + 1]
        for j in range(k):  # divide the series by each room - d in turn
            coefficient = coefficient * rate[j] + carried[j] * rate[j]
            carried[j] = coefficient
        term = coefficient * moments.table[first, power]
        total += term
        if power >= k and term < 1e-10 * total < math.inf:
            return min(math.log(total), 0.0)
    return math.nan
