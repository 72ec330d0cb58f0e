"""Cells of the score axis, with Gauss-Legendre nodes in each.

A point is three floats: (x, dx, tie). Its score is x + dx, where dx holds what x is too coarse for,
so that scores far from zero, and densities that are infinite at an end, lose no accuracy. `tie`
runs from 0 to 1 across a known score. That opens the score into a cell of its own, in which the
objects that share it are uniform and all others are absent: equal scores fall in a random order.

A mesh is an array (cell, lower or upper edge, 3), in ascending order.
"""

import numpy as np
from numpy.polynomial import legendre

from chainlab.topk.arrays import Floats, Ints

ORDER = 8


def gauss(order: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights on [0, 1]."""
    nodes, weights = legendre.leggauss(order)
    return (nodes + 1) / 2, weights / 2


NODES, WEIGHTS = gauss(ORDER)
NODES_AND_EDGES = np.concatenate([[0.0], NODES, [1.0]])
# From values at the nodes to the Legendre coefficients of the polynomial through them.
TO_LEGENDRE = np.linalg.inv(legendre.legvander(2 * NODES - 1, ORDER - 1))
# Values at the nodes, times this, give the integral from the cell's lower edge up to each node.
BELOW = np.ascontiguousarray(
    legendre.legval(2 * NODES - 1, legendre.legint(TO_LEGENDRE, lbnd=-1, scl=0.5))
)
ABOVE = WEIGHTS[:, None] - BELOW
# Values at the nodes, times this, give the derivative at each node.
SLOPES = legendre.legval(2 * NODES - 1, legendre.legder(TO_LEGENDRE, scl=2))


def interpolation(t: Floats) -> Floats:
    """The weights (last axis) by which a cell's nodes give the value a fraction t across it."""
    return legendre.legvander(2 * t - 1, ORDER - 1) @ TO_LEGENDRE


def at(scores: Floats, tie: float = 0.0) -> Floats:
    """The points at these scores."""
    return np.stack([scores, np.zeros_like(scores), np.full_like(scores, tie)], axis=-1)


def between(edges: Floats) -> Floats:
    """The mesh whose edges are these points, given in any order and with repeats."""
    return joining(edges[None, np.lexsort(edges.T[::-1])])


def joining(runs: Floats) -> Floats:
    """The cells from each point to the next, in runs (first axis) of ascending points."""
    cells = np.stack([runs[:, :-1], runs[:, 1:]], axis=2).reshape(-1, 2, 3)
    return cells[(cells[:, 0] != cells[:, 1]).any(axis=1)]


def ascending(cells: Floats) -> Ints:
    """The order that sorts cells."""
    return np.lexsort(cells[:, 0].T[::-1])


def widths(cells: Floats) -> Floats:
    """Each cell's width in scores: 0 inside a known score."""
    return (cells[:, 1, :2] - cells[:, 0, :2]).sum(axis=1)


def points(cells: Floats, t: Floats) -> Floats:
    """The points a fraction t across each cell: (cell, t, 3)."""
    lower, upper = cells[:, :1], cells[:, 1:]
    start, offset = lower[..., 0], lower[..., 1] + widths(cells)[:, None] * t
    x = start + offset
    moved = x - start
    dx = (start - (x - moved)) + (offset - moved)  # Knuth's two-sum: the rounding error of x
    inside = np.stack([x, dx, lower[..., 2] + (upper[..., 2] - lower[..., 2]) * t], axis=-1)
    inside[:, t == 1] = upper
    return inside


def fraction(cells: Floats, inside: Floats) -> Floats:
    """How far across each cell its points lie: the inverse of `points`."""
    offset, extent = inside - cells[:, :1], cells[:, 1:] - cells[:, :1]
    width = widths(cells)[:, None]
    along = np.where(width > 0, offset[..., 0] + offset[..., 1], offset[..., 2])
    return along / np.where(width > 0, width, extent[..., 2])
