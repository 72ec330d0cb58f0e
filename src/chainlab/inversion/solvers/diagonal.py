"""The cheap preconditioner: the Hessian's diagonal, and its stars.

A star is a source with the targets that get most of their arrivals from it. Their scores can
rise together at little cost, which the diagonal does not see. No node is in two stars, so each is
a diagonal block less one outer product, and Sherman and Morrison's formula inverts it.
"""

import numpy as np

from chainlab.inversion.arrays import Floats, Integers
from chainlab.inversion.graph.links import INDEX
from chainlab.inversion.graph.prefetch import prefetch
from chainlab.inversion.graph.problem import Problem, State
from chainlab.inversion.solvers.conjugate_gradients import Preconditioner
from chainlab.jit import kernel


def _diagonal_and_stars(problem: Problem, state: State) -> tuple[Floats, Integers, Integers]:
    """The Hessian's diagonal, which is the variance of each node's arrivals; and the edges that
    bring their target over half of them, with the sources of those."""
    links = problem.links
    pair = np.zeros((links.size, 2))
    pair[:, 0] = state.received * 0.501
    edges, sources = np.empty((2, links.size + 1), INDEX)
    count = _survey(
        links.starts, links.targets, state.probabilities, problem.departures, pair, edges, sources
    )
    return pair[:, 1], edges[:count], sources[:count]


def factorise(problem: Problem, state: State, ridge: Floats) -> Preconditioner:
    """A function that multiplies by about the inverse of Hessian + diag(ridge)."""
    diagonal, edges, sources = _diagonal_and_stars(problem, state)
    diagonal = np.maximum(diagonal + ridge, 1e-300)
    members, shares = problem.links.targets[edges].astype(np.intp), state.probabilities[edges]
    firsts = np.flatnonzero(np.diff(sources, prepend=-1))
    sent = problem.departures[sources]
    diagonal[members] += sent * shares**2
    pulls = sent * shares / diagonal[members]
    slack = np.maximum(1 - np.add.reduceat(shares * pulls, firsts), 1e-6) * sent[firsts]
    inverse, sizes = 1 / diagonal, np.diff(firsts, append=len(edges))

    def solve(gap: Floats) -> Floats:
        result = gap * inverse
        _add_stars(sizes, members, pulls, slack, gap, result)
        return result

    return solve


@kernel
def _survey(
    starts: Integers,
    targets: Integers,
    probabilities: Floats,
    departures: Floats,
    pair: Floats,
    edges: Integers,
    sources: Integers,
) -> int:
    count = 0
    for source in range(len(departures)):
        before, sent = count, departures[source]
        for edge in range(np.uint64(starts[source]), np.uint64(starts[source + 1])):
            prefetch(pair, targets, edge)
            target, probability = targets[edge], probabilities[edge]
            pair[target, 1] += sent * probability * abs(1.0 - probability)
            edges[count], sources[count] = edge, source
            count += sent * probability > pair[target, 0] + 1e-300
        if count == before + 1:  # the diagonal is all there is to a star of one
            count = before
    return count


@kernel
def _add_stars(
    sizes: Integers,
    members: Integers,
    pulls: Floats,
    slack: Floats,
    gap: Floats,
    result: Floats,
) -> None:
    begin = 0
    for star in range(len(sizes)):
        total = 0.0
        for entry in range(begin, begin + sizes[star]):
            total += pulls[entry] * gap[members[entry]]
        for entry in range(begin, begin + sizes[star]):
            result[members[entry]] += pulls[entry] * total / slack[star]
        begin += sizes[star]
