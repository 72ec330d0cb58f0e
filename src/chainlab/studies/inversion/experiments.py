"""The study's measurements on one graph, given as its tables of edges and nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from chainlab.data.graph import Graph
from chainlab.errors import InputError
from chainlab.inversion import metrics
from chainlab.inversion.api import invert, invert_tables
from chainlab.inversion.errors import ConvergenceError, InfeasibleError
from chainlab.inversion.fit import Fit
from chainlab.inversion.graph.problem import Progress
from chainlab.inversion.ranking import TIED

RESAMPLES = 20
WELL_PLACED = 10
TRACE_POINTS = 120
MEASURES = ["rmse", "unweighted_rmse", "log_likelihood", "recovery"]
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
        fitted = invert_tables(edges, nodes, **fit)
        by_source = metrics.compare(fitted.transitions, edges)
        recovery = _recovery(fitted, nodes)
        rows.append({"sample": "all", **metrics.summarise(by_source), "recovery": recovery})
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
    return metrics.evaluate(fitted.transitions, edges.assign(count=test))


def _fit_to_counts(edges: pd.DataFrame, fit: Mapping[str, Any]) -> Fit:
    visits, departures = (
        edges.groupby(end, sort=False)["count"].sum() for end in ("target", "source")
    )
    return invert(edges, visits, departures, **fit)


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
    after = _fit_to_counts(edges[~hidden], fit).transitions_if(add=edges[hidden])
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


def _recovery(fit: Fit, nodes: pd.DataFrame) -> float:
    """The rank correlation of fitted and planted scores, over nodes that were often on offer.

    Choosing nodes by their visits instead would be unfair to Popularity.
    """
    if "planted" not in nodes:
        return np.nan
    scores = fit.scores[fit.position.round(TIED) >= WELL_PLACED]
    return rank_correlation(scores, nodes.set_index("node")["planted"].reindex(scores.index))


def fit_for_user(graph: Graph, dataset: str, settings: Mapping[str, Any]) -> Fit:
    """`invert`, whose advice then says where in the config to follow it."""
    try:
        return invert(graph, **settings)
    except InfeasibleError as error:
        place = f"inversion.per_dataset.{dataset}"
        raise InputError(f"{error}\nIn the config, these settings go under {place}.") from None


def what_if(fit: Fit, changes: Mapping[str, Mapping[str, list[object]]]) -> pd.DataFrame:
    """`fit.what_if` for the columns of a file of changes, in which every node is text."""
    nodes = dict(zip(fit.scores.index.astype(str), fit.scores.index, strict=True))
    tables = {name: pd.DataFrame(columns) for name, columns in changes.items()}
    for table in tables.values():
        table[metrics.EDGE] = table[metrics.EDGE].map(lambda text: nodes.get(text, text))
    return fit.what_if(**tables)


def assumed(fit: Fit) -> pd.DataFrame:
    """A row for each thing that the fit `assumed`, with the input that is its `remedy`."""
    return pd.DataFrame(fit.assumptions, columns=["assumed", "remedy"], dtype=str)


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
            steps: Sequence[tuple[int, float, float, float]] = fitted.trace
            if "count" in edges and edges["count"].any():
                rmse = metrics.evaluate(fitted.transitions, edges)["rmse"]
        except ConvergenceError as error:
            steps, converged = error.trace, False
        kept = np.unique(np.geomspace(1, len(steps), TRACE_POINTS).round().astype(int) - 1)
        trace = pd.DataFrame(steps, columns=Progress._fields).reset_index(names="iteration")
        traces.append(trace.iloc[kept].assign(solver=solver, converged=converged, rmse=rmse))
    return pd.concat(traces, ignore_index=True)
