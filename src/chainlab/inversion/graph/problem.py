"""What every solver is given and returns, and the passes over the edges that they share."""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.graph.links import INDEX, Links
from chainlab.inversion.graph.prefetch import prefetch
from chainlab.jit import kernel

SAFE_RANGE = 100.0  # of log scores; within it nothing overflows or underflows


class Progress(NamedTuple):
    """Where a solver stands."""

    passes: int
    """Over the edges, so far."""
    residual: float
    """The largest relative error of a node's arrivals."""
    total_error: float
    """The sum of all errors, as a share of all arrivals."""
    lack: float
    """The largest share of its arrivals that a node lacks. The slides' algorithm stops on this."""


@dataclass(frozen=True)
class Problem:
    """Split each node's `departures` over its links so that each node gets its `arrivals`.

    Every link has a positive weight, a source with departures and a target with arrivals.
    """

    links: Links
    departures: Floats
    arrivals: Floats

    def progress(self, passes: int, received: Floats) -> Progress:
        return Progress(passes, *_errors(received, self.arrivals))

    @functools.cached_property
    def groups(self) -> Integers:
        return find_groups(self.links)

    @functools.cached_property
    def attainable(self) -> Floats:
        """The arrivals, scaled so that each group needs exactly what it is sent."""
        links, groups = self.links, self.groups
        senders = np.flatnonzero(np.diff(links.starts))
        served = groups[links.targets[links.starts[senders]]]
        sent = np.bincount(served, self.departures[senders], links.size)
        needed = np.bincount(groups, self.arrivals, links.size)
        return self.arrivals * (sent / np.where(needed > 0, needed, 1))[groups]

    def flows(self, state: "State") -> Floats:
        """The traffic on each link."""
        return self.links.spread(self.departures) * state.probabilities

    def only(self, keep: Mask) -> "Problem":
        return (
            self if keep.all() else Problem(self.links.only(keep), self.departures, self.arrivals)
        )


@dataclass(frozen=True)
class State:
    """The chain at some scores: each edge's probability, and what each node receives."""

    log_scores: Floats
    probabilities: Floats
    received: Floats


@dataclass(frozen=True)
class Solution:
    """Where a solver stopped. `trace` has the start and each iteration."""

    state: State
    converged: bool
    trace: list[Progress]


def start(problem: Problem, weights: Floats | None = None) -> State:
    """The chain that follows the weights alone."""
    zeros = np.zeros(problem.links.size)
    weights = problem.links.weights if weights is None else weights
    return _rescaled(problem, zeros, weights.copy(), 1.0)


def advance(problem: Problem, state: State, step: Floats) -> State:
    """Add `step` to the log scores. The new state takes over the old one's probabilities.

    Where scores span more than a float can hold, as along a long path, the probabilities are
    rebuilt from the logarithms.
    """
    log_scores = state.log_scores + step
    if max(np.ptp(state.log_scores), np.ptp(log_scores), abs(step[0])) < SAFE_RANGE:
        return _rescaled(problem, log_scores, state.probabilities, np.exp(step))
    return _rescaled(problem, log_scores, transition_probabilities(problem.links, log_scores), 1.0)


def _rescaled(
    problem: Problem, log_scores: Floats, pulls: Floats, factors: Floats | float
) -> State:
    pair = np.zeros((len(log_scores), 2))  # side by side, so that an edge costs one cache miss
    pair[:, 0] = factors
    _rescale(problem.links.starts, problem.links.targets, pulls, problem.departures, pair)
    return State(log_scores, pulls, pair[:, 1].copy())


def find_groups(links: Links) -> Integers:
    """For each node, the lowest-numbered node that it competes with, directly or not."""
    leaders = np.arange(links.size, dtype=INDEX)
    _join_rivals(links.starts, links.targets, leaders)
    return leaders


