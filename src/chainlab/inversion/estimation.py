"""Scores and probabilities on the user's graph, by inversion or by a baseline."""

import dataclasses
import functools

import numpy as np

from chainlab.inversion.baselines import BASELINES
from chainlab.inversion.errors import InfeasibleError, name_some
from chainlab.inversion.feasibility.diagnosis import ShortfallError
from chainlab.inversion.graph.network import Network
from chainlab.inversion.graph.problem import Problem, Progress, start, transition_probabilities
from chainlab.inversion.graph.traffic import Traffic, pose
from chainlab.inversion.ranking import Estimate
from chainlab.inversion.settings import Settings
from chainlab.inversion.solvers import diagonal as stars
from chainlab.inversion.solvers import response
from chainlab.inversion.solvers.choose import solve

Trace = list[Progress]


def by_baseline(network: Network, traffic: Traffic, settings: Settings) -> tuple[Estimate, Trace]:
    links, in_graph = network.links, traffic.in_graph
    scores = BASELINES[settings.method](links, traffic.visits + settings.prior, in_graph)
    with np.errstate(divide="ignore"):
        probabilities = transition_probabilities(links, np.log(scores))
    clicks = traffic.departures * (1 - traffic.to_outside / (traffic.departures.sum() or 1))
    received = links.sum_in(links.spread(clicks) * probabilities)
    received += traffic.from_outside * traffic.arrivals / (traffic.arrivals.sum() or 1)
    progress = Problem(links, clicks, traffic.arrivals).progress(1, received)
    scores = np.where(in_graph, scores ** (1 / settings.power), np.nan)
    groups, forced = (scores > 0).astype(np.int64), np.zeros(len(probabilities), bool)
    return Estimate(scores, groups, None, clicks, probabilities, forced), [progress]


def by_inversion(network: Network, traffic: Traffic, settings: Settings) -> tuple[Estimate, Trace]:
    links, size = network.links, network.links.size
    f = response.checked(settings.f) if settings.f else None
    problem, places = pose(links, traffic, settings.prior)
    try:
        solution, pruned, usable = solve(problem, settings, f)
    except ShortfallError as shortfall:
        raise _explain(network, traffic, settings, problem, shortfall) from None
    state, scored = solution.state, problem.arrivals[:size] > 0
    groups = _numbered(pruned.groups[:size], traffic.arrivals, scored)
    log_scores = np.where(scored, state.log_scores[:size], -np.inf)

    forced = np.zeros(len(traffic.live), bool)
    if not usable.all():
        forced[traffic.live] = ~usable[places]
    if f is None:
        means = np.bincount(groups, state.log_scores[:size]) / np.bincount(groups).clip(min=1)
        log_scores -= means[groups]
    if pruned.links is links:
        probabilities = state.probabilities
    else:
        weights, exponents = np.where(forced, 0.0, links.weights), log_scores
        if f is not None:
            pulling = (weights > 0) & scored[links.targets]
            weights[pulling] = f(np.exp(log_scores)[links.targets[pulling]], weights[pulling])
            exponents = np.where(scored, 0.0, -np.inf)
        probabilities = transition_probabilities(
            dataclasses.replace(links, weights=weights), exponents
        )

    clicks = traffic.departures
    if traffic.to_outside:
        used = pruned.links
        clicks = clicks * used.sum_out(state.probabilities * (used.targets < size))[:size]
    scores = np.where(scored, np.exp((log_scores / settings.power).clip(-690, 690)), 0.0)
    scores[~traffic.in_graph | (~traffic.reached & (traffic.visits > 0))] = np.nan
    information = None if f else functools.partial(stars.information, pruned, state)
    return Estimate(scores, groups, information, clicks, probabilities, forced), solution.trace


def _numbered(leaders: np.ndarray, arrivals: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """Groups as 1, 2, ... by their arrivals, the busiest first; 0 for nodes without a score."""
    present = np.flatnonzero(np.bincount(leaders, scored))
    totals = np.bincount(leaders, arrivals)[present]
    numbers = np.zeros(len(leaders), np.int64)
    numbers[present[np.argsort(-totals, kind="stable")]] = np.arange(1, len(present) + 1)
    return numbers[leaders] * scored


def _explain(
    network: Network, traffic: Traffic, settings: Settings, problem: Problem, cut: ShortfallError
) -> InfeasibleError:
    size, labels = network.links.size, network.labels
    needed, sent = problem.arrivals[cut.receivers].sum(), problem.departures[cut.senders].sum()
    starved = np.flatnonzero(cut.receivers[:size])
    # First come the nodes that fall furthest short when each sender splits its traffic by weight.
    lack = (problem.arrivals - start(problem).received)[starved]
    nodes = labels[starved[np.argsort(-lack, kind="stable")]]
    who = [name_some(nodes)] if len(nodes) else []
    who += ["the outside"] if cut.receivers[size:].any() else []
    message = (
        f"No chain on this graph gives these visits: {' and '.join(who)} must get {needed:,.8g}"
        f"{' (with the prior)' if settings.prior else ''}, but all that links there sends only "
        f"{sent:,.8g}, which is {needed - sent:,.6g} too few. "
    )
    stuck = (traffic.departures > 0) & (np.diff(problem.links.starts)[:size] == 0)
    if stuck.any():
        message += f"Traffic is lost at dead ends: {name_some(labels[stuck])}. "
    if settings.outside:
        message += f"Raise outside above {settings.outside}, or give entrances and exits."
    else:
        message += (
            "If the visits are page views, let visitors stay (self_loops=True), let a share of "
            "them come and go (outside=0.2), or give entrances and exits."
        )
    return InfeasibleError(message, nodes.tolist(), float(needed - sent))
