"""The study's measurements on one graph, given as its tables of edges and nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from chainlab.inversion import metrics
from chainlab.inversion.api import invert, invert_tables
from chainlab.inversion.errors import ConvergenceError
from chainlab.inversion.fit import Fit
from chainlab.inversion.graph.problem import Progress

RESAMPLES = 20
WELL_PLACED = 10
TRACE_POINTS = 120
MEASURES = ["rmse", "unweighted_rmse", "log_likelihood", "recovery"]


def measure(
    edges: pd.DataFrame,
    nodes: pd.DataFrame,
    known: bool,
    rng: np.random.Generator,
    fit: Mapping[str, Any],
    held_out: Mapping[str, float],
) -> pd.DataFrame:
    """One method's metrics, with a row for each `sample`: "all" the observed transitions, those
    "held out", and each "resample" of the sources. Without observed transitions there are none.

    Methods that are given the same random stream see the same resamples and the same split.
    """
    rows: list[dict[str, Any]] = []
    if "count" in edges and edges["count"].any():
        fitted = invert_tables(edges, nodes, **fit)
        by_source = metrics.compare(fitted.transitions, edges)
        recovery = _recovery(fitted, nodes)
        rows.append({"sample": "all", **metrics.summarise(by_source), "recovery": recovery})
        resampling, splitting = rng.spawn(2)
        for _ in range(RESAMPLES):
            repeats = resampling.standard_exponential(len(by_source))  # the Bayesian bootstrap
            rows.append({"sample": "resample", **metrics.summarise(by_source, repeats)})
        if known and _are_clicks(edges, nodes):
            settings = {**fit, "prior": held_out["prior"]}
            scored = _hold_out(edges, splitting, held_out["share"], settings)
            rows.append({"sample": "held out", **scored})
    table = pd.DataFrame(rows, columns=["sample", *MEASURES])
    return table.astype({"sample": str} | dict.fromkeys(MEASURES, float)).reset_index(names="draw")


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
    visits, departures = (
        train.groupby(edges[end], sort=False).sum() for end in ("target", "source")
    )
    fitted = invert(edges, visits, departures, **fit)
    return metrics.evaluate(fitted.transitions, edges.assign(count=test))


def _recovery(fit: Fit, nodes: pd.DataFrame) -> float:
    """The rank correlation of fitted and planted scores, over nodes that were often on offer.

    Choosing nodes by their visits instead would be unfair to Popularity.
    """
    if "planted" not in nodes:
        return np.nan
    placed = fit.ranking[fit.ranking["position"] >= WELL_PLACED]
    pairs = placed[["node", "score"]].merge(nodes[["node", "planted"]])
    return float(pairs[["score", "planted"]].corr("spearman").iloc[0, 1])


def describe(fit: Fit, nodes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The ranking, with any planted scores, and one row on the graph and its diagnosis."""
    ranking, found = fit.ranking, fit.diagnosis
    if "planted" in nodes:
        ranking = ranking.merge(nodes[["node", "planted"]], on="node", how="left")
    facts = {
        "nodes": len(ranking),
        "edges": len(fit.transitions),
        "visits": ranking["visits"].sum(),
        "ranked": ranking["rank"].count(),
        "groups": found.groups,
        "not in the graph": len(found.unknown),
        "no in-link": len(found.unreachable),
        "unvisited": len(found.unvisited),
        "dead ends": len(found.dead_ends),
        "edges forced to zero": len(found.forced_zero),
        "residual": fit.residual,
    }
    return ranking, pd.DataFrame([facts])


def converge(
    edges: pd.DataFrame,
    nodes: pd.DataFrame,
    fit: Mapping[str, Any],
    solvers: Sequence[str],
    epsilon: float,
    max_iterations: int,
) -> pd.DataFrame:
    """Each solver's errors by iteration, thinned to a plottable number, and where it ended."""
    traces = []
    for solver in solvers:
        settings = {**fit, "solver": solver, "max_iterations": max_iterations}
        settings["epsilon"] = epsilon if solver == "slides" else None
        rmse, converged = np.nan, True
        try:
            fitted = invert_tables(edges, nodes, **settings)
            steps: Sequence[tuple[int, float, float]] = fitted.trace
            if "count" in edges and edges["count"].any():
                rmse = metrics.evaluate(fitted.transitions, edges)["rmse"]
        except ConvergenceError as error:
            steps, converged = error.trace, False
        kept = np.unique(np.geomspace(1, len(steps), TRACE_POINTS).round().astype(int) - 1)
        trace = pd.DataFrame(steps, columns=Progress._fields).reset_index(names="iteration")
        traces.append(trace.iloc[kept].assign(solver=solver, converged=converged, rmse=rmse))
    return pd.concat(traces, ignore_index=True)
