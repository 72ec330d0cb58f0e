"""`invert`: labelled tables in, a labelled chain out."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.estimation import by_baseline, by_inversion
from chainlab.inversion.fit import Diagnosis, Fit
from chainlab.inversion.graph.network import Network, read_counts, read_network
from chainlab.inversion.graph.traffic import Traffic, read_traffic
from chainlab.inversion.ranking import Estimate, rank
from chainlab.inversion.settings import Settings


def invert(
    edges: pd.DataFrame,
    visits: pd.Series,
    departures: pd.Series | None = None,
    tol: float = 1e-8,
    *,
    method: str = "inversion",
    solver: str = "auto",
    power: float = 1.0,
    f: Callable[[Any, Any], Any] | None = None,
    prior: float = 0.0,
    epsilon: float | None = None,
    self_loops: bool = False,
    outside: float | None = None,
    entrances: pd.Series | None = None,
    exits: pd.Series | None = None,
    max_iterations: int | None = None,
) -> Fit:
    """Find node scores s such that following edge i -> j in proportion to f(s_j, w_ij) gives the
    visits (the slides' pi).

    Args:
        edges: `source`, `target` and optionally `weight` (w, default 1). Repeated edges' weights
            add up.
        visits: Arrivals by node, as counts or shares. A node that is not listed has none.
        departures: Steps that leave each node. The default, `visits`, is a steady state.
        tol: The largest relative error allowed in any node's visits.
        method: "inversion", or a baseline: "popularity", "uniform", "pagerank", "temperature".
        solver: "newton", "scaling" or "slides". "auto" is Newton, unless `epsilon` is given.
        power: p in the built-in f = w * s**p.
        f: Your own f(s, w): positive, continuous, increasing and unbounded in s.
        prior: The strength of a Gamma prior on scores, in visits a node. It needs counts.
        epsilon: The slides' algorithm stops when no node lacks this share of its visits (0.01).
        self_loops: Let visitors stay where they are.
        outside: The share of visits that do not come over a link, and that go no further.
        entrances: Visits that did not come over a link. `visits` then includes them.
        exits: Visits that went no further. `departures` then defaults to `visits - exits`.
        max_iterations: When to give up; the default depends on the solver.

    Raises:
        InfeasibleError: No chain on the graph gives the visits.
        ConvergenceError: The solver gave up. Like the former, it is an `InputError`.
    """
    settings = Settings(
        method, solver, tol, power, f, prior, epsilon, self_loops, outside, max_iterations
    )
    optional = {"departures": departures, "entrances": entrances, "exits": exits}
    counts = {"visits": read_counts("visits", visits)}
    counts |= {name: read_counts(name, by) for name, by in optional.items() if by is not None}
    network = read_network(edges, {name: series.index for name, series in counts.items()})
    network, traffic = read_traffic(network, counts, settings)
    inverted = method == "inversion"
    estimate, trace = (by_inversion if inverted else by_baseline)(network, traffic, settings)
    exact = inverted and not prior and settings.chosen_solver != "slides"
    return Fit(
        scores=pd.Series(estimate.scores, network.labels, name="score"),
        transitions=network.edges.assign(probability=estimate.probabilities[network.slots]),
        clicks=pd.Series(estimate.clicks, network.labels, name="clicks"),
        residual=trace[-1].residual,
        iterations=len(trace) - 1,
        solver=settings.chosen_solver if inverted else method,
        trace=trace,
        diagnosis=_diagnose(network, traffic, estimate, exact),
        _rank=functools.partial(rank, network, traffic, estimate, power),
    )


def invert_tables(edges: pd.DataFrame, nodes: pd.DataFrame, **settings: Any) -> Fit:
    """`invert`, with the counts in one table: `node`, `visits`, and any of `departures`,
    `entrances`, `exits`. A `label` column is carried into the ranking."""
    if not {"node", "visits"} <= set(nodes.columns):
        raise InputError('The table of nodes needs the columns "node" and "visits".')
    table = nodes.set_index("node")
    columns = ["visits", "departures", "entrances", "exits"]
    fit = invert(edges, **{name: table[name] for name in columns if name in table}, **settings)
    if "label" not in table:
        return fit
    return dataclasses.replace(fit, _rank=functools.partial(_labelled, fit, table["label"]))


def _labelled(fit: Fit, labels: pd.Series) -> pd.DataFrame:
    table = fit.ranking.copy()
    table.insert(1, "label", table["node"].map(labels).fillna(table["node"].astype(str)))
    return table


def _diagnose(network: Network, traffic: Traffic, estimate: Estimate, exact: bool) -> Diagnosis:
    labels, links, visited = network.labels, network.links, traffic.visits > 0
    # A node that only ever sends, such as a result list, is not expected to have visits.
    expected = traffic.reached | (traffic.departures == 0)
    forced = estimate.forced[network.slots] if estimate.forced.any() else slice(0)
    misplaced = 0.0
    if not exact:
        received = links.sum_in(links.spread(estimate.clicks) * estimate.probabilities)
        misplaced = np.maximum(received - traffic.arrivals, 0).sum() / (received.sum() or 1)
    return Diagnosis(
        unknown=labels[visited & ~traffic.in_graph],
        unreachable=labels[visited & traffic.in_graph & ~traffic.reached],
        unvisited=labels[~visited & traffic.in_graph & expected],
        dead_ends=labels[traffic.dead_ends],
        forced_zero=network.edges[forced].reset_index(drop=True),
        groups=int(estimate.groups.max()),
        misplaced=float(misplaced),
    )
