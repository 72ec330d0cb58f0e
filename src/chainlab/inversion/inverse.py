"""The method itself: the scores whose chain gives the visits."""

import dataclasses

import numpy as np

from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.estimation import Estimate, follow, log_pulls, scale_weights
from chainlab.inversion.feasibility.cuts import ShortfallError
from chainlab.inversion.feasibility.explanation import explain
from chainlab.inversion.graph.network import Network
from chainlab.inversion.graph.traffic import Traffic, pose
from chainlab.inversion.settings import Settings
from chainlab.inversion.solvers import own_f
from chainlab.inversion.solvers.choose import solve


def fit(network: Network, traffic: Traffic, settings: Settings) -> Estimate:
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


def _numbered(leaders: Integers, arrivals: Floats, scored: Mask) -> Integers:
    """Groups as 1, 2, ... by their arrivals, the busiest first; 0 for nodes without a score."""
    present = np.flatnonzero(np.bincount(leaders, scored))
    totals = np.bincount(leaders, arrivals)[present]
    numbers = np.zeros(len(leaders), np.int64)
    numbers[present[np.argsort(-totals, kind="stable")]] = np.arange(1, len(present) + 1)
    return numbers[leaders] * scored
