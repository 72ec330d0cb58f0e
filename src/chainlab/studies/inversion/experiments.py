"""The inversion of one graph: its ranking, its what-if, and how each solver converges."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from chainlab.data.graph import Graph
from chainlab.errors import InputError
from chainlab.inversion import metrics
from chainlab.inversion.api import invert
from chainlab.inversion.errors import ConvergenceError, InfeasibleError
from chainlab.inversion.fit import Fit
from chainlab.inversion.graph.problem import Progress

TRACE_POINTS = 120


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
            fitted = invert(edges, nodes, **settings)
            steps: Sequence[tuple[int, float, float, float]] = fitted.trace
            if "count" in edges and edges["count"].any():
                rmse = metrics.evaluate(fitted.transitions, edges)["rmse"]
        except ConvergenceError as error:
            steps, converged = error.trace, False
        kept = np.unique(np.geomspace(1, len(steps), TRACE_POINTS).round().astype(int) - 1)
        trace = pd.DataFrame(steps, columns=Progress._fields).reset_index(names="iteration")
        traces.append(trace.iloc[kept].assign(solver=solver, converged=converged, rmse=rmse))
    return pd.concat(traces, ignore_index=True)
