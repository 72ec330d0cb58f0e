"""Each object's chance of each rank.

An object with score x has rank r if exactly r - 1 others are above x. The chances of those counts
are the coefficients of the product, over the others, of F(x) + (1 - F(x)) z.
"""

import numpy as np
import pandas as pd

from chainlab.jit import kernel
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.integration.evaluator import LOG_NEGLIGIBLE
from chainlab.topk.integration.grid import build_mesh
from chainlab.topk.integration.score_range import LOG_TAIL, likely_band
from chainlab.topk.scores.objects import Scores


def rank_probabilities(scores: Scores, k: int) -> pd.DataFrame:
    """The chance that each object (rows, in input order) has each rank from 1 to k (columns)."""
    k = scores.check_k(k)
    band = likely_band(scores, k, LOG_NEGLIGIBLE)
    tops = scores.reach(LOG_TAIL)[1][band.objects]
    chances = np.zeros((len(scores), k))
    mesh_cells = build_mesh(scores, band, band.objects)
    for cells in tabulate.chunks(mesh_cells, len(band.objects) * mesh.ORDER):
        objects = band.objects[tops >= cells[0, 0, 0]]
        log_cdf = tabulate.log_cdf(scores, objects, mesh.points(cells, mesh.NODES))
        mass = np.exp(tabulate.log_density(scores, objects, cells)) * mesh.WEIGHTS
        by_node = [
            np.ascontiguousarray(table.reshape(len(objects), -1).T)
            for table in (np.exp(log_cdf), -np.expm1(log_cdf), mass)
        ]
        _add_ranks(*by_node, objects, chances)
    index, columns = pd.Index(scores.ids, tupleize_cols=False, name="id"), pd.RangeIndex(1, k + 1)
    return pd.DataFrame(chances.clip(0, 1), index=index, columns=columns.rename("rank"))


def top_k_probabilities(scores: Scores, k: int) -> pd.Series:
    """The chance that each object is in the top k."""
    return rank_probabilities(scores, k).sum(axis=1).clip(upper=1).rename("probability")


@kernel
def _include(counts: np.ndarray, under: float, over: float, out: np.ndarray) -> None:
    """The chances of each count once one more object is counted; `out` may be `counts`."""
    for r in range(len(counts) - 1, 0, -1):
        out[r] = counts[r] * under + counts[r - 1] * over
    out[0] = counts[0] * under


@kernel
def _add_ranks(
    under: np.ndarray, over: np.ndarray, mass: np.ndarray, objects: np.ndarray, out: np.ndarray
) -> None:
    """Add each node's part. Dividing an object out of the product is stable only if F >= 1/2;
    the few that are likelier above are left out by multiplying those before by those after."""
    count, k = len(objects), out.shape[1]
    high, before, after = np.empty(count, dtype=np.int64), np.empty((count + 1, k)), np.empty(k)
    for node in range(len(under)):
        f, s, highs = under[node], over[node], 0
        before[0].fill(0.0)
        before[0, 0] = 1.0
        for i in range(count):
            if f[i] < 0.5:
                high[highs] = i
                highs += 1
            elif s[i] > 0:
                _include(before[0], f[i], s[i], before[0])
        for h in range(highs):
            _include(before[h], f[high[h]], s[high[h]], before[h + 1])

        for i in range(count):
            if f[i] >= 0.5 and mass[node, i] > 0:
                others, inverse = 0.0, 1 / f[i]
                for r in range(k):
                    others = (before[highs, r] - s[i] * others) * inverse
                    out[objects[i], r] += mass[node, i] * others
        after.fill(0.0)
        after[0] = 1.0
        for h in range(highs - 1, -1, -1):
            i = high[h]
            row, earlier = out[objects[i]], before[h]
            for a in range(min(highs - h, k) if mass[node, i] > 0 else 0):
                share, shifted = mass[node, i] * after[a], row[a:]
                for r in range(k - a):
                    shifted[r] += share * earlier[r]
            _include(after, f[i], s[i], after)
