"""The slides' algorithm, for any f: raise the scores of underweight nodes until there are none.

A node is underweight when it receives less than 1 - epsilon of its arrivals. In a round, each such
node gets the score at which it would receive 1 - epsilon / 2 of them, the others held fixed.
"""

import dataclasses
from collections.abc import Iterator

import numpy as np

from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.graph.problem import Problem, Progress, Solution, State, start
from chainlab.inversion.solvers.own_f import Response, raise_until


def solve_slides(problem: Problem, f: Response, epsilon: float, max_iterations: int) -> Solution:
    trace: list[Progress] = []
    for state in rounds(problem, f, epsilon):
        trace.append(problem.progress(len(trace) + 1, state.received))
        if len(trace) > max_iterations:
            break
    return Solution(state, not _underweight(problem, state, epsilon).any(), trace)


def rounds(problem: Problem, f: Response, epsilon: float) -> Iterator[State]:
    """The state at the start and after each round."""
    links = problem.links
    sources, targets = links.sources().astype(np.intp), links.targets.astype(np.intp)
    log_scores = np.full(links.size, -np.log(np.count_nonzero(problem.arrivals)))
    pulls = f(np.exp(log_scores)[targets], links.weights)
    while True:
        state = dataclasses.replace(start(problem, pulls), log_scores=log_scores.copy())
        yield state
        underweight = _underweight(problem, state, epsilon)
        if not underweight.any():
            return
        edges = np.flatnonzero(underweight[targets])
        nodes = np.flatnonzero(underweight)
        owners = (np.cumsum(underweight) - 1)[targets[edges]]
        rivals = (np.bincount(sources, pulls)[sources[edges]] - pulls[edges]).clip(min=0)
        goals = (1 - epsilon / 2) * problem.arrivals[nodes]
        offers = _Offers(
            f, owners, links.weights[edges], problem.departures[sources[edges]], rivals, goals
        )
        below = np.log(np.maximum(state.received[nodes] / goals, 1e-300))
        log_scores[nodes] = raise_until(offers.gap, log_scores[nodes], below, epsilon / 1000)
        pulls[edges] = offers.pulls(log_scores[nodes])


def _underweight(problem: Problem, state: State, epsilon: float) -> Mask:
    return state.received < (1 - epsilon) * problem.arrivals


@dataclasses.dataclass(frozen=True)
class _Offers:
    """The edges into the underweight nodes; edge e leads to the `owners[e]`-th of those."""

    f: Response
    owners: Integers
    weights: Floats
    departures: Floats
    rivals: Floats
    goals: Floats

    def pulls(self, log_scores: Floats) -> Floats:
        return self.f(np.exp(log_scores)[self.owners], self.weights)

    def gap(self, log_scores: Floats) -> Floats:
        pulls = self.pulls(log_scores)
        flows = self.departures * (pulls / (pulls + self.rivals))
        received = np.bincount(self.owners, flows, len(self.goals))
        return np.log(np.maximum(received / self.goals, 1e-300))
