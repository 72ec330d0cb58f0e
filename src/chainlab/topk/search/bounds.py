"""Upper bounds on what the slots after a prefix can still contribute.

With y the k-th score, Pr is the integral of (the product of all F(y)) times, for each slot,
f(x) / F(y). The band is cut into blocks of y. In one block 1 / F(y) is at most a constant of the
object times a shape that all objects share, so the slots form a chain again. Running that chain
from the last slot up, and taking at every node the best object that may come next, bounds every
completion at once.

The chain cannot remember which objects it has used, so it would use a strong one repeatedly. A
*view* therefore divides each strong object by its excess over an ordinary one; the search
multiplies back the largest excesses that are still available, each once. Any excesses give a true
bound, so each block takes the least of its views.
"""

import itertools
import math
import time
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Codes, Floats, Ints
from chainlab.topk.integration import mesh
from chainlab.topk.integration.grid import Grid, ending
from chainlab.topk.integration.mesh import ORDER, WEIGHTS
from chainlab.topk.search.clock import time_share
from chainlab.topk.search.dominance import DOMINATES, UNRELATED, Contest
from chainlab.topk.search.tuning import tune_excess

VIEWS = 2
_LENIENCY = 3.0  # unless it is tuned, the second view leaves so much of an excess uncharged
_MOST_BLOCKS = 32
_TABLE = 20_000_000  # entries
_SECONDS_A_STEP = 2e-9  # roughly; it only decides how many blocks a time limit affords
# Leaving out the rule's few negative weights makes it monotone, and only raises it.
_ABOVE = mesh.ABOVE.clip(min=0)


class Bounds(NamedTuple):
    """The first axis is block * VIEWS + view."""

    later: Floats  # view, slot, object, stretch: the most the later slots give, scaled
    stretch: Ints  # of each cell; neighbours share an entry if memory is short
    log_scale: Floats  # view, slot
    log_factor: Floats  # view, object: its constant
    log_excess: Floats  # view, object
    strongest: Ints  # view, k: objects by falling excess


class _Block(NamedTuple):
    """Cells in which the k-th score may lie. There, the product of F over all but any k objects is
    at most exp(log_unit) times `last`, times the `log_factor` of each of the k."""

    start: int
    last: Floats  # cell, node: times the node's weight; 0 outside the block
    log_unit: float
    log_factor: Floats
    log_ordinary: float  # the strength of the k-th strongest object
    log_lead: Floats  # of each object's strength over that


