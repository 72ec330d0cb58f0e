"""Newton's solver put to work on any f.

With f's present values as weights, Newton finds the factor by which each node's pull must change.
Each score is then moved until its f has changed that much, averaged over its edges by their flows.
For f = g(w) h(s) one round is exact. For other f the rounds usually converge, with no guarantee.
"""

import dataclasses

import numpy as np

from chainlab.inversion.arrays import Floats
from chainlab.inversion.graph.links import Links
from chainlab.inversion.graph.problem import Problem, Progress, Solution, State, start
from chainlab.inversion.solvers.newton import solve_newton
from chainlab.inversion.solvers.own_f import Response, raise_until

NEWTON_STEPS = 200
LEAST_SHARE = 1 / 64


def solve_any_f(problem: Problem, f: Response, tol: float, max_iterations: int) -> Solution:
    links = problem.links
    floor = np.full(links.size, -np.log(np.count_nonzero(problem.arrivals)))
    log_scores, passes, share = floor, 0, 1.0
    trace: list[Progress] = []
    while True:
        pulls = f(np.exp(log_scores)[links.targets], links.weights)
        state = dataclasses.replace(start(problem, pulls), log_scores=log_scores)
        trace.append(problem.progress(passes + 1, state.received))
        residual = trace[-1].residual
        if residual <= tol or len(trace) > max_iterations:
            return Solution(state, residual <= tol, trace)
        if len(trace) > 1:
            better = trace[-1].total_error < trace[-2].total_error
            share = min(1.25 * share, 1) if better else max(share / 2, LEAST_SHARE)
        linear = dataclasses.replace(problem, links=Links(links.starts, links.targets, pulls))
        accuracy = min(residual, 1) * 1e-3
        scaled = solve_newton(linear, max(accuracy, tol / 2), NEWTON_STEPS)
        if not scaled.converged:
            return Solution(state, False, trace)
        passes += scaled.trace[-1].passes
        log_scores = _follow(problem, f, floor, pulls, scaled.state, share, accuracy / 10)


def _follow(
    problem: Problem,
    f: Response,
    floor: Floats,
    pulls: Floats,
    scaled: State,
    share: float,
    precision: float,
) -> Floats:
    """Log scores at which the pulls have made `share` of the change that `scaled` asks for.

    Each group's change is free up to a factor. As in the slides' algorithm, its lowest score stays
    at the `floor`: f need not go to 0 below, and may grow wild above.
    """
    links, log_pulls = problem.links, np.log(pulls)
    flows = problem.flows(scaled) + 1e-300
    weights = flows / links.sum_in(flows)[links.targets]

    def excess(log_scores: Floats) -> Floats:
        change = np.log(f(np.exp(log_scores)[links.targets], links.weights)) - log_pulls
        return links.sum_in(weights * change) - share * scaled.log_scores

    at_floor, level = excess(floor), np.full(links.size, -np.inf)
    np.maximum.at(level, problem.groups, at_floor)
    level = level[problem.groups]
    return raise_until(lambda trial: excess(trial) - level, floor, at_floor - level, precision)
