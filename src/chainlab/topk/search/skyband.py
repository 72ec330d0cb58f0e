"""Drop the objects that many of their own kind dominate (see `dominance`), before any is tabulated.

Within a kind, a dominates b if it matches or exceeds b in each of two or three numbers.
"""

import numpy as np

from chainlab.jit import kernel
from chainlab.topk.arrays import Bools, Floats, Ints
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.integration.score_range import Band
from chainlab.topk.scores.distributions import BETA, NORMAL, UNIFORM
from chainlab.topk.scores.objects import Scores

_FEW = 40  # so few more objects than `depth` are quicker to tabulate than to thin out


def skyband(scores: Scores, band: Band, depth: int) -> Ints:
    """The band's objects, less some that at least `depth` others dominate."""
    laws, objects = scores.laws, band.objects
    if len(objects) <= depth + _FEW:
        return objects
    kind, lower, upper = laws.kind[objects], laws.lower[objects], laws.upper[objects]
    a, b = laws.first[objects], laws.second[objects]
    dropped = np.zeros(len(objects), dtype=bool)

    def thin(alike: Bools, *keys: Floats) -> None:
        order = np.lexsort([-key for key in reversed(keys)])
        dropped[alike] = _outnumbered(np.stack(keys[-2:], axis=1), order, depth)

    flat = kind <= UNIFORM
    thin(flat, upper[flat], lower[flat])
    if (beta := kind == BETA).any():
        beta &= (lower == lower[beta][0]) & (upper == upper[beta][0])
        thin(beta, a[beta], -b[beta])
    if (normal := kind == NORMAL).any():
        # log f has a linear slope, so the ends of the band decide whether f_a / f_b rises.
        scale = b[normal].max()
        z_floor, z_top = ((end - a[normal]) / b[normal] for end in (band.floor, band.top))
        log_cdf = tabulate.log_cdf(scores, objects[normal], mesh.at(np.array([band.floor])))[:, 0]
        sd = b[normal] / scale
        thin(normal, -0.5 * z_floor**2 - np.log(sd) - log_cdf, -z_floor / sd, -z_top / sd)
    return objects[~dropped]


@kernel
def _outnumbered(keys: Floats, order: Ints, depth: int) -> Bools:
    """The rows that at least `depth` rows before them in `order` match or exceed in both keys."""
    dropped = np.zeros(len(order), dtype=np.bool_)
    kept, count = np.empty((len(order), 2)), 0
    for row in order:
        stronger = 0
        for i in range(count):
            stronger += kept[i, 0] >= keys[row, 0] and kept[i, 1] >= keys[row, 1]
            if stronger == depth:
                dropped[row] = True
                break
        if not dropped[row]:
            kept[count, 0], kept[count, 1] = keys[row, 0], keys[row, 1]
            count += 1
    return dropped