def build_bounds(
    contest: Contest, guide: tuple[int, ...], deadline: float, tuned: bool = False
) -> Bounds | None:
    """Bounds that are tightest near the good sequence `guide`; none if the time is too short.

    `tuned` bounds take many times as long to build, and are far lower when k is large.
    """
    grid, k, typical = contest.grid, len(guide), np.array(guide)
    count, cells, _ = grid.density.shape
    unrelated = np.triu(contest.relation == UNRELATED, 1).sum()
    seconds_a_block = VIEWS * k * cells * (10 * count + unrelated) * _SECONDS_A_STEP * (1 + tuned)
    most = int(min(3 * k // 2 + 1, _MOST_BLOCKS, (deadline - time.monotonic()) / seconds_a_block))
    if k == 1 or most < 1:
        return None
    edges, mass = _block_edges(contest, typical, most), grid.density @ WEIGHTS
    blocks = [_block(grid, mass, typical, *ends) for ends in itertools.pairwise(edges)]
    first_slot = (contest.relation == DOMINATES).sum(axis=0)
    leads = [block.log_lead - np.log(_LENIENCY) for block in blocks]
    if tuned:
        leads = _tuned_leads(grid, blocks, first_slot, k, time_share(0.5, deadline))
    views = VIEWS * len(blocks)
    stretches = min(cells, max(_TABLE // (views * k * count), 1))
    stretch = np.arange(cells) * stretches // cells
    later, log_scale = np.zeros((views, k, count, stretches)), np.zeros((views, k))
    log_factor, log_excess = np.empty((2, views, count))
    view, late = 0, False
    for block, lead in zip(blocks, leads, strict=True):
        if late:
            break
        if late := time.monotonic() > deadline:  # then one last block takes the rest
            block = _block(grid, mass, typical, block.start, cells)
        for log_lead in (block.log_lead, lead):
            # The search multiplies back only the k largest excesses, so there must be no more.
            log_excess[view] = (log_lead - max(np.sort(log_lead)[-k], 0)).clip(min=0)
            log_factor[view] = block.log_factor
            factor = np.exp(block.log_factor - log_excess[view] - block.log_ordinary)
            scratch = np.zeros((2, count + 1, cells, ORDER))
            tables = stretch, later[view], log_scale[view], scratch[0], scratch[1]
            _climb(
                grid.density, factor, contest.relation, first_slot, block.last, block.start, *tables
            )
            log_scale[view] += block.log_unit + block.log_ordinary * np.arange(k)[::-1]
            view += 1
    strongest = np.ascontiguousarray(np.argsort(-log_excess[:view], axis=1)[:, :k])
    return Bounds(later[:view], stretch, log_scale, log_factor, log_excess, strongest)


def _tuned_leads(
    grid: Grid, blocks: list[_Block], first_slot: Ints, k: int, deadline: float
) -> list[Floats]:
    """Tune the middle block, and then each other one from where its neighbour ended."""
    middle, leads = len(blocks) // 2, [block.log_lead for block in blocks]
    for at in [*range(middle, len(blocks)), *reversed(range(middle))]:
        block, near = blocks[at], at - np.sign(at - middle)
        factor = np.exp(block.log_factor - block.log_ordinary)[:, None, None]
        mass = (grid.density[:, block.start :] * WEIGHTS * factor).reshape(len(factor), -1)
        last = (block.last[block.start :] / WEIGHTS).ravel()
        change = np.where(leads[near] > 0, leads[near] - blocks[near].log_lead, -np.inf)
        start, steps = (block.log_lead + change).clip(min=0), 150 if at == middle else 30
        leads[at] = tune_excess(mass, last, first_slot, k, start, steps, deadline)
    return leads


def _block_edges(contest: Contest, typical: Ints, blocks: int) -> Ints:
    """Cells at which to cut the band: close together where the guide's k-th score lies."""
    grid = contest.grid
    by_cell = ending(grid, typical.tolist())[1].sum(axis=1).clip(min=0)
    # Other sequences end elsewhere, and no block may hold too many scores.
    spreads = by_cell**0.2 + 1e-300, (grid.density @ WEIGHTS).sum(axis=0) ** 0.5
    shares = np.cumsum(sum(spread / spread.sum() for spread in spreads))
    cuts = np.searchsorted(shares, shares[-1] * np.arange(1, blocks) / blocks)
    return np.unique([0, *cuts, len(shares)])


def _block(grid: Grid, mass: Floats, typical: Ints, start: int, stop: int) -> _Block:
    """The block of these cells. `mass` is each object's chance of each cell."""
    log_cdf = grid.log_cdf[:, start:stop]
    # Raising an F only raises the product, and keeps a vanishing F from setting the constant.
    raised = np.maximum(log_cdf, (log_cdf[:, -1:, -1:] - 1.5).clip(min=-40))
    shape = np.sort(raised[typical], axis=0)[len(typical) // 2]
    log_last = grid.log_all[start:stop] + (raised - log_cdf).sum(axis=0) - len(typical) * shape
    last = np.zeros_like(grid.weight)
    last[start:stop] = np.exp(log_last - log_last.max()) * grid.weight[start:stop].clip(min=0)
    log_factor = (shape - raised).max(axis=(1, 2))
    log_strength = log_factor + np.log(mass[:, start:].sum(axis=1) + 1e-300)
    ordinary = np.sort(log_strength)[-len(typical)]
    return _Block(int(start), last, log_last.max(), log_factor, ordinary, log_strength - ordinary)


@inner(fastmath=True)
def _raise_to(values: Floats, others: Floats, start: int) -> None:
    ours, theirs = values[start:].flat, others[start:].flat
    for i in range((len(values) - start) * ORDER):
        ours[i] = max(ours[i], theirs[i])


@inner(fastmath=True)
def _ascend(density: Floats, factor: float, after: Floats, start: int, out: Floats) -> float:
    """The transpose of `grid.descend`: the worth of each node to the slot before this object's."""
    carried = 0.0
    for c in range(start, len(density)):
        f, a = density[c], after[c]
        v = (
            f[0] * a[0], f[1] * a[1], f[2] * a[2], f[3] * a[3],
            f[4] * a[4], f[5] * a[5], f[6] * a[6], f[7] * a[7],
        )  # fmt: skip
        mass = 0.0
        for m in range(ORDER):
            worth = carried * WEIGHTS[m]
            for i in range(ORDER):
                worth += _ABOVE[m, i] * v[i]
            out[c, m] = worth * factor
            mass += v[m]
        carried += mass
    return carried * factor


@kernel(_nrt=False)
def _climb(
    density: Floats,
    factor: Floats,
    relation: Codes,
    first_slot: Ints,
    last: Floats,
    start: int,
    stretch: Ints,
    later: Floats,
    log_scale: Floats,
    worth: Floats,
    fresh: Floats,
) -> None:
    """Fill one view's `later` and `log_scale`, from the last slot to the first.

    `worth` and `fresh` are zeros with a row for each object, and one to spare.
    """
    k, count, _ = later.shape
    following, best, peak = worth[count], fresh[count], 0.0
    for o in range(count):
        peak = max(peak, _ascend(density[o], factor[o], last, start, worth[o]))
    for slot in range(k - 2, -1, -1):
        scale, peak = 1 / max(peak, 1e-200), 0.0
        log_scale[slot] = log_scale[slot + 1] - math.log(scale)
        for c in range(start, len(stretch)):
            for i in range(ORDER):
                following[c, i] = 0.0
        for o in range(count - 1, -1, -1):
            if first_slot[o] <= slot:
                for c in range(start, len(stretch)):
                    for i in range(ORDER):
                        best[c, i] = following[c, i]
                for other in range(o):
                    if relation[other, o] == UNRELATED and first_slot[other] <= slot + 1:
                        _raise_to(best, worth[other], start)
                for c in range(start, len(stretch)):
                    most = later[slot, o, stretch[c]]
                    for i in range(ORDER):
                        most = max(most, best[c, i] * (scale / WEIGHTS[i]))
                    later[slot, o, stretch[c]] = most
                peak = max(peak, _ascend(density[o], factor[o] * scale, best, start, fresh[o]))
            if first_slot[o] <= slot + 1:
                _raise_to(following, worth[o], start)
        worth, fresh = fresh, worth
