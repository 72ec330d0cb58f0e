"""The visits that a chain gives: the forward problem, of which inversion is the reverse."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.errors import ConvergenceError, name_some
from chainlab.inversion.graph.links import Links
from chainlab.inversion.solvers import cholesky
from chainlab.inversion.solvers.conjugate_gradients import Preconditioner

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

NONE = 1e-9  # a share of a node's visits below this is rounding
ACCURACY = 1e-9  # of the imbalance that is left, as a share of the first
RIDGE = 1e-11  # makes a steady state's singular system fit to be factorised


def settle(
    chain: Links,
    onward: np.ndarray,
    entrances: np.ndarray,
    visits: np.ndarray,
    labels: pd.Index,
    former: Links | None = None,
    gained: np.ndarray | None = None,
) -> np.ndarray:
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
    onward: np.ndarray,
    entering: np.ndarray,
    visits: np.ndarray,
    labels: pd.Index,
    former: Links | None,
) -> tuple[np.ndarray, np.ndarray]:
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
    traps = np.bincount(blocks, onward < 1 - NONE) + np.bincount(tails, minlength=count) == 0
    if former is not None:
        former = former.only(former.weights * former.spread(onward) * visits[former.targets] > 0)
        tails = np.concatenate([tails, former.spread(blocks)])
        heads = np.concatenate([heads, blocks[former.targets]])
    joins = sparse.coo_array((np.ones(len(tails)), (tails, heads)), shape=(count, count))
    part_of_block = csgraph.connected_components(joins, directed=False)[1]
    parts = part_of_block[blocks]
    is_open = np.bincount(parts, entering)[part_of_block] > 0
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


def _solve(steps: Links, inflow: "csc_array", sizes: np.ndarray, gained: np.ndarray) -> np.ndarray:
    """x such that x - inflow @ x = gained, by BiCGSTAB with ever dearer preconditioners."""
    from scipy.sparse import linalg

    wanted = gained / sizes
    if not (goal := ACCURACY * np.linalg.norm(wanted)):
        return np.zeros(len(sizes))
    goal = max(goal, 1e-15 * len(sizes) ** 0.5)
    for limit, precondition in _preconditioners(steps, inflow, sizes):

        def product(errors: np.ndarray, precondition: Preconditioner = precondition) -> np.ndarray:
            change = precondition(errors * sizes)
            return (change - inflow @ change) / sizes

        operator = linalg.LinearOperator(inflow.shape, product, dtype=float)
        with np.errstate(all="ignore"):
            found, _ = linalg.bicgstab(operator, wanted, rtol=0, atol=goal, maxiter=limit)
            if np.linalg.norm(product(found) - wanted) <= 100 * goal:
                return precondition(found * sizes)
    raise ConvergenceError("The visits did not settle, because too little ties the graph together.")


def _preconditioners(
    steps: Links, inflow: "csc_array", sizes: np.ndarray
) -> Iterator[tuple[int, Preconditioner]]:
    """With the iterations that each is worth: none, for a chain that mixes fast; the Laplacian of
    the flows, for one that is slow but nearly reversible; and exact elimination for the rest."""
    from scipy import sparse
    from scipy.sparse import linalg

    yield 30, lambda gap: gap
    sources, flows = steps.sources(), steps.spread(sizes) * steps.weights
    leaving, moves = (sizes - steps.sum_out(flows)).clip(min=0), sources != steps.targets
    edges = sources[moves], steps.targets[moves], flows[moves] / 2
    factor = cholesky.factorise_laplacian(len(sizes), *edges, leaving + RIDGE * sizes)
    yield 150, lambda gap: sizes * factor(gap)
    system = sparse.eye_array(len(sizes)) * (1 + RIDGE) - inflow
    yield 50, linalg.splu(system.tocsc(), permc_spec="MMD_AT_PLUS_A").solve
