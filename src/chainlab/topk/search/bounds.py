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

import time
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk.integration import mesh
from chainlab.topk.integration.grid import descend
from chainlab.topk.integration.mesh import ORDER, WEIGHTS
from chainlab.topk.search.dominance import DOMINATES, UNRELATED, Contest

# An object's strength is capped at these multiples of the k-th strongest's: a view for each.
CAPS = (1.0, 3.0)
VIEWS = len(CAPS)
_MOST_BLOCKS = 32
_TABLE = 20_000_000  # entries
_SECONDS_A_STEP = 2e-9  # roughly; it only decides how many blocks a time limit affords
# Leaving out the rule's few negative weights makes it monotone, and only raises it.
_ABOVE = mesh.ABOVE.clip(min=0)


class Bounds(NamedTuple):
    """The first axis is block * VIEWS + view. With no blocks, nothing is bounded."""

    later: np.ndarray  # view, slot, object, stretch: the most the later slots give, scaled
    stretch: np.ndarray  # of each cell; neighbours share an entry if memory is short
    log_scale: np.ndarray  # view, slot
    log_factor: np.ndarray  # view, object: its constant
    log_excess: np.ndarray  # view, object
    strongest: np.ndarray  # view, k: objects by falling excess


def no_bounds() -> Bounds:
    table, ints = np.empty((0, 0)), np.empty(0, dtype=np.int64)
    return Bounds(np.empty((0, 0, 0, 0)), ints, table, table, table, ints.reshape(0, 0))


