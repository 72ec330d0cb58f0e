"""Ranks nodes by the lower end of their interval, so a few lucky visits cannot put a node first."""

import numpy as np
import pandas as pd

from chainlab.inversion import intervals
from chainlab.inversion.estimation import LARGEST_LOG, TIED, Estimate

FEW_VISITS = 5
ONLY_SENDS = "only sends"


def rank(estimate: Estimate) -> pd.DataFrame:
    """Every node, best first within each group. Nodes with few visits follow the rest."""
    traffic, settings, groups = estimate.traffic, estimate.settings, estimate.groups
    logs = merit = estimate.log_scores
    ends = np.full((2, len(logs)), np.nan)
    if not intervals.why_none(estimate):
        margins = intervals.margins(estimate)
        merit = logs - margins.below
        ends = np.array([merit, logs + margins.above]) / settings.power
    elif estimate.solved and settings.f is None and traffic.are_counts:
        merit = logs - intervals.own_margins(*estimate.solved).below[: len(logs)]
    few = (traffic.arrivals < FEW_VISITS) & traffic.are_counts
    unvisited = traffic.visits == 0
    reasons = {
        "not in the graph": ~traffic.in_graph,
        ONLY_SENDS: unvisited & ~traffic.reached & (traffic.departures > 0),
        "not visited": unvisited & (groups == 0),
        "no in-link": ~traffic.reached,
        "not reached over a link": groups == 0,
        "no rival": np.bincount(groups)[groups] == 1,
    }
    unranked = np.logical_or.reduce(list(reasons.values()))
    lower, upper = np.where(unranked, np.nan, np.exp(ends.clip(-LARGEST_LOG, LARGEST_LOG)))
    table = pd.DataFrame(
        {
            "node": estimate.network.labels,
            "score": estimate.scores,
            "lower": lower,
            "upper": upper,
            "visits": traffic.visits,
            "position": estimate.position,
            "group": pd.arrays.IntegerArray(groups, groups == 0),
            "note": np.select([*reasons.values(), few], [*reasons, "few visits"], ""),
        }
    )
    keys = [-logs.round(TIED), -merit.round(TIED), few, groups]
    order = np.lexsort([-traffic.visits, *(np.where(unranked, 0, key) for key in keys), unranked])
    table = table.take(order).reset_index(drop=True)
    ranks = table[~unranked[order]].groupby("group").cumcount() + 1
    table.insert(1, "rank", ranks.astype("Int64"))
    return table