def live_edges(links: Links, departures: Floats, arrivals: Floats) -> tuple[Mask, Mask, Mask]:
    """The edges that can carry traffic, the nodes that a sender links to, and the nodes that
    link to a receiver."""
    live = np.zeros(len(links.targets), bool)
    reached, leading_on = np.zeros(links.size, bool), np.zeros(links.size, bool)
    _mark_live(*links.arrays, departures > 0, arrivals > 0, live, reached, leading_on)
    return live, reached, leading_on


def transition_probabilities(links: Links, log_scores: Floats) -> Floats:
    """In proportion to weight times score; to weight alone where a source sees no score.

    A score of NaN counts as 0.
    """
    probabilities = np.zeros(len(links.targets))
    _softmax(*links.arrays, log_scores, probabilities)
    return probabilities


@kernel
def _rescale(
    starts: Integers,
    targets: Integers,
    pulls: Floats,
    departures: Floats,
    pair: Floats,
) -> None:
    for source in range(len(departures)):
        begin, end = np.uint64(starts[source]), np.uint64(starts[source + 1])
        total = 0.0
        for edge in range(begin, end):
            prefetch(pair, targets, edge)
            pull = pulls[edge] * pair[targets[edge], 0]
            pulls[edge] = pull
            total += pull
        scale, sent = 1.0 / total, departures[source]
        for edge in range(begin, end):
            probability = pulls[edge] * scale
            pulls[edge] = probability
            pair[targets[edge], 1] += sent * probability


@kernel
def _errors(received: Floats, arrivals: Floats) -> tuple[float, float, float]:
    largest = lack = gaps = total = 0.0
    for node in range(len(arrivals)):
        gap = abs(received[node] - arrivals[node])
        gaps, total = gaps + gap, total + arrivals[node]
        if gap > largest * arrivals[node] and arrivals[node] > 0:
            largest = gap / arrivals[node]
        if arrivals[node] - received[node] > lack * arrivals[node]:
            lack = gap / arrivals[node]
    return largest if gaps < np.inf else np.inf, gaps / total, lack


@kernel
def _join_rivals(starts: Integers, targets: Integers, leaders: Integers) -> None:
    for source in range(len(starts) - 1):
        joined = -1
        for edge in range(starts[source], starts[source + 1]):
            node = targets[edge]
            while leaders[node] != node:
                leaders[node] = leaders[leaders[node]]
                node = leaders[node]
            if joined < 0:
                joined = node
            elif node < joined:
                leaders[joined] = node
                joined = node
            elif node > joined:
                leaders[node] = joined
    for member in range(len(leaders)):
        leaders[member] = leaders[leaders[member]]


@kernel
def _mark_live(
    starts: Integers,
    targets: Integers,
    weights: Floats,
    sends: Mask,
    receives: Mask,
    live: Mask,
    reached: Mask,
    leading_on: Mask,
) -> None:
    for source in range(len(sends)):
        for edge in range(starts[source], starts[source + 1]):
            if weights[edge] > 0:
                reached[targets[edge]] |= sends[source]
                leading_on[source] |= receives[targets[edge]]
                live[edge] = sends[source] and receives[targets[edge]]


@kernel
def _softmax(
    starts: Integers,
    targets: Integers,
    weights: Floats,
    log_scores: Floats,
    probabilities: Floats,
) -> None:
    for source in range(len(starts) - 1):
        begin, end = starts[source], starts[source + 1]
        highest, total = -np.inf, 0.0
        for edge in range(begin, end):
            if weights[edge] > 0 and log_scores[targets[edge]] > highest:
                highest = log_scores[targets[edge]]
        for edge in range(begin, end):
            if weights[edge] > 0:
                gap = log_scores[targets[edge]] - highest if highest > -np.inf else 0.0
                probabilities[edge] = weights[edge] * np.exp(gap) if gap > -np.inf else 0.0
                total += probabilities[edge]
        if total > 0:
            for edge in range(begin, end):
                probabilities[edge] /= total
