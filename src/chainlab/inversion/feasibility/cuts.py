"""Whether any chain on the graph gives the visits, and which edges no such chain uses.

None does when a set of nodes needs more than the nodes that link to it send. When a set needs
exactly that much, its senders' other edges are forced to zero, and scores would run to infinity.
"""

from dataclasses import dataclass

import numpy as np

from chainlab.inversion.arrays import Integers, Mask
from chainlab.inversion.feasibility.max_flow import Flow, Side
from chainlab.inversion.graph.problem import Problem, State, find_groups

ROUNDING = 1e-14


@dataclass
class ShortfallError(Exception):
    """The `starved` receivers need more than all that link to them send. So, on the other side of
    the cut, the `blocked` senders send more than all that they link to need."""

    starved: Side
    blocked: Side


def usable_edges(problem: Problem, tol: float) -> Mask:
    """A mask of the edges that are not forced to zero. Raises `ShortfallError`."""
    total = max(problem.arrivals.sum(), problem.departures.sum())
    shift = 61 - np.frexp(total)[1]  # a power of two keeps whole counts exact
    demand = np.ldexp(problem.arrivals, shift).astype(np.int64)
    flow = Flow(problem.links, np.ceil(np.ldexp(problem.departures, shift)).astype(np.int64))
    # A shortfall well within the tolerance is rounding, not infeasibility.
    forgiven = np.ceil(demand * min(tol / 4, 1e-9)).astype(np.int64)
    flow.meet(demand - forgiven)
    starved = flow.starved() if flow.excess.max() > 0 else None
    flow.meet(forgiven)
    noise = ROUNDING * demand.sum() + len(demand)
    if starved:
        raise ShortfallError(starved, flow.blocked(noise))
    noise += flow.excess.clip(min=0).sum()
    return _within_blocks(problem, flow.sources, flow.flows > noise, tol)


def _within_blocks(problem: Problem, sources: Integers, carrying: Mask, tol: float) -> Mask:
    """Flow can move onto an edge only round a cycle that takes it off `carrying` edges."""
    from scipy import sparse
    from scipy.sparse import csgraph

    size = problem.links.size
    senders, receivers = sources + size, problem.links.targets
    tails = np.concatenate([senders, receivers[carrying]])
    heads = np.concatenate([receivers, senders[carrying]])
    moves = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(2 * size, 2 * size))
    count, blocks = csgraph.connected_components(moves, connection="strong")
    needed = np.bincount(blocks[:size], problem.arrivals, count)
    sent = np.bincount(blocks[size:], problem.departures, count)
    # A block that does not balance lives on flows too small to tell from rounding.
    closed = np.abs(needed - sent) <= tol / 2 * needed
    before, after = blocks[senders], blocks[receivers]
    return (before == after) | ~(closed[before] & closed[after])


def clearly_usable(problem: Problem, state: State) -> bool:
    """Whether a converged state shows, without a maximum flow, that no edge is forced to zero.

    Forced edges together carry no more than the state's total error, and join separate blocks.
    So there are none if the edges that carry more than that hold each group together.
    """
    links = problem.links
    error = np.abs(state.received - problem.arrivals).sum() + ROUNDING * problem.arrivals.sum()
    senders = np.flatnonzero(np.diff(links.starts))
    least = np.minimum.reduceat(state.probabilities, links.starts[senders])
    if (least * problem.departures[senders] > error).all():
        return True
    flows = problem.flows(state)
    strong = flows > error
    # A node smaller than the error hangs on the edges that carry most of its traffic.
    weak = np.flatnonzero(~strong)
    targets = links.targets[weak]
    fed = np.bincount(targets, minlength=links.size)[targets]
    sources = np.searchsorted(links.starts, weak.astype(links.starts.dtype), side="right") - 1
    strong[weak] = (2 * fed * flows[weak] >= problem.arrivals[targets]) | (
        2 * np.diff(links.starts)[sources] * state.probabilities[weak] >= 1
    )
    joined = find_groups(links.only(strong))
    return np.array_equal(joined, problem.groups)
