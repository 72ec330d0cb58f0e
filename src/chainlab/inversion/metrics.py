"""How well predicted transitions match observed ones."""

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats

EDGE = ["source", "target"]


def compare(transitions: pd.DataFrame, observed: pd.DataFrame) -> pd.DataFrame:
    """For each source that was left: its `departures`, its `edges`, the `squared_error` summed
    over those, and the `log_likelihood` of its transitions.

    `observed` has `source`, `target` and `count` for every edge, also those never taken. An edge
    that only `transitions` has (an added self-loop) is dropped, and its source's others scaled up.
    """
    counts = observed["count"].to_numpy(float)
    if not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise InputError("Observed transitions need counts of 0 or more, and not all 0.")
    table = observed.groupby(EDGE, sort=False, as_index=False)["count"].sum()
    table = table.merge(transitions, on=EDGE, how="left")
    sources, labels = table["source"].factorize()
    counts, predicted = table["count"].to_numpy(float), table["probability"].fillna(0).to_numpy()
    departures, edges = np.bincount(sources, counts), np.bincount(sources)
    with np.errstate(divide="ignore", invalid="ignore"):
        totals = np.bincount(sources, predicted)[sources]
        predicted = np.where(totals > 0, predicted / totals, 1 / edges[sources])
        errors = (predicted - counts / departures[sources]) ** 2
        logs = np.where(counts > 0, counts * np.log(predicted), 0)
    by_source = {
        "departures": departures,
        "edges": edges,
        "squared_error": np.bincount(sources, errors),
        "log_likelihood": np.bincount(sources, logs),
    }
    return pd.DataFrame(by_source, labels)[departures > 0]


def summarise(by_source: pd.DataFrame, repeats: Floats | float = 1.0) -> dict[str, float]:
    """The three metrics, with each source counted `repeats` times."""
    departures, edges, errors = (
        by_source[name] for name in ["departures", "edges", "squared_error"]
    )
    traffic = departures * repeats
    return {
        "rmse": float(np.sqrt((traffic * errors).sum() / (traffic * edges).sum())),
        "unweighted_rmse": float(np.sqrt((repeats * errors).sum() / (repeats * edges).sum())),
        "log_likelihood": float((repeats * by_source["log_likelihood"]).sum() / traffic.sum()),
    }


def evaluate(transitions: pd.DataFrame, observed: pd.DataFrame) -> dict[str, float]:
    """`rmse` over edges weighted by their source's departures, `unweighted_rmse`, and the mean
    `log_likelihood` of a transition, in nats."""
    return summarise(compare(transitions, observed))
