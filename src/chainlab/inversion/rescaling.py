"""Newton's solver put to work on any f.

With f's present values as weights, Newton finds the factor by which each node's pull must grow.
Each score is then raised until its f has grown that much, averaged over its edges by their flows.
For f = g(w) h(s) one round is exact. For other f the rounds usually converge, with no guarantee.
"""

import dataclasses

import numpy as np

from chainlab.inversion.network import Links
from chainlab.inversion.newton import solve_newton
from chainlab.inversion.problem import Problem, Progress, Solution, start
from chainlab.inversion.response import Response, raise_until

NEWTON_STEPS = 200


def solve_rescaling(problem: Problem, f: Response, tol: float, max_iterations: int) -> Solution:
    links, groups = problem.links, problem.groups
    log_scores = np.full(links.size, -np.log(np.count_nonzero(problem.arrivals)))
    trace: list[Progress] = []
    passes = 0
    while True:
        pulls = f(np.exp(log_scores)[links.targets], links.weights)
        state = dataclasses.replace(start(problem, pulls), log_scores=log_scores)
        trace.append(problem.progress(passes + 1, state.received))
        residual = trace[-1].residual
        if residual <= tol or len(trace) > max_iterations:
            return Solution(state, residual <= tol, trace)
        linear = dataclasses.replace(problem, links=Links(links.starts, links.targets, pulls))
        scaled = solve_newton(linear, max(min(residual, 1) * 1e-3, tol / 2), NEWTON_STEPS)
        if not scaled.converged:
            return Solution(state, False, trace)
        passes += scaled.trace[-1].passes
        # f is unbounded above but not below, so the factors of each group start at 1.
        lowest = np.full(links.size, np.inf)
        np.minimum.at(lowest, groups, scaled.state.log_scores)
        flows = links.spread(problem.departures) * scaled.state.probabilities
        growth = scaled.state.log_scores - lowest[groups]
        log_scores = _grow(links, f, log_scores, pulls, flows, growth, min(residual, 1) * 1e-4)


def _grow(
    links: Links,
    f: Response,
    log_scores: np.ndarray,
    pulls: np.ndarray,
    flows: np.ndarray,
    growth: np.ndarray,
    precision: float,
) -> np.ndarray:
    shares = flows / links.sum_in(flows)[links.targets]

    def gap(trial: np.ndarray) -> np.ndarray:
        grown = np.log(f(np.exp(trial)[links.targets], links.weights)) - np.log(pulls)
        return links.sum_in(shares * grown) - growth

    return raise_until(gap, log_scores, -growth, precision)