def build_bounds(contest: Contest, guide: tuple[int, ...], deadline: float) -> Bounds:
    """Bounds that are tightest near the good sequence `guide`; none if the time is too short."""
    grid, k, typical = contest.grid, len(guide), np.array(guide)
    count, cells, _ = grid.density.shape
    unrelated = np.triu(contest.relation == UNRELATED, 1).sum()
    seconds_a_block = VIEWS * k * cells * (10 * count + unrelated) * _SECONDS_A_STEP
    blocks = int(min(3 * k // 2 + 1, _MOST_BLOCKS, (deadline - time.monotonic()) / seconds_a_block))
    if k == 1 or blocks < 1:
        return no_bounds()
    mass = grid.density @ WEIGHTS
    edges = _block_edges(contest, typical, blocks)
    views = VIEWS * (len(edges) - 1)
    stretches = min(cells, max(_TABLE // (views * k * count), 1))
    stretch = np.arange(cells) * stretches // cells
    later, log_scale = np.zeros((views, k, count, stretches)), np.zeros((views, k))
    log_factor, log_excess = np.empty((2, views, count))
    first_slot = (contest.relation == DOMINATES).sum(axis=0)
    view, start = 0, 0
    while start < cells:
        late = time.monotonic() > deadline  # then one last block takes the rest
        stop = cells if late else int(edges[view // VIEWS + 1])
        log_last, own = _separate(contest, typical, start, stop)
        last = np.zeros((cells, ORDER))
        last[start:stop] = np.exp(log_last - log_last.max()) * grid.weight[start:stop].clip(min=0)
        log_strength = own + np.log(mass[:, start:].sum(axis=1) + 1e-300)
        for ordinary in np.sort(log_strength)[-k] + np.log(CAPS):
            log_factor[view], log_excess[view] = own, (log_strength - ordinary).clip(min=0)
            factor = np.exp(own - log_excess[view] - ordinary)
            tables = stretch, later[view], log_scale[view]
            _climb(grid.density, factor, contest.relation, first_slot, last, start, *tables)
            log_scale[view] += log_last.max() + ordinary * np.arange(k)[::-1]
            view += 1
        start = stop
    strongest = np.ascontiguousarray(np.argsort(-log_excess[:view], axis=1)[:, :k])
    return Bounds(later[:view], stretch, log_scale, log_factor, log_excess, strongest)


def _block_edges(contest: Contest, typical: np.ndarray, blocks: int) -> np.ndarray:
    """Cells at which to cut the band: close together where the guide's k-th score lies."""
    grid = contest.grid
    above = np.ones_like(grid.weight)
    for row in typical[:-1]:
        descend(grid.density[row], above, above)
    rest = np.exp(grid.log_all - grid.log_cdf[typical].sum(axis=0))
    ending = (grid.density[typical[-1]] * above * rest) @ WEIGHTS
    # Other sequences end elsewhere, and no block may hold too many scores.
    spreads = ending**0.2 + 1e-300, (grid.density @ WEIGHTS).sum(axis=0) ** 0.5
    shares = np.cumsum(sum(spread / spread.sum() for spread in spreads))
    cuts = np.searchsorted(shares, shares[-1] * np.arange(1, blocks) / blocks)
    return np.unique([0, *cuts, len(shares)])


def _separate(
    contest: Contest, typical: np.ndarray, start: int, stop: int
) -> tuple[np.ndarray, np.ndarray]:
    """In logs, a function of y and a constant for each object, whose product over any k objects
    is at least the product of the other objects' F(y) throughout the block."""
    grid = contest.grid
    log_cdf = grid.log_cdf[:, start:stop]
    # Raising an F only raises the product, and keeps a vanishing F from setting the constant.
    raised = np.maximum(log_cdf, (log_cdf[:, -1:, -1:] - 1.5).clip(min=-40))
    shape = np.sort(raised[typical], axis=0)[len(typical) // 2]
    log_last = grid.log_all[start:stop] + (raised - log_cdf).sum(axis=0) - len(typical) * shape
    return log_last, (shape - raised).max(axis=(1, 2))


@kernel(fastmath=True)
def _raise_to(values: np.ndarray, others: np.ndarray, start: int) -> None:
    ours, theirs = values[start:].reshape(-1), others[start:].reshape(-1)
    for i in range(len(ours)):
        ours[i] = max(ours[i], theirs[i])


@kernel(fastmath=True)
def _ascend(
    density: np.ndarray, factor: float, after: np.ndarray, start: int, out: np.ndarray
) -> float:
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


@kernel
def _climb(
    density: np.ndarray,
    factor: np.ndarray,
    relation: np.ndarray,
    first_slot: np.ndarray,
    last: np.ndarray,
    start: int,
    stretch: np.ndarray,
    later: np.ndarray,
    log_scale: np.ndarray,
) -> None:
    """Fill one view's `later` and `log_scale`, from the last slot to the first."""
    k, count, _ = later.shape
    worth, fresh = np.zeros(density.shape), np.zeros(density.shape)
    following, best = np.zeros(last.shape), np.zeros(last.shape)
    peak = 0.0
    for o in range(count):
        peak = max(peak, _ascend(density[o], factor[o], last, start, worth[o]))
    for slot in range(k - 2, -1, -1):
        log_scale[slot] = log_scale[slot + 1]
        scale, peak = 1 / max(peak, 1e-200), 0.0
        log_scale[slot] -= np.log(scale)
        following.fill(0.0)
        for o in range(count - 1, -1, -1):
            if first_slot[o] <= slot:
                best.fill(0.0)
                _raise_to(best, following, start)
                for other in range(o):
                    if relation[other, o] == UNRELATED and first_slot[other] <= slot + 1:
                        _raise_to(best, worth[other], start)
                for c in range(start, len(stretch)):
                    most = 0.0
                    for i in range(ORDER):
                        most = max(most, best[c, i] * (1 / WEIGHTS[i]))
                    later[slot, o, stretch[c]] = max(later[slot, o, stretch[c]], most * scale)
                peak = max(peak, _ascend(density[o], factor[o] * scale, best, start, fresh[o]))
            if first_slot[o] <= slot + 1:
                _raise_to(following, worth[o], start)
        worth, fresh = fresh, worth
