"""The visits that a chain gives: the forward problem, of which inversion is the reverse."""

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.errors import ConvergenceError, name_some
from chainlab.inversion.graph.links import Links
from chainlab.inversion.solvers import cholesky
from chainlab.inversion.solvers.conjugate_gradients import Preconditioner

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

NONE = 1e-9  # a share of a node's visits below this is rounding
ACCURACY = 1e-8  # of the imbalance that is left, as a share of the first
RIDGE = 1e-11  # makes a steady state's singular system fit to be factorised


def settle(
    chain: Links,
    onward: Floats,
    entrances: Floats,
    visits: Floats,
    labels: pd.Index,
    former: Links | None = None,
    gained: Floats | None = None,
) -> Floats:
    """The visits that `visits` settle to. Refuses a chain that strands traffic.

    Args:
        chain: Links with probabilities as weights.
        onward: The share of each node's visitors that follow a link.
        entrances: Each node's visits that come over no link.
        labels: The nodes' names, for the refusal.
        former: Links that may be gone from `chain`, but joined the graph when `visits` were made.
        gained: What one step from `visits` adds to each node, if that is known.
    """
    steps = Links(chain.starts, chain.targets, chain.spread(onward) * chain.weights)
    steps = steps.only(steps.weights > 0)
    matrix = steps.matrix(steps.weights)
    entering = entrances > NONE * visits
    parts, drained = _survey(steps, matrix, onward, entering, visits, labels, former)
    if gained is None:
        gained = entrances + visits @ matrix - visits
    # Each node's equation is divided by its size, so that small nodes are as accurate as large.
    sizes = np.where(visits > 0, visits + np.abs(gained), visits[visits > 0].mean())
    settled = visits + _solve(steps, matrix.T, sizes, gained)
    settled[drained | (settled < NONE * visits)] = 0
    closed = (np.bincount(parts, entering) == 0)[parts]
    had, have = (np.bincount(parts, amounts)[parts] for amounts in (visits, settled))
    return settled * np.divide(had, have, out=np.ones(len(had)), where=closed & (have > 0))


def _survey(
    steps: Links,
    matrix: "csr_array",
    onward: Floats,
    entering: Mask,
    visits: Floats,
    labels: pd.Index,
    former: Links | None,
) -> tuple[Integers, Mask]:
    """Each node's connected part of the graph, and a mask of those that no traffic comes back to.

    A trap is a set of nodes that traffic cannot leave. A part with entrances may have none, and a
    steady state may have only the one that holds most of its visits.
    """
    from scipy import sparse
    from scipy.sparse import csgraph

    count, blocks = csgraph.connected_components(matrix, connection="strong")
    tails, heads = steps.spread(blocks), blocks[steps.targets]
    crossing = tails != heads
    tails, heads = tails[crossing], heads[crossing]
    traps = np.bincount(tails, minlength=count) == 0
    if former is not None:
        former = former.only(former.weights * former.spread(onward) * visits[former.targets] > 0)
        tails = np.concatenate([tails, former.spread(blocks)])
        heads = np.concatenate([heads, blocks[former.targets]])
    joins = sparse.coo_array((np.ones(len(tails)), (tails, heads)), shape=(count, count))
    part_of_block = csgraph.connected_components(joins, directed=False)[1]
    parts = part_of_block[blocks]
    is_open = np.bincount(parts, entering)[part_of_block] > 0
    traps &= ~is_open | (np.bincount(blocks, onward < 1 - NONE) == 0)
    held, totals = np.bincount(blocks, visits), np.bincount(parts, visits)[part_of_block]
    dead_ends = (np.diff(steps.starts) == 0) & (onward > 0) & (totals[blocks] > 0)
    minor = (2 * held < totals) | (2 * held <= totals) & (
        np.bincount(part_of_block, traps)[part_of_block] > 1
    )
    stranded = dead_ends if dead_ends.any() else (traps & (totals > 0) & (is_open | minor))[blocks]
    if stranded.any():
        raise InputError(
            f"Traffic would be stranded at {name_some(labels[stranded])}: no link leads from "
            "there to the rest of the graph or to an exit. Keep or add such a link."
        )
    return parts, (~is_open & ~traps)[blocks]


def _solve(steps: Links, inflow: "csc_array", sizes: Floats, gained: Floats) -> Floats:
    """x such that x - inflow @ x = gained. Each method is kept for as long as it makes headway."""
    from scipy.sparse import linalg

    found, left = np.zeros(len(sizes)), gained / sizes
    goal = max(ACCURACY * np.linalg.norm(left), 1e-15 * len(sizes) ** 0.5)
    methods, headway = _methods(steps, inflow, sizes), False
    while (error := np.linalg.norm(left)) > 2 * goal:
        if not headway:
            krylov, precondition, least_gain = next(methods)

        def product(errors: Floats, precondition: Preconditioner = precondition) -> Floats:
            change = precondition(errors * sizes)
            return (change - inflow @ change) / sizes

        operator = linalg.LinearOperator(inflow.shape, product, dtype=float)
        with np.errstate(all="ignore"):
            change = precondition(krylov(operator, left, rtol=0, atol=goal)[0] * sizes)
            remains = left - (change - inflow @ change) / sizes
            gain = error / np.linalg.norm(remains)
        if gain > 1:
            found, left = found + change, remains
        headway = bool(gain > least_gain)
    return found


def _methods(
    steps: Links, inflow: "csc_array", sizes: Floats
) -> Iterator[tuple[Callable[..., tuple[Floats, int]], Preconditioner, float]]:
    """Ever dearer solvers, with a preconditioner and the least that a round must divide the error
    by: for a chain that mixes fast, for one that is slow but nearly reversible, and for any."""
    from scipy import sparse
    from scipy.sparse import linalg

    moving = (1 - inflow.diagonal()).clip(min=1e-6)
    yield functools.partial(linalg.bicgstab, maxiter=20), lambda gap: gap / moving, 300

    gmres = functools.partial(linalg.gmres, restart=30, maxiter=1)
    sources, flows = steps.sources(), steps.spread(sizes) * steps.weights
    leaving, moves = (sizes - steps.sum_out(flows)).clip(min=0), sources != steps.targets
    edges = sources[moves], steps.targets[moves], flows[moves] / 2
    factor = cholesky.factorise_laplacian(len(sizes), *edges, leaving + RIDGE * sizes)
    yield gmres, lambda gap: sizes * factor(gap), 2

    system = sparse.eye_array(len(sizes)) * (1 + RIDGE) - inflow
    yield gmres, linalg.splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A").solve, 2
    raise ConvergenceError("The visits did not settle, because too little ties the graph together.")
