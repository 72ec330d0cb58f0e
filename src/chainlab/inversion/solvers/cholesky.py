"""An approximate Cholesky factor of the Hessian, for graphs on which influence travels slowly.

The Hessian is what is left of a Laplacian once the senders are eliminated: that of the graph which
joins each node as a sender to its targets as receivers, with the flows as weights. Eliminating a
vertex joins all its neighbours; following Kyng and Sachdeva, a random tree with the same
expectation takes the place of that clique, so the graph never grows.
"""

import numpy as np

from chainlab.inversion.arrays import Floats, Integers
from chainlab.inversion.graph.links import INDEX
from chainlab.inversion.graph.problem import Problem, State
from chainlab.inversion.solvers.conjugate_gradients import Preconditioner
from chainlab.jit import inner, kernel

GOLDEN = 0.6180339887498949  # its multiples modulo 1 stand in for random numbers


def factorise(problem: Problem, state: State, ridge: Floats) -> Preconditioner:
    """A function that multiplies by about the inverse of Hessian + diag(ridge)."""
    links = problem.links
    senders = links.sources() + INDEX(links.size)
    return factorise_laplacian(2 * links.size, senders, links.targets, problem.flows(state), ridge)


def factorise_laplacian(
    size: int, ones: Integers, others: Integers, weights: Floats, ridge: Floats
) -> Preconditioner:
    """A function that multiplies by about the inverse of a Laplacian + diag(ridge).

    The graph has `size` vertices, and an edge from each of `ones` to another in `others`. Only the
    first `len(ridge)` vertices are solved for; the rest have no ridge and no right-hand side.
    """
    degrees = np.bincount(ones, minlength=size) + np.bincount(others, minlength=size)
    # Low degrees go first, and hubs last. Among equals, those that are solved for go last.
    ties = np.arange(size) % len(ridge) * GOLDEN % 0.5 + 0.5 * (np.arange(size) < len(ridge))
    places = np.empty(size, INDEX)
    places[np.argsort(degrees + ties, kind="stable")] = np.arange(size)
    ones, others, wanted = places[ones], places[others], places[: len(ridge)]
    pivots = np.zeros(size)
    pivots[wanted] = _rounded(ridge)
    # Nothing flows into the vertices ahead of the first linked one of those: they need no columns.
    first = int(wanted[degrees[: len(ridge)] > 0].min(initial=size))
    starts = np.zeros(size + 1, np.int64)
    room = 6 * len(weights)  # a guess; what is never written to takes no memory
    while True:
        rows, shares, diagonal = np.empty(room, INDEX), np.empty(room), pivots.copy()
        edges = np.minimum(ones, others), np.maximum(ones, others), _rounded(weights)
        if _eliminate(*edges, first, diagonal, starts, rows, shares):
            break
        room *= 3
    inverse = np.divide(1, diagonal, out=np.zeros(size), where=diagonal > 1e-300)

    def solve(gap: Floats) -> Floats:
        result = np.empty(len(wanted))
        _substitute(first, starts, rows, shares, inverse, wanted, gap, diagonal, result)
        return result

    return solve


def _rounded(values: Floats) -> Floats:
    """To 10 bits, so that the last digits, which differ among CPUs, cannot change the factor."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.rint(fractions * 1024) / 1024, exponents)


@kernel
def _eliminate(
    early: Integers,
    late: Integers,
    weights: Floats,
    first: int,
    pivots: Floats,
    starts: Integers,
    rows: Integers,
    shares: Floats,
) -> bool:
    """Eliminate the vertices in order, or return False if `rows` is too short.

    Each edge waits in a linked list at its earlier end. `pivots` comes in as the ridge.
    """
    size = len(pivots)
    heads, following = np.empty(size, np.int32), np.empty(len(early), np.int32)
    seen, star = np.empty(size, np.int32), np.empty(size, np.int32)
    running = np.empty(size, np.float64)
    for vertex in range(size):
        heads[vertex] = seen[vertex] = -1
    for edge in range(len(early)):
        following[edge], heads[early[edge]] = heads[early[edge]], edge
    used, chance = 0, 0.0
    for vertex in range(size):
        degree, edge = 0, heads[vertex]
        while edge >= 0:
            if seen[late[edge]] >= 0:
                weights[seen[late[edge]]] += weights[edge]
            elif weights[edge] > 0:
                seen[late[edge]] = star[degree] = edge
                degree += 1
            edge = following[edge]
        _sort_lightest_first(star, degree, weights)  # so a light edge hangs on a heavier one
        total = 0.0
        for item in range(degree):
            total += weights[star[item]]
            running[item] = total
        ridge = pivots[vertex]
        pivot = pivots[vertex] = total + ridge
        if used + degree > len(rows):
            return False
        for item in range(degree):
            edge = star[item]
            neighbour, share = late[edge], weights[edge] / pivot
            seen[neighbour] = -1
            pivots[neighbour] += share * ridge
            if vertex >= first:
                rows[used], shares[used] = neighbour, share
                used += 1
            if item == degree - 1:
                break
            chance += GOLDEN
            chance -= int(chance)
            heavier = total - running[item]
            partner = _first_above(running, running[item] + chance * heavier, item + 1, degree - 1)
            other = late[star[partner]]
            if other < neighbour:
                neighbour, other = other, neighbour
            late[edge], weights[edge] = other, share * heavier
            following[edge], heads[neighbour] = heads[neighbour], edge
        starts[vertex + 1] = used
    return True


@inner
def _sort_lightest_first(edges: Integers, count: int, weights: Floats) -> None:
    """Shell sort of the first `count` edges, in place. numba's own sorts allocate at each call."""
    stride = 1
    while stride < count // 3:
        stride = 3 * stride + 1
    while stride > 0:
        for item in range(stride, count):
            edge, place = edges[item], item
            while place >= stride and weights[edges[place - stride]] > weights[edge]:
                edges[place] = edges[place - stride]
                place -= stride
            edges[place] = edge
        stride //= 3


@inner
def _first_above(rising: Floats, mark: float, low: int, high: int) -> int:
    """The first place from `low` whose value reaches `mark`, or else `high`."""
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] < mark:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _substitute(
    first: int,
    starts: Integers,
    rows: Integers,
    shares: Floats,
    inverse: Floats,
    wanted: Integers,
    gap: Floats,
    work: Floats,
    result: Floats,
) -> None:
    """Forward and back substitution with the factor's columns."""
    for vertex in range(len(work)):
        work[vertex] = 0.0
    for node in range(len(gap)):
        work[wanted[node]] = gap[node]
    for vertex in range(first, len(work)):
        value = work[vertex]
        for entry in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
            work[rows[entry]] += shares[entry] * value
    for vertex in range(len(work) - 1, first - 1, -1):
        value = work[vertex] * inverse[vertex]
        for entry in range(np.uint64(starts[vertex]), np.uint64(starts[vertex + 1])):
            value += shares[entry] * work[rows[entry]]
        work[vertex] = value
    for node in range(len(gap)):
        result[node] = work[wanted[node]]
