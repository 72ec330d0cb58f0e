"""Newton's method for f = w * s.

In x = log s the scores minimise the convex function
`sum_i departures_i log(sum_j w_ij exp(x_j)) - sum_j arrivals_j x_j`, whose gradient is what the
nodes receive less their arrivals. Each step is found by conjugate gradients, preconditioned by the
Hessian's diagonal while that is quick and by an approximate Cholesky factor once it is not.
"""

from collections.abc import Callable

import numpy as np

from chainlab.inversion import cholesky
from chainlab.inversion.problem import Problem, Solution, State, advance, start
from chainlab.inversion.scaling import sweep
from chainlab.kernels import kernel

SWEEPS = 3
DIAGONAL_PASSES = 30  # about what a factorisation costs
FACTORED_PASSES = 100
LEAST_DAMPING = 1e-15
SAFE_STEP = 0.5  # the Hessian changes so little over such a step that it always descends
LONGEST_STEP = 30.0

Preconditioner = Callable[[np.ndarray], np.ndarray]


def solve_newton(
    problem: Problem, tol: float, max_iterations: int, check: Callable[[], bool] = lambda: True
) -> Solution:
    """`check` is called once, if progress suggests that no finite scores fit; False gives up."""
    state, spare = start(problem), np.empty(len(problem.links.targets))
    trace = [problem.progress(1, state.received)]
    passes, residual, _ = trace[0]
    damping, factored, checked, slow_steps = 1e-3, False, False, 0
    factor: Preconditioner | None = None
    while residual > tol and len(trace) <= max_iterations:
        if len(trace) <= SWEEPS:
            state, passes = sweep(problem, state), passes + 1
        else:
            damping = max(min(damping, 0.1 * residual if slow_steps == 0 else 1.0), LEAST_DAMPING)
            ridge = damping * problem.arrivals
            if factored and factor is None:
                factor = cholesky.factorise(problem, state.probabilities, ridge)
            goal = max(min(0.1, residual**0.5) * residual, 0.5 * tol)
            step, used, solved = _direction(problem, state, ridge, goal, factor)
            moved, tries, length = _line_search(problem, state, step, spare)
            passes += used + tries
            if moved is not state:
                state, spare = moved, state.probabilities
            damping = damping / 10 if tries == 1 else damping * 10 ** (tries - 1)
            factored |= not solved
            if length > SAFE_STEP or not solved:
                factor = None
            if length > SAFE_STEP or tries > 1:
                # Small nodes hardly count in the objective, so a long step can leave them far off.
                state, passes = sweep(problem, state), passes + 1
        trace.append(problem.progress(passes, state.received))
        slow_steps += len(trace) > SWEEPS + 1 and trace[-1].residual > 0.3 * residual
        residual = trace[-1].residual
        if slow_steps >= 4 and not checked:
            checked = True
            if not check():
                break
    return Solution(state, residual <= tol, trace)


def _direction(
    problem: Problem, state: State, ridge: np.ndarray, goal: float, factor: Preconditioner | None
) -> tuple[np.ndarray, int, bool]:
    """Solve (Hessian + ridge) step = -gradient until no node's relative error is above `goal`."""
    links, arrivals = problem.links, problem.arrivals
    inverse = 1 / np.maximum(state.information + ridge, 1e-300)
    allowed = goal * arrivals
    step, gap = np.zeros(links.size), arrivals - state.received
    pair = np.zeros((links.size, 2))  # a direction beside its product: one cache miss an edge
    previous = np.inf
    for used in range(1, (FACTORED_PASSES if factor else DIAGONAL_PASSES) + 1):
        smoothed = factor(gap) if factor else gap * inverse
        energy = float(gap @ smoothed)
        matrix = (links.starts, links.targets, state.probabilities, problem.departures, ridge)
        if _conjugate_step(*matrix, smoothed, energy, previous, pair, step, gap, allowed):
            return step, used, True
        previous = energy
    return step, used, False


def _line_search(
    problem: Problem, state: State, step: np.ndarray, spare: np.ndarray
) -> tuple[State, int, float]:
    """The state after as much of `step` as lowers the objective, the passes made, its length."""
    length = float(np.abs(step).max())
    if not np.isfinite(length):
        return state, 2, 0.0
    if length > LONGEST_STEP:
        step, length = step * (LONGEST_STEP / length), LONGEST_STEP
    rounding = 1e-15 * problem.arrivals.sum()
    tries = 1
    while True:
        moved, growth = advance(problem, state, step, spare)
        if length <= SAFE_STEP:
            return moved, tries, length
        change = problem.departures @ np.log(growth) - problem.arrivals @ step
        if change <= 0.1 * (state.received - problem.arrivals) @ step + rounding:
            return moved, tries, length
        step, length, tries = step / 3, length / 3, tries + 1


@kernel(fastmath={"reassoc", "contract"})
def _conjugate_step(
    starts: np.ndarray,
    targets: np.ndarray,
    probabilities: np.ndarray,
    departures: np.ndarray,
    ridge: np.ndarray,
    smoothed: np.ndarray,
    energy: float,
    previous: float,
    pair: np.ndarray,
    step: np.ndarray,
    gap: np.ndarray,
    allowed: np.ndarray,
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
            mean += probabilities[edge] * pair[targets[edge], 0]
        for edge in range(begin, end):
            pair[targets[edge], 1] += sent * probabilities[edge] * (pair[targets[edge], 0] - mean)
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
