"""One mesh and its tables, on which any likely sequence of some chosen objects is integrated."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk import limits
from chainlab.topk.arrays import Bools, Floats, Ints
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.integration.mesh import ABOVE, ORDER, WEIGHTS
from chainlab.topk.integration.score_range import Band
from chainlab.topk.scores.distributions import UNIFORM
from chainlab.topk.scores.objects import Scores

_OBJECTS_A_CELL = 2.2  # expected; the eight-point rule then errs by about 1e-9
_MASS_TOLERANCE = 1e-10
# Added to the log of a product of F, so that sums use the floats above 1 as well as those below.
LOG_HEADROOM = 600.0
_LOG_ZERO = -2000.0  # finite, so that a member's F can be taken out of the product again


class Grid(NamedTuple):
    """The integral of h(y) times every object's F(y) is sum(weight * exp(log_all) * h)."""

    members: Ints  # positions of the objects that sequences are made of
    density: Floats  # member, cell, node; per unit of the cell's extent
    log_cdf: Floats  # member, cell, node
    log_all: Floats  # cell, node
    weight: Floats  # cell, node


def build_mesh(scores: Scores, band: Band, members: Ints) -> Floats:
    """Cells across the band, each with few scores in it and every member's density smooth."""
    ends = mesh.at(np.array([band.floor, band.top]))
    kinks = tabulate.breakpoints(scores, members, band.floor, band.top)
    pending = mesh.between(np.vstack([ends, kinks]))
    curved = members[scores.laws.kind[members] > UNIFORM]
    in_band = -np.expm1(tabulate.log_cdf(scores, curved, ends[:1]))
    tolerance = _MASS_TOLERANCE * np.maximum(in_band, 1 / len(band.objects))
    done, has_tails = [], (scores.laws.kind[band.objects] > UNIFORM).any()
    while len(pending):
        cuts = mesh.points(pending, np.array([0, 0.5, 1]))
        above = tabulate.totals(scores, band.objects, cuts)[1]
        wanted = above[:, -1] <= band.crowd
        pending, cuts, halves = pending[wanted], cuts[wanted], -np.diff(above[wanted])
        crowding = halves.sum(axis=1)
        if has_tails:  # a tail's scores bunch at one end of the cell
            crowding *= (halves.max(axis=1) / (halves.min(axis=1) + 1e-9)).clip(1, 10) ** 2.5
        coarse = crowding > _OBJECTS_A_CELL
        coarse[~coarse] = _misses_mass(scores, curved, pending[~coarse], tolerance)
        widths = mesh.widths(pending)
        stuck = coarse & (widths > 0) & (widths <= 1e-300)
        if stuck.any() and _misses_mass(scores, curved, pending[stuck], 1e4 * tolerance).any():
            raise limits.too_sharp(pending[stuck][0, 0, 0])
        coarse &= ~stuck
        done.append(pending[~coarse])
        pending = mesh.joining(cuts[coarse])
        limits.check_table(100 * ORDER * (len(pending) + sum(map(len, done))))
    cells = np.concatenate(done)
    return cells[mesh.ascending(cells)]


def _misses_mass(scores: Scores, objects: Ints, cells: Floats, tolerance: Floats) -> Bools:
    """The cells in which Gauss's rule and F disagree about some object's probability."""
    missed = np.zeros(len(cells), dtype=bool)
    for rows in tabulate.chunks(np.arange(len(objects)), len(cells) * ORDER):
        open_ = np.flatnonzero(~missed)
        by_rule = np.exp(tabulate.log_density(scores, objects[rows], cells[open_])) @ WEIGHTS
        exact = np.exp(tabulate.cell_masses(tabulate.log_cdf(scores, objects[rows], cells[open_])))
        missed[open_] = (np.abs(by_rule - exact) > tolerance[rows]).any(axis=0)
    return missed


def build_grid(scores: Scores, band: Band, cells: Floats, members: Ints) -> Grid:
    """Tables for `members`, with the rest of the band's objects folded into the weights."""
    limits.check_table(len(members) * len(cells) * ORDER)
    log_cdf = tabulate.log_cdf(scores, members, mesh.points(cells, mesh.NODES)).clip(min=_LOG_ZERO)
    log_density = tabulate.log_density(scores, members, cells)
    np.maximum(log_cdf, log_density - 35, out=log_cdf)  # f / F stays finite where F rounds to 0
    density = np.exp(log_density, out=log_density)
    rest = np.setdiff1d(band.objects, members, assume_unique=True)
    weight, log_scale = _weights(scores, cells, rest)
    return Grid(members, density, log_cdf, log_cdf.sum(axis=0) + log_scale[:, None], weight)


