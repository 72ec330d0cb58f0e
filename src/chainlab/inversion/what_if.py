"""What a change of links does to the traffic, with the scores held fixed.

Entrances keep their numbers, and each node the share of its visitors that leave. Where an outside
node stands in for the exits, it keeps its score, and so competes with the new links as it did with
the old. A part of the graph with no entrances is a steady state, and keeps its total.
"""

import numpy as np

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats
from chainlab.inversion.changes import Change, new_probabilities, read_change, response, whole_chain
from chainlab.inversion.errors import name_some
from chainlab.inversion.estimation import Estimate, log_pulls
from chainlab.inversion.graph.links import Links
from chainlab.inversion.solvers import steady_state


def visits(estimate: Estimate, add: object, remove: object) -> tuple[Floats, Floats]:
    """Each node's visits before and after the change."""
    change = read_change(estimate, add, remove)
    traffic, links, labels = estimate.traffic, estimate.network.links, estimate.network.labels
    present = traffic.visits + traffic.starts
    entrances = present - traffic.arrivals + estimate.entering
    onward = _onward(estimate, present)
    probabilities, onward_after = new_probabilities(estimate, change.new), onward.copy()
    if traffic.to_outside and estimate.solved:
        onward_after[change.sources] = _onward_beside_outside(estimate, change, present)
    _check_known(estimate, change, present, onward_after, probabilities)
    chain = whole_chain(estimate, change, probabilities)

    if estimate.is_exact:
        # Solving for the difference alone keeps the fit's own small errors out of it.
        changed = links.spread(change.sources)
        was = change.old.spread(present * onward) * estimate.probabilities[changed]
        now = change.new.spread(present * onward_after) * probabilities
        gained = change.new.sum_in(now) - change.old.sum_in(was)
    else:
        fitted = Links(links.starts, links.targets, estimate.probabilities)
        present = steady_state.settle(fitted, onward, entrances, present, labels)
        gained = None
    after = steady_state.settle(chain, onward_after, entrances, present, labels, change.old, gained)
    before = traffic.visits if estimate.is_exact else (present - traffic.starts).clip(min=0)
    return before, (before + (after - present)).clip(min=0)


def _check_known(
    estimate: Estimate, change: Change, present: Floats, onward: Floats, probabilities: Floats
) -> None:
    """Refuse a change whose effect rests on a share of exits that the data do not give."""
    links, new, labels = estimate.network.links, change.new, estimate.network.labels
    had_links = links.sum_out(links.weights) > 0
    opened = (new.sum_out(new.weights) > 0) & ~had_links & (present > 0) & (onward == 0)
    if opened.any():
        raise InputError(
            f"add: no link left {name_some(labels[opened])}, so the data do not say how many "
            "visitors would follow one. Leave those links out, or fit the visits alone with "
            "outside, which lets links compete with leaving."
        )
    received = new.sum_in(new.spread(present * onward) * probabilities)
    unseen = (received > 0) & (present == 0) & (estimate.groups == 0) & had_links
    if unseen.any():
        raise InputError(
            f"Traffic would reach {name_some(labels[unseen])}, which had no visits, so the data do "
            "not say how many would go on from there. Fit with a prior, or keep another link."
        )


def _onward(estimate: Estimate, present: Floats) -> Floats:
    """The share of each node's visitors that follow a link."""
    onward = np.divide(estimate.clicks, present, out=np.zeros(len(present)), where=present > 0)
    # A node that was never visited, but that a prior or a baseline scores, is taken to be average.
    unseen = (present == 0) & (estimate.groups > 0)
    onward[unseen] = onward @ present / present.sum()
    onward[unseen & (np.diff(estimate.network.links.starts) == 0) & (onward < 1 - 1e-9)] = 0
    return onward


def _onward_beside_outside(estimate: Estimate, change: Change, present: Floats) -> Floats:
    """The same for the changed nodes, when their links compete with one to the outside."""
    new, traffic = change.new, estimate.traffic
    logs = log_pulls(estimate.log_scores[new.targets], new.weights, response(estimate))
    pulls = new.sum_out(np.exp((logs - estimate.log_outside).clip(max=600)))
    choosing = np.ones(len(present))
    if not estimate.settings.outside and traffic.given & {"exits", "departures"}:
        np.divide(traffic.departures, present, out=choosing, where=present > 0)
    return (choosing * pulls / (1 + pulls))[change.sources]
