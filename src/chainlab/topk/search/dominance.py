"""Exchanges that never lower a sequence's probability, and the objects that they rule out.

If f_a / f_b never decreases across the band, a sequence that has both is no worse with a before b.
If that also holds with all scores under the band counted as one lowest score, a sequence with b
and without a is no worse with a in b's place: a dominates b.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk import limits
from chainlab.topk.arrays import Codes, Floats, Ints
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.integration.grid import Grid, build_grid, build_mesh
from chainlab.topk.integration.score_range import Band, likely_band
from chainlab.topk.scores.objects import Scores
from chainlab.topk.search.clock import GRACE
from chainlab.topk.search.skyband import skyband

UNRELATED, PRECEDES, DOMINATES = range(3)

_SECONDS_AN_ENTRY = 1.5e-7  # roughly; it only decides how many objects a time limit affords
_WORK_BETWEEN_CLOCKS = 50_000_000  # pairs times integration nodes


class Contest(NamedTuple):
    """The objects that can be in a best answer, in an order that every relation agrees with."""

    grid: Grid
    relation: Codes  # [a, b], for a < b only, so that exchanges cannot go round in a circle
    whole: bool = True  # False if some were left out for lack of time, so that nothing is proved


def build_contest(scores: Scores, band: Band, depth: int, deadline: float = math.inf) -> Contest:
    """The objects that fewer than `depth` others dominate; or the strongest, if time is short."""
    contenders = skyband(scores, band, depth)
    members = _affordable(scores, band, contenders, depth, deadline)
    grid = build_grid(scores, band, build_mesh(scores, band, members), members)
    density = grid.density.reshape(len(members), -1)
    under = np.exp(grid.log_cdf[:, 0, 0])
    weights = np.resize(mesh.WEIGHTS, density.shape[1])
    total = density @ weights
    height = density @ (weights * np.linspace(0, 1, len(weights))) / np.maximum(total, 1e-300)
    order = np.lexsort([-total, -height.round(11)])
    kept, relation, whole = _undominated(density, under, order, depth, deadline)
    rows = (members[kept], grid.density[kept], grid.log_cdf[kept])
    whole &= len(members) == len(contenders)
    return Contest(Grid(*rows, grid.log_all, grid.weight), relation, whole)


def _affordable(scores: Scores, band: Band, objects: Ints, depth: int, deadline: float) -> Ints:
    """As many of the strongest objects as there is time to tabulate."""
    entries = max(deadline - time.monotonic(), GRACE) / _SECONDS_AN_ENTRY
    kinks = len(tabulate.breakpoints(scores, objects, band.floor, band.top))
    counts = np.arange(1, len(objects) + 1)
    cells = min(band.crowd, len(band.objects)) + kinks * counts / len(objects)
    count = max(int(np.searchsorted(counts * cells * mesh.ORDER, entries)), depth + 20)
    if count >= len(objects):
        return objects
    typical = mesh.at(np.array([likely_band(scores, depth, -1.0).floor]))
    strongest = np.argsort(tabulate.log_cdf(scores, objects, typical)[:, 0], kind="stable")
    return objects[np.sort(strongest[:count])]


def _undominated(
    density: Floats, under: Floats, order: Ints, depth: int, deadline: float
) -> tuple[Ints, Codes, bool]:
    """The rows that fewer than `depth` rows before them in `order` dominate, the relations between
    them, and whether those are all. Rows that there is no time to compare stay unrelated."""
    room = min(len(order), math.isqrt(limits.MAX_TABLE) + 1)
    kept, relation = np.empty(room, dtype=np.int64), np.zeros((room, room), dtype=np.int8)
    count = done = 0
    while done < len(order):
        batch = order[done : done + max(_WORK_BETWEEN_CLOCKS // (room * density.shape[1]), 1)]
        count = _admit(density, under, batch, depth, kept, count, relation)
        limits.check_table(count**2)
        if done == 0:  # compilation is over
            deadline = max(deadline, time.monotonic() + GRACE)
        done += len(batch)
        if time.monotonic() > deadline:
            break
    unrelated = order[done:][: room - count]
    relation[count:] = UNRELATED
    rows = np.append(kept[:count], unrelated)
    return rows, relation[: len(rows), : len(rows)].T.copy(), done + len(unrelated) == len(order)


@kernel(_nrt=False)
def _relate(density: Floats, under: Floats, a: int, b: int) -> int:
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


@kernel(_nrt=False)
def _admit(
    density: Floats,
    under: Floats,
    batch: Ints,
    depth: int,
    kept: Ints,
    count: int,
    relation: Codes,
) -> int:
    """Add the rows of `batch` that too few dominate to the `count` in `kept`; the new count."""
    for b in batch:
        if count == len(kept):
            break
        dominators = 0
        for i in range(count):
            relation[count, i] = _relate(density, under, kept[i], b)
            dominators += relation[count, i] == DOMINATES and under[kept[i]] <= under[b]
            if dominators == depth:
                break
        if dominators < depth:
            kept[count] = b
            count += 1
    return count
