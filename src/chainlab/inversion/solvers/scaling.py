"""Plain scaling for f = w * s: Sinkhorn's iteration, as in ChoiceRank."""

from collections.abc import Callable

import numpy as np

from chainlab.inversion.graph.problem import Problem, Solution, State, advance, start

SUSPICIOUSLY_MANY = 500


def sweep(problem: Problem, state: State) -> State:
    """Multiply each score by its arrivals over what it receives. Reuses the state's memory."""
    ratios = np.ones_like(state.received)
    with np.errstate(over="ignore"):
        np.divide(problem.arrivals, state.received, out=ratios, where=state.received > 0)
    step = np.log(ratios.clip(1e-100, 1e100))
    return advance(problem, state, step)


def solve_scaling(
    problem: Problem, tol: float, max_iterations: int, check: Callable[[], bool] = lambda: True
) -> Solution:
    """`check` is called once, if progress suggests that no finite scores fit; False gives up."""
    state = start(problem)
    trace = [problem.progress(1, state.received)]
    while trace[-1].residual > tol and len(trace) <= max_iterations:
        if len(trace) == SUSPICIOUSLY_MANY and not check():
            break
        state = sweep(problem, state)
        trace.append(problem.progress(len(trace) + 1, state.received))
    return Solution(state, trace[-1].residual <= tol, trace)
