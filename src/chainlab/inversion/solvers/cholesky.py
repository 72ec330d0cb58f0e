"""An approximate Cholesky factor of the Hessian, for graphs on which influence travels slowly.

The Hessian is what is left of a Laplacian once the senders are eliminated: that of the graph which
joins each node as a sender to its targets as receivers, with the flows as weights. Eliminating a
vertex joins all its neighbours; following Kyng and Sachdeva, a random tree with the same
expectation takes the place of that clique, so the graph never grows.
"""

from collections.abc import Callable

import numpy as np

from chainlab.inversion.graph.network import INDEX
from chainlab.inversion.graph.problem import Problem, State
from chainlab.jit import kernel

GOLDEN = 0.6180339887498949  # its multiples modulo 1 stand in for random numbers


def factorise(
    problem: Problem, state: State, ridge: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """A function that multiplies by about the inverse of Hessian + diag(ridge)."""
    links, size = problem.links, problem.links.size
    degrees = np.concatenate([np.diff(links.starts), np.bincount(links.targets, minlength=size)])
    # Low degrees go first, and hubs last. Among equals, senders precede receivers.
    ties = np.arange(2 * size) * GOLDEN % 0.5 + np.repeat([0.0, 0.5], size)
    places = np.empty(2 * size, INDEX)
    places[np.argsort(degrees + ties)] = np.arange(2 * size)
    senders, receivers = links.spread(places[:size]), places[size:]
    flows = links.spread(problem.departures) * state.probabilities
    pivots = np.zeros(2 * size)
    pivots[receivers] = ridge
    # Nothing flows into the senders ahead of the first linked receiver, so they need no columns.
    ends = receivers[links.targets]
    first = int(ends.min())
    starts = np.zeros(2 * size + 1, np.int64)
    room = 6 * len(flows)  # a guess; what is never written to takes no memory
    while True:
        rows, shares, diagonal = np.empty(room, INDEX), np.empty(room), pivots.copy()
        edges = np.minimum(senders, ends), np.maximum(senders, ends), flows.copy()
        if _eliminate(*edges, first, diagonal, starts, rows, shares):
            break
        room *= 3
    inverse = np.divide(1, diagonal, out=np.zeros(2 * size), where=diagonal > 1e-300)

    def solve(gap: np.ndarray) -> np.ndarray:
        result = np.empty(size)
        _substitute(first, starts, rows, shares, inverse, receivers, gap, diagonal, result)
        return result

    return solve


@kernel
def _eliminate(
    early: np.ndarray,
    late: np.ndarray,
    weights: np.ndarray,
    first: int,
    pivots: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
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
        # Shell sort, lightest first: a light edge then hangs on a heavier neighbour.
        stride = 1
        while stride < degree // 3:
            stride = 3 * stride + 1
        while stride > 0:
            for item in range(stride, degree):
                edge, place = star[item], item
                while place >= stride and weights[star[place - stride]] > weights[edge]:
                    star[place] = star[place - stride]
                    place -= stride
                star[place] = edge
            stride //= 3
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
            mark, low, high = running[item] + chance * heavier, item + 1, degree - 1
            while low < high:
                middle = (low + high) >> 1
                if running[middle] < mark:
                    low = middle + 1
                else:
                    high = middle
            other = late[star[low]]
            if other < neighbour:
                neighbour, other = other, neighbour
            late[edge], weights[edge] = other, share * heavier
            following[edge], heads[neighbour] = heads[neighbour], edge
        starts[vertex + 1] = used
    return True


@kernel
def _substitute(
    first: int,
    starts: np.ndarray,
    rows: np.ndarray,
    shares: np.ndarray,
    inverse: np.ndarray,
    receivers: np.ndarray,
    gap: np.ndarray,
    work: np.ndarray,
    result: np.ndarray,
) -> None:
    for vertex in range(len(work)):
        work[vertex] = 0.0
    for node in range(len(gap)):
        work[receivers[node]] = gap[node]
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
        result[node] = work[receivers[node]]
