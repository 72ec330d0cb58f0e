"""Exchanges that never lower a sequence's probability, and the objects that they rule out.

If f_a / f_b never decreases across the band, a sequence that has both is no worse with a before b.
If that also holds with all scores under the band counted as one lowest score, a sequence with b
and without a is no worse with a in b's place: a dominates b.
"""

from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk import limits
from chainlab.topk.integration import mesh
from chainlab.topk.integration.grid import Grid, build_grid, build_mesh
from chainlab.topk.integration.score_range import Band
from chainlab.topk.scores.objects import Scores
from chainlab.topk.search.skyband import skyband

UNRELATED, PRECEDES, DOMINATES = range(3)


class Contest(NamedTuple):
    """The objects that can be in a best answer, in an order that every relation agrees with."""

    grid: Grid
    relation: np.ndarray  # [a, b], for a < b only, so that exchanges cannot go round in a circle


def build_contest(scores: Scores, band: Band, depth: int) -> Contest:
    """The objects that fewer than `depth` others dominate."""
    members = skyband(scores, band, depth)
    grid = build_grid(scores, band, build_mesh(scores, band, members), members)
    density = grid.density.reshape(len(members), -1)
    under = np.exp(grid.log_cdf[:, 0, 0])
    mass = density * np.resize(mesh.WEIGHTS, density.shape[1])
    total = mass.sum(axis=1)
    height = mass @ np.linspace(0, 1, density.shape[1]) / np.maximum(total, 1e-300)
    order = np.lexsort([-total, -height.round(11)])
    kept = order[_front(density, under, order, depth)]
    limits.check_table(len(kept) ** 2)
    relation = np.zeros((len(kept), len(kept)), dtype=np.int8)
    _relate_all(density, under, kept, relation)
    rows = (members[kept], grid.density[kept], grid.log_cdf[kept])
    return Contest(Grid(*rows, grid.log_all, grid.weight), relation)


@kernel
def _relate(density: np.ndarray, under: np.ndarray, a: int, b: int) -> int:
    relation, started = DOMINATES, False
    last_a, last_b = under[a], under[b]
    for i in range(density.shape[1]):
        next_a, next_b = density[a, i], density[b, i]
        larger = max(next_a, next_b)
        if larger > 1e-280:
            if next_a * last_b < next_b * last_a * (1 - 1e-12):
                if started:
                    return UNRELATED
                relation = PRECEDES
            last_a, last_b, started = next_a / larger, next_b / larger, True
    return relation


@kernel
def _front(density: np.ndarray, under: np.ndarray, order: np.ndarray, depth: int) -> np.ndarray:
    """Which places of `order` have fewer than `depth` dominators before them."""
    kept, count = np.empty(len(order), dtype=np.int64), 0
    for place, b in enumerate(order):
        dominators = 0
        for i in range(count):
            a = order[kept[i]]
            if under[a] <= under[b] and _relate(density, under, a, b) == DOMINATES:
                dominators += 1
                if dominators == depth:
                    break
        if dominators < depth:
            kept[count] = place
            count += 1
    return kept[:count]


@kernel
def _relate_all(density: np.ndarray, under: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    for b in range(len(rows)):
        for a in range(b):
            out[a, b] = _relate(density, under, rows[a], rows[b])
