"""How well one method predicts a graph's observed transitions.

It does not go through `invert`, so an edit to a solver or to the intervals reruns no baseline.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from chainlab.inversion import changes, inputs, metrics
from chainlab.inversion.estimation import TIED, Estimate, estimate
from chainlab.inversion.settings import Settings

RESAMPLES = 20
WELL_PLACED = 10
MEASURES = ["rmse", "unweighted_rmse", "log_likelihood", "recovery", "recovery_of_all"]
MEASURES += ["hidden", "flow_error", "flow_ratio", "flow_correlation"]


def measure(
    edges: pd.DataFrame,
    nodes: pd.DataFrame,
    known: bool,
    rng: np.random.Generator,
    fit: Mapping[str, Any],
    held_out: Mapping[str, float],
) -> pd.DataFrame:
    """One method's metrics, with a row for each `sample`: "all" the observed transitions, those
    "held out", those on "hidden links", and each "resample" of the sources.
    Without observed transitions there are none.

    Methods that are given the same random stream see the same resamples and the same split.
    """
    rows: list[dict[str, Any]] = []
    if "count" in edges and edges["count"].any():
        fitted = _fit(edges, {"visits": nodes}, fit)
        by_source = metrics.compare(fitted.transitions(), edges)
        rows.append({"sample": "all", **metrics.summarise(by_source), **_recovery(fitted, nodes)})
        resampling, splitting, hiding = rng.spawn(3)
        for _ in range(RESAMPLES):
            repeats = resampling.standard_exponential(len(by_source))  # the Bayesian bootstrap
            rows.append({"sample": "resample", **metrics.summarise(by_source, repeats)})
        are_clicks, settings = _are_clicks(edges, nodes), {**fit, "prior": held_out["prior"]}
        if are_clicks and held_out["links"]:
            scored = _hide_links(edges, hiding, held_out["links"], settings)
            rows.append({"sample": "hidden links", **scored})
        if are_clicks and known:
            scored = _hold_out(edges, splitting, held_out["share"], settings)
            rows.append({"sample": "held out", **scored})
    table = pd.DataFrame(rows, columns=["sample", *MEASURES])
    return table.astype({"sample": str} | dict.fromkeys(MEASURES, float)).reset_index(names="draw")


def _fit(edges: pd.DataFrame, counts: Mapping[str, object], fit: Mapping[str, Any]) -> Estimate:
    settings = Settings(**fit)
    network, traffic, _ = inputs.read(edges, counts, settings)
    return estimate(network, traffic, settings)


def _are_clicks(edges: pd.DataFrame, nodes: pd.DataFrame) -> bool:
    """Whether the visits are the observed transitions added up, so that they can be split."""
    visits = nodes.set_index("node")["visits"]
    gaps = visits.sub(edges.groupby("target")["count"].sum(), fill_value=0)
    return bool((gaps == 0).all() and (edges["count"] % 1 == 0).all())


def _hold_out(
    edges: pd.DataFrame, rng: np.random.Generator, share: float, fit: Mapping[str, Any]
) -> dict[str, float]:
    test = rng.binomial(edges["count"].to_numpy(np.int64), share)
    train = edges["count"] - test
    if not (test.any() and train.any()):
        return {}
    fitted = _fit_to_counts(edges.assign(count=train), fit)
    return metrics.evaluate(fitted.transitions(), edges.assign(count=test))


def _fit_to_counts(edges: pd.DataFrame, fit: Mapping[str, Any]) -> Estimate:
    visits, departures = (
        edges.groupby(end, sort=False)["count"].sum() for end in ("target", "source")
    )
    return _fit(edges, {"visits": visits, "departures": departures}, fit)


def _hide_links(
    edges: pd.DataFrame, rng: np.random.Generator, share: float, fit: Mapping[str, Any]
) -> dict[str, float]:
    """Fit without a `share` of the used links and their clicks, add them back, and compare their
    predicted flows with the observed. Every method is told each source's departures.

    A link stays if its source or its target would be left with no clicks at all.
    """
    edges = edges.groupby(metrics.EDGE, sort=False, as_index=False).sum(numeric_only=True)
    hidden = (edges["count"] > 0) & (rng.random(len(edges)) < share)
    left = edges["count"].where(~hidden, 0)
    for end in metrics.EDGE:
        hidden &= left.groupby(edges[end]).transform("sum") > 0
    if not hidden.any():
        return {}
    after = changes.transitions(_fit_to_counts(edges[~hidden], fit), edges[hidden], None)
    sent = edges.groupby("source")["count"].transform("sum")
    links = edges.assign(sent=sent)[hidden].merge(after, on=metrics.EDGE)
    predicted, observed = links["sent"] * links["probability"], links["count"]
    return {
        "hidden": len(links),
        "flow_error": (predicted - observed).abs().sum() / observed.sum(),
        "flow_ratio": predicted.sum() / observed.sum(),
        "flow_correlation": rank_correlation(predicted, observed),
    }


def rank_correlation(first: pd.Series, second: pd.Series) -> float:
    """Spearman's, for amounts of 0 or more. Those equal to six digits tie, on any CPU."""
    with np.errstate(divide="ignore"):
        logs = pd.DataFrame({"first": first, "second": second}, dtype=float).apply(np.log)
    return float(logs.round(TIED).clip(lower=-1000).corr("spearman").to_numpy()[0, 1])


def _recovery(fit: Estimate, nodes: pd.DataFrame) -> dict[str, float]:
    """The rank correlation of fitted and planted scores, over the nodes that were often on offer.

    Choosing nodes by their visits instead would be unfair to Popularity. More clicks bring more
    nodes into that set, so amounts of data compare only by the correlation over all nodes.
    """
    if "planted" not in nodes:
        return {}
    scores = pd.Series(fit.scores, fit.network.labels)
    planted = nodes.set_index("node")["planted"].reindex(scores.index)
    offered = fit.position.round(TIED) >= WELL_PLACED
    return {
        "recovery": rank_correlation(scores[offered], planted[offered]),
        "recovery_of_all": rank_correlation(scores, planted),
    }
