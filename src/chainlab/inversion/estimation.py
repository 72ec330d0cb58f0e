"""Scores and probabilities on the user's graph, by any method."""

import dataclasses
import importlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainlab.inversion import baselines, own_method
from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.graph.links import Links
from chainlab.inversion.graph.network import Network
from chainlab.inversion.graph.problem import Problem, Progress, State, transition_probabilities
from chainlab.inversion.graph.traffic import Traffic
from chainlab.inversion.settings import Settings
from chainlab.inversion.solvers import own_f

LARGEST_LOG = 690.0  # a float holds no more
TIED = 6  # decimals of a log score; rounding, which differs among CPUs, must not break ties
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

    def transitions(self) -> pd.DataFrame:
        """Each edge's `source`, `target`, `probability` and `flow`, in the user's order."""
        edges, slots = self.network.edges, self.network.slots
        return edges.assign(probability=self.probabilities[slots], flow=self.flows[slots])


def estimate(network: Network, traffic: Traffic, settings: Settings) -> Estimate:
    """The chain that `settings.method` gives."""
    if settings.method != "inversion":
        return _by_baseline(network, traffic, settings)
    # Loaded by name, as each baseline is, so that an edit to a solver reruns no baseline's jobs.
    return importlib.import_module("chainlab.inversion.inverse").fit(network, traffic, settings)


def _by_baseline(network: Network, traffic: Traffic, settings: Settings) -> Estimate:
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
