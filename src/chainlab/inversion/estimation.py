"""Scores and probabilities on the user's graph, by inversion or by a baseline."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from chainlab.inversion import baselines, own_method
from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.feasibility.cuts import ShortfallError
from chainlab.inversion.feasibility.explanation import explain
from chainlab.inversion.graph.links import Links
from chainlab.inversion.graph.network import Network
from chainlab.inversion.graph.problem import Problem, Progress, State, transition_probabilities
from chainlab.inversion.graph.traffic import Traffic, pose
from chainlab.inversion.settings import Settings
from chainlab.inversion.solvers import own_f
from chainlab.inversion.solvers.choose import solve

LARGEST_LOG = 690.0  # a float holds no more
RARE = 0.1  # as a share of the mean visits in a node's group


@dataclass(frozen=True)
class Estimate:
    """A chain with all that it was fitted to. Arrays are by node unless they say otherwise."""

    network: Network
    traffic: Traffic
    settings: Settings
    trace: list[Progress]
    log_scores: Floats
    """Of s**power. Minus infinity for a score of 0, and NaN for none."""
    groups: Integers
    """From 1, the busiest; 0 for a node without a positive score."""
    clicks: Floats
    """Departures over links."""
    entering: Floats
    """Arrivals from the outside node."""
    probabilities: Floats
    """By link."""
    forced: Mask
    """By link: whether no chain with these visits can use it."""
    log_outside: float = -np.inf
    """The logarithm of f on a link to the outside node, if that competes with the others."""
    solved: tuple[Problem, State] | None = None
    """What the solver was given and found. A baseline has none."""

    @property
    def scores(self) -> Floats:
        logs = self.log_scores / self.settings.power
        return np.where(np.isneginf(logs), 0.0, np.exp(logs.clip(-LARGEST_LOG, LARGEST_LOG)))

    @property
    def flows(self) -> Floats:
        """By link."""
        return self.network.links.spread(self.clicks) * self.probabilities

    @property
    def position(self) -> Floats:
        """The visits over links that each node would get if all scores were equal."""
        links = self.network.links
        even = transition_probabilities(links, np.zeros(links.size))
        return links.sum_in(links.spread(self.clicks) * even)

    @property
    def is_exact(self) -> bool:
        """Whether the chain gives the visits, to within the tolerance."""
        settings = self.settings
        return bool(self.solved) and not settings.prior and settings.chosen_solver != "slides"


def by_baseline(network: Network, traffic: Traffic, settings: Settings) -> Estimate:
    links, in_graph, visits = network.links, traffic.in_graph, traffic.visits + settings.prior
    if callable(settings.method):
        scores = own_method.call(settings.method, network, visits, in_graph)
    else:
        scores = baselines.load(settings.method)(links, visits, in_graph)
    with np.errstate(divide="ignore"):
        log_scores = np.where(in_graph, np.log(scores), np.nan)
    probabilities = transition_probabilities(links, log_scores)
    clicks = traffic.departures * (1 - traffic.to_outside / (traffic.departures.sum() or 1))
    entering = traffic.from_outside * traffic.arrivals / (traffic.arrivals.sum() or 1)
    received = links.sum_in(links.spread(clicks) * probabilities) + entering
    return Estimate(
        network,
        traffic,
        settings,
        trace=[Problem(links, clicks, traffic.arrivals).progress(1, received)],
        log_scores=log_scores,
        groups=np.isfinite(log_scores).astype(np.int64),
        clicks=clicks,
        entering=entering,
        probabilities=probabilities,
        forced=np.zeros(len(probabilities), bool),
    )


def by_inversion(network: Network, traffic: Traffic, settings: Settings) -> Estimate:
    links, size = network.links, network.links.size
    f = own_f.checked(settings.f) if settings.f else None
    problem, places = pose(links, traffic, settings.prior)
    try:
        solution, pruned, usable = solve(problem, settings, f)
    except ShortfallError as shortfall:
        raise explain(network.labels, settings, problem, shortfall) from None
    state, scored = solution.state, problem.arrivals[:size] > 0
    groups = _numbered(pruned.groups[:size], traffic.arrivals, scored)
    log_scores = np.where(scored, state.log_scores[:size], -np.inf)
    if settings.prior:
        # The mode of a node that nothing bears on is the prior's, which is the mean score.
        untouched = traffic.in_graph & ~scored & (traffic.visits == 0)
        log_scores[untouched] = np.logaddexp.reduce(log_scores[scored]) - np.log(scored.sum())
        groups[untouched] = 1
    units = np.zeros(groups.max() + 1)
    if f is None:
        weights = scale_weights(groups * scored, traffic.visits) * scored
        units = np.bincount(groups, weights * state.log_scores[:size])
        log_scores -= units[groups]

    forced = np.zeros(len(traffic.live), bool)
    if not usable.all():
        forced[traffic.live] = ~usable[places]
    probabilities = state.probabilities
    if pruned.links is not links:
        allowed = dataclasses.replace(links, weights=np.where(forced, 0.0, links.weights))
        probabilities = follow(allowed, log_scores, f)

    clicks, entering, log_outside = traffic.departures, np.zeros(size), -np.inf
    used = pruned.links
    if traffic.from_outside:
        row = slice(used.starts[size], used.starts[size + 1])
        entering[used.targets[row]] = traffic.from_outside * state.probabilities[row]
    if traffic.to_outside:
        clicks = clicks * used.sum_out(state.probabilities * (used.targets < size))[:size]
        weight = used.weights[used.targets == size][:1]
        unit = units[groups[pruned.groups[:size] == pruned.groups[size]].max(initial=0)]
        log_outside = float(log_pulls(state.log_scores[[size]] - unit, weight, f)[0])
    log_scores[~traffic.in_graph | (~traffic.reached & (traffic.visits > 0))] = np.nan
    return Estimate(
        network,
        traffic,
        settings,
        trace=solution.trace,
        log_scores=log_scores,
        groups=groups,
        clicks=clicks,
        entering=entering,
        probabilities=probabilities,
        forced=forced,
        log_outside=log_outside,
        solved=(pruned, state),
    )


def scale_weights(groups: Integers, visits: Floats) -> Floats:
    """Each node's weight in its group's geometric mean, which is set to 1.

    The weights are equal, unless that would pass a rare node's noise on to every score of the
    group. They then follow the visits.
    """
    sizes = np.bincount(groups)[groups]
    is_rare = visits < RARE * np.bincount(groups, visits)[groups] / sizes
    weights = np.where(np.bincount(groups, is_rare)[groups] > 0, visits, 1.0)
    return weights / np.bincount(groups, weights)[groups]


def log_pulls(log_scores: Floats, weights: Floats, f: own_f.Response | None) -> Floats:
    """log f(s, w) for pairs of a target's score and a weight; minus infinity if either is none."""
    pulling = (weights > 0) & np.isfinite(log_scores)
    logs, weights, result = log_scores[pulling], weights[pulling], np.full(len(pulling), -np.inf)
    result[pulling] = np.log(f(np.exp(logs), weights)) if f else logs + np.log(weights)
    return result


def follow(links: Links, log_scores: Floats, f: own_f.Response | None) -> Floats:
    """Each link's probability under these scores."""
    if f is not None:
        pulls = np.exp(log_pulls(log_scores[links.targets], links.weights, f))
        links = dataclasses.replace(links, weights=np.where(pulls > 0, pulls, links.weights))
        log_scores = np.where(np.isfinite(log_scores), 0.0, -np.inf)
    return transition_probabilities(links, log_scores)


def _numbered(leaders: Integers, arrivals: Floats, scored: Mask) -> Integers:
    """Groups as 1, 2, ... by their arrivals, the busiest first; 0 for nodes without a score."""
    present = np.flatnonzero(np.bincount(leaders, scored))
    totals = np.bincount(leaders, arrivals)[present]
    numbers = np.zeros(len(leaders), np.int64)
    numbers[present[np.argsort(-totals, kind="stable")]] = np.arange(1, len(present) + 1)
    return numbers[leaders] * scored