def _weights(scores: Scores, cells: Floats, rest: Ints) -> tuple[Floats, Floats]:
    """Weights that integrate a polynomial times the F's of `rest`, and each cell's log scale.

    That product has a kink wherever a support ends. It is integrated once, between the kinks, so
    that the mesh of the search need not know them.
    """
    kinks = tabulate.breakpoints(scores, rest, cells[0, 0, 0], cells[-1, 1, 0])
    pieces = mesh.between(np.vstack([cells[:, 0], cells[-1:, 1], kinks]))
    order = mesh.ascending(np.concatenate([cells, pieces]))  # stable: a cell before its pieces
    parent = (np.cumsum(order < len(cells)) - 1)[order >= len(cells)]
    pieces, parent = pieces[parent >= 0], parent[parent >= 0]
    log_rest = tabulate.totals(scores, rest, mesh.points(pieces, mesh.NODES))[0]
    starts = np.searchsorted(parent, np.arange(len(cells)))
    log_scale = np.maximum.reduceat(log_rest[:, -1], starts).clip(min=1e3 * _LOG_ZERO)
    lower, upper = mesh.fraction(cells[parent], pieces).T
    t = lower[:, None] + (upper - lower)[:, None] * mesh.NODES
    mass = np.exp(log_rest - log_scale[parent, None]) * WEIGHTS * (upper - lower)[:, None]
    return np.add.reduceat((mass[:, None] @ mesh.interpolation(t))[:, 0], starts), log_scale


@kernel(_nrt=False, fastmath={"contract", "reassoc"})
def descend(density: Floats, above: Floats, out: Floats) -> float:
    """One link of the chain: `out` (which may be `above`) = the integral of density * above from
    each node upwards, scaled to at most 1. Returns the log of the scale."""
    carried = 0.0
    for c in range(len(density) - 1, -1, -1):
        f, a = density[c], above[c]
        v = (
            f[0] * a[0], f[1] * a[1], f[2] * a[2], f[3] * a[3],
            f[4] * a[4], f[5] * a[5], f[6] * a[6], f[7] * a[7],
        )  # fmt: skip
        mass = 0.0
        for i in range(ORDER):
            inside = carried
            for m in range(ORDER):
                inside += v[m] * ABOVE[m, i]
            out[c, i] = max(inside, 0.0)
            mass += v[i] * WEIGHTS[i]
        carried += mass
    scale = 1 / carried if carried > 1e-300 else 0.0
    for c in range(len(density)):
        for i in range(ORDER):
            out[c, i] *= scale
    return math.log(carried) if scale else -math.inf


def ending(grid: Grid, rows: Sequence[int]) -> tuple[float, Floats]:
    """Pr of the sequence made of these rows, by the node of its last score: the log of a scale, and
    the terms that it multiplies."""
    above = np.ones_like(grid.weight)
    log_scale = sum(descend(grid.density[row], above, above) for row in rows[:-1]) - LOG_HEADROOM
    rest = np.exp(grid.log_all + LOG_HEADROOM - grid.log_cdf.take(rows, axis=0).sum(axis=0))
    return log_scale, grid.density[rows[-1]] * above * rest * grid.weight


def log_pr_of(grid: Grid, rows: Sequence[int]) -> float:
    """log Pr of the sequence made of these rows."""
    log_scale, terms = ending(grid, rows)
    return min(log_scale + math.log(total), 0.0) if (total := terms.sum()) > 0 else -math.inf


@kernel
def grid_log_pr(grid: Grid, rows: Ints) -> float:
    """`log_pr_of` for kernels. The searches do without it, which shortens their first use."""
    scratch = np.empty((2, len(grid.weight), ORDER))
    above, log_rest, log_scale = scratch[0], scratch[1], -LOG_HEADROOM
    for c in range(len(above)):
        for i in range(ORDER):
            above[c, i], log_rest[c, i] = 1.0, grid.log_all[c, i] + LOG_HEADROOM
    for j in range(len(rows)):
        if j + 1 < len(rows):
            log_scale += descend(grid.density[rows[j]], above, above)
        if log_scale == -math.inf:
            return log_scale
        ours, theirs = log_rest.flat, grid.log_cdf[rows[j]].flat
        for node in range(log_rest.size):
            ours[node] -= theirs[node]
    total = 0.0
    for c in range(len(above)):
        for i in range(ORDER):
            value = grid.density[rows[-1], c, i] * above[c, i] * grid.weight[c, i]
            if value != 0:
                total += value * math.exp(log_rest[c, i])
    return min(log_scale + math.log(total), 0.0) if total > 0 else -math.inf
