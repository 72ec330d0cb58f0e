"""How well predicted transitions match observed ones."""

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats
from chainlab.inversion.errors import name_some
from chainlab.inversion.graph.formats import ArrowFrame, as_frame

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


def evaluate(
    transitions: pd.DataFrame | ArrowFrame, observed: pd.DataFrame | ArrowFrame
) -> dict[str, float]:
    """How well a chain predicts the steps that were observed.

    Args:
        transitions: `source`, `target` and `probability`, as in `Fit.transitions`.
        observed: `source`, `target` and `count`. List the edges that were never taken too, with a
            count of 0: those that are not listed are left out of the comparison.

    Returns:
        `rmse` over edges weighted by their source's departures, `unweighted_rmse`, and the mean
        `log_likelihood` of a step, in nats.

    >>> edges = pd.DataFrame({"source": "a", "target": ["b", "c"]})
    >>> evaluate(edges.assign(probability=0.5), edges.assign(count=[3, 1]))["rmse"]
    0.25
    """
    chain = _table("transitions", transitions, "probability")
    steps = _table("observed", observed, "count")
    sources = steps.loc[steps["count"] != 0, "source"]
    if len(unknown := sources[~sources.isin(chain["source"])].unique()):
        raise InputError(
            f"observed has steps from {name_some(unknown)}, which no edge of transitions leaves. "
            "Use the same labels, of the same type, in both."
        )
    return summarise(compare(chain, steps))


def _table(name: str, given: object, column: str) -> pd.DataFrame:
    table = as_frame(given)
    if not isinstance(table, pd.DataFrame) or not {*EDGE, column} <= set(table.columns):
        raise InputError(f'{name} needs the columns "source", "target" and "{column}".')
    return table[[*EDGE, column]]
