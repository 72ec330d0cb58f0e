"""Linear systems in the Hessian of the scores' objective, by conjugate gradients."""

from collections.abc import Callable

import numpy as np

from chainlab.inversion.arrays import Floats, Integers
from chainlab.inversion.graph.prefetch import prefetch
from chainlab.inversion.graph.problem import Problem, State
from chainlab.jit import kernel

CHEAP_PASSES = 30  # about what a factorisation costs
FACTORED_PASSES = 100

Preconditioner = Callable[[Floats], Floats]


def solve(
    problem: Problem,
    state: State,
    ridge: Floats,
    gap: Floats,
    allowed: Floats,
    precondition: Preconditioner,
    limit: int,
    precision: type[np.floating] = np.float64,
) -> tuple[Floats, int, bool]:
    """Solve (Hessian + ridge) x = `gap` until no node's error is above what it is `allowed`.

    Returns x, the passes made (at most `limit`) and whether they were enough. The errors are left
    in `gap`.
    """
    links = problem.links
    matrix = (links.starts, links.targets, state.probabilities, problem.departures, ridge)
    step = np.zeros(links.size)
    pair = np.zeros((links.size, 2), precision)  # the direction, and the matrix times it
    previous = np.inf
    for used in range(1, limit + 1):
        smoothed = precondition(gap)
        energy = dot(gap, smoothed)
        if _conjugate_step(*matrix, smoothed, energy, previous, pair, step, gap, allowed):
            return step, used, True
        previous = energy
    return step, limit, False


@kernel
def dot(first: Floats, second: Floats) -> float:
    """The sum of products, added in order. BLAS would round it differently on each kind of CPU."""
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@kernel
def _conjugate_step(
    starts: Integers,
    targets: Integers,
    probabilities: Floats,
    departures: Floats,
    ridge: Floats,
    smoothed: Floats,
    energy: float,
    previous: float,
    pair: Floats,
    step: Floats,
    gap: Floats,
    allowed: Floats,
) -> bool:
    """One iteration of conjugate gradients, in place. True when there is no more to do."""
    memory = energy / previous
    for node in range(len(gap)):
        pair[node, 0] = smoothed[node] + memory * pair[node, 0]
        pair[node, 1] = ridge[node] * pair[node, 0]
    for source in range(len(departures)):
        begin, end = np.uint64(starts[source]), np.uint64(starts[source + 1])
        if end - begin < 2:
            continue
        mean, sent = 0.0, departures[source]
        for edge in range(begin, end):
            prefetch(pair, targets, edge)
            mean += probabilities[edge] * pair[targets[edge], 0]
        for edge in range(begin, end):
            target = targets[edge]
            pair[target, 1] += sent * probabilities[edge] * (pair[target, 0] - mean)
    curvature = 0.0
    for node in range(len(gap)):
        curvature += pair[node, 0] * pair[node, 1]
    if not (curvature > 0 and energy > 0):
        return True
    length, unmet = energy / curvature, 0
    for node in range(len(gap)):
        step[node] += length * pair[node, 0]
        gap[node] -= length * pair[node, 1]
        unmet += abs(gap[node]) > allowed[node]
    return unmet == 0
