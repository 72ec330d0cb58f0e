"""Scores with the evidence for them, in an order that luck does not lead."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainlab.inversion.graph.network import Network
from chainlab.inversion.graph.problem import transition_probabilities
from chainlab.inversion.graph.traffic import Traffic

LEVEL = 0.95
FEW_VISITS = 5


@dataclass(frozen=True)
class Estimate:
    """Arrays by node, but for `probabilities` and `forced`, which are by edge.

    `groups` counts from 1, the busiest, and is 0 for a node without a score. `information` is
    `stars.information`, put off until it is needed, or None where the scores have no interval.
    """

    scores: np.ndarray
    groups: np.ndarray
    information: Callable[[], tuple[np.ndarray, ...]] | None
    clicks: np.ndarray
    probabilities: np.ndarray
    forced: np.ndarray


def rank(network: Network, traffic: Traffic, estimate: Estimate, power: float) -> pd.DataFrame:
    """Within each group, by the interval's lower end; nodes with few visits follow the rest."""
    scores, groups, links = estimate.scores, estimate.groups, network.links
    lower = upper = np.full(len(scores), np.nan)
    merit = scores
    if estimate.information is not None and traffic.are_counts:
        information = estimate.information()[0][: links.size]
        lower, upper = (scores * end ** (1 / power) for end in _interval(information))
        merit = lower
    few = (traffic.arrivals < FEW_VISITS) & traffic.are_counts
    visited = traffic.visits > 0
    reasons = {
        "not in the graph": ~traffic.in_graph,
        "not visited": ~visited & (groups == 0),
        "no in-link": ~traffic.reached,
        "not reached over a link": groups == 0,
        "no rival": np.bincount(groups)[groups] == 1,
    }
    unranked = np.logical_or.reduce(list(reasons.values()))
    even = transition_probabilities(links, np.zeros(links.size))
    table = pd.DataFrame(
        {
            "node": network.labels,
            "score": scores,
            "lower": np.where(unranked, np.nan, lower),
            "upper": np.where(unranked, np.nan, upper),
            "visits": traffic.visits,
            "position": links.sum_in(links.spread(estimate.clicks) * even),
            "group": pd.arrays.IntegerArray(groups, groups == 0),
            "note": np.select([*reasons.values(), few], [*reasons, "few visits"], ""),
        }
    )
    keys = [-scores, -merit, few, groups]
    order = np.lexsort([-traffic.visits, *(np.where(unranked, 0, key) for key in keys), unranked])
    table = table.take(order).reset_index(drop=True)
    ranks = table[~unranked[order]].groupby("group").cumcount() + 1
    table.insert(1, "rank", ranks.astype("Int64"))
    return table


def _interval(information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Garwood's interval for a Poisson count of `information`, as factors of the estimate.

    A node that is one choice among many has about its visits as information. One that took
    nearly all it was offered has next to none, and its score could be anything.
    """
    from scipy.special import gammaincinv

    counts, tail = np.maximum(information, 1e-12), (1 - LEVEL) / 2
    return gammaincinv(counts, tail) / counts, gammaincinv(counts + 1, 1 - tail) / counts
