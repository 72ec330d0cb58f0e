"""Inversion, beside choix and beside plain scaling, all to a residual of 1e-8."""

import contextlib
import dataclasses
import os
import resource
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.harness import CHAINLAB, Row, best, case, command
from chainlab import inversion
from chainlab.datasets.synthetic.graphs import choices
from chainlab.datasets.upstream import choices as upstream
from chainlab.datasets.upstream import wikispeedia

TOL = 1e-8
SCALING = "plain scaling (choix's iteration, on scipy)"
Input = tuple[pd.DataFrame, pd.Series, pd.Series]


def planted(sources: np.ndarray, targets: np.ndarray, size: int, spread: float = 1.0) -> Input:
    """The visits that log-normal scores and departures give."""
    scores, departures = np.random.default_rng(0).lognormal(0, spread, (2, size))
    pulls = scores[targets]
    flows = pulls * (departures / np.bincount(sources, pulls, size))[sources]
    edges = pd.DataFrame({"source": sources, "target": targets})
    return edges, pd.Series(np.bincount(targets, flows, size)), pd.Series(departures)


def grid(rows: int, columns: int) -> Input:
    nodes = np.arange(rows * columns).reshape(rows, columns)
    one = np.concatenate([nodes[:-1].ravel(), nodes[:, :-1].ravel()])
    other = np.concatenate([nodes[1:].ravel(), nodes[:, 1:].ravel()])
    return planted(np.concatenate([one, other]), np.concatenate([other, one]), nodes.size)


def skewed(size: int) -> Input:
    """Ten edges out of each node; the node of rank r gets a share of them that falls as r^-2/3."""
    rng = np.random.default_rng(1)
    targets = rng.permutation(size)[(size * rng.random(10 * size) ** 3).astype(int)]
    return planted(np.repeat(np.arange(size), 10), targets, size)


def labelled(edges: pd.DataFrame, nodes: pd.DataFrame) -> Input:
    counts = nodes.set_index("node")
    return edges[["source", "target"]], counts["visits"], counts["departures"]


def plain_scaling(edges: pd.DataFrame, visits: pd.Series, departures: pd.Series) -> int:
    """From the same tables to transition probabilities; returns the passes made."""
    sources, targets = (visits.index.get_indexer(edges[end]) for end in ("source", "target"))
    matrix = sparse.csr_array((np.ones(len(edges)), (sources, targets)), (len(visits),) * 2)
    transpose, arrivals, sent = matrix.T.tocsr(), visits.to_numpy(float), departures.to_numpy(float)
    scores, passes = np.ones(len(visits)), 0
    while True:
        totals = matrix @ scores
        offered, passes = transpose @ (sent / (totals + 1e-300)), passes + 1
        if (np.abs(scores * offered - arrivals) <= TOL * arrivals).all():
            edges.assign(probability=scores[targets] / totals[sources])
            return passes
        scores = arrivals / (offered + 1e-300)


def choicerank(edges: pd.DataFrame, visits: pd.Series, departures: pd.Series) -> np.ndarray:
    import choix
    import networkx as nx

    nx.to_scipy_sparse_matrix = nx.to_scipy_sparse_array  # choix 0.4.1 wants networkx 2
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(visits)))
    ends = (visits.index.get_indexer(edges[end]).tolist() for end in ("source", "target"))
    graph.add_edges_from(zip(*ends, strict=True))
    return choix.choicerank(graph, visits.to_numpy(float), departures.to_numpy(float))


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def against_scaling(work: str, tables: Input, factor: int | None, repeat: int = 5) -> Row:
    fit = inversion.invert(*tables)
    passes = fit.trace[-1].passes
    del fit
    seconds, peak = best(lambda: inversion.invert(*tables), repeat), peak_mb()
    start = time.perf_counter()
    plain_passes = plain_scaling(*tables)
    plain = time.perf_counter() - start
    return Row(
        work,
        seconds,
        SCALING,
        plain,
        target=f"{factor}x" if factor else "",
        met=plain >= factor * seconds if factor else None,
        note=f"{passes:,} passes against {plain_passes:,}",
        peak_mb=peak,
    )


@case
def wiki(data: Path | None) -> Iterator[Row]:
    if data is None:
        return
    graph = wikispeedia.read_graph(data / "wikispeedia")
    tables = labelled(graph.edges, graph.nodes)
    seconds, peer = best(lambda: inversion.invert(*tables), 7), best(lambda: choicerank(*tables), 4)
    name = "building the graph and `choix.choicerank`"
    yield Row("`invert`, real Wiki", seconds, name, peer, "3x", peer >= 3 * seconds)
    seconds = best(lambda: inversion.invert(*tables, epsilon=0.01))
    yield Row(
        "the slides' algorithm, real Wiki, epsilon = 0.01", seconds, target="5 s", met=seconds < 5
    )
    seconds = best(lambda: inversion.invert(*tables, f=lambda s, w: w * (s + s**2)))
    yield Row("`invert`, real Wiki, f = w (s + s²)", seconds)
    views = wikispeedia.read_graph(data / "wikispeedia", edges="links", visits="views")
    seconds = best(lambda: inversion.invert(views.edges, views.nodes, outside=0.2).ranking)
    yield Row("`invert` and ranking, real page views with `outside`", seconds)


@case
def entree(data: Path | None) -> Iterator[Row]:
    if data is not None:
        graph = upstream.read_entree(data / "entree")
        yield against_scaling("`invert`, real Entree", labelled(graph.edges, graph.nodes), 30)


@case
def grids(data: Path | None) -> Iterator[Row]:
    yield against_scaling("`invert`, 100 x 100 grid", grid(100, 100), 30)
    for work, tables in [("500 x 500 grid", grid(500, 500)), ("2 x 50,000 grid", grid(2, 50_000))]:
        start = time.perf_counter()
        passes = inversion.invert(*tables).trace[-1].passes
        yield Row(f"`invert`, {work}", time.perf_counter() - start, note=f"{passes} passes")


@case
def ten_million_edges(data: Path | None) -> Iterator[Row]:
    small = skewed(100_000)
    tenth = best(lambda: inversion.invert(*small), 4)
    row = against_scaling("`invert`, 1M nodes and 10M edges", skewed(1_000_000), 4, repeat=2)
    yield row
    yield Row(
        "the same, against a tenth of the graph",
        row.seconds,
        note=f"{row.seconds / tenth:.1f} times the {tenth:.2f} s for 1M edges",
        target="15 times, 2 GB",
        met=row.seconds <= 15 * tenth and (row.peak_mb or 0) < 2000,
        peak_mb=row.peak_mb,
    )


@case
def intervals(data: Path | None) -> Iterator[Row]:
    for name, (edges, *shares) in [
        ("1M edges", skewed(100_000)),
        ("500 x 500 grid", grid(500, 500)),
    ]:
        tables = edges, *(200 * column for column in shares)
        fit, seconds = inversion.invert(*tables), best(partial(inversion.invert, *tables), 2)
        taken = best(lambda fit=fit: dataclasses.replace(fit).ranking, 2)
        work = f"ranking with intervals, {name}"
        yield Row(work, taken, "the fit", seconds, "10 fits", taken <= 10 * seconds)


def steady_state(edges: pd.DataFrame) -> pd.Series:
    """The visits of a walk with log-normal scores, on a graph whose links all run both ways."""
    scores = np.random.default_rng(0).lognormal(0, 1, edges["source"].max() + 1)
    return pd.Series(200 * scores * np.bincount(edges["source"], scores[edges["target"]]))


@case
def what_if(data: Path | None) -> Iterator[Row]:
    for name, edges in [("random", skewed(50_000)[0]), ("grid", grid(500, 500)[0])]:
        edges = pd.concat([edges, edges.set_axis(["target", "source"], axis=1)]).drop_duplicates()
        visits = steady_state(edges)
        seconds = best(partial(inversion.invert, edges, visits), 2)
        removed = edges.sample(200, random_state=0).drop_duplicates("source")
        taken = best(partial(inversion.invert(edges, visits).what_if, remove=removed), 2)
        work = f"`what_if` on a steady state, 1M edges, {name}"
        yield Row(work, taken, "the fit", seconds, "1 fit", taken <= seconds)


@case
def infeasible(data: Path | None) -> Iterator[Row]:
    def refusal(edges: pd.DataFrame, visits: pd.Series, departures: pd.Series) -> float:
        start = time.perf_counter()
        with contextlib.suppress(inversion.InfeasibleError):
            inversion.invert(edges, visits * (departures.sum() / visits.sum()), departures)
            raise RuntimeError("the input was feasible")
        return time.perf_counter() - start

    edges, visits, departures = skewed(100_000)
    visits[edges["target"].value_counts().index[-1]] += 100
    refusal(edges, visits, departures)  # compiles
    seconds = refusal(edges, visits, departures)
    yield Row("naming an infeasible set, 1M edges", seconds, target="10 s", met=seconds < 10)
    edges, visits, departures = grid(500, 500)
    # The grid's two colours each balance, so only a flow across the whole grid finds the fault.
    visits[:100_000] *= 1.02
    colours = (visits.index // 500 + visits.index) % 2
    visits *= (departures.groupby(1 - colours).sum() / visits.groupby(colours).sum())[
        colours
    ].to_numpy()
    seconds = refusal(edges, visits, departures)
    yield Row("the same, spread over a 500 x 500 grid", seconds, target="10 s", met=seconds < 10)
    nodes = np.arange(333_334)
    loops = pd.DataFrame({"source": nodes, "target": nodes})
    edges, departures = pd.concat([grid(1, len(nodes))[0], loops]), pd.Series(100.0, nodes)
    seconds = refusal(edges, departures + 0.01 * np.sign(nodes.mean() - nodes), departures)
    yield Row("the same, spread along one long path", seconds, target="10 s", met=seconds < 10)


@case
def command_line(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"CHAINLAB_CACHE": str(Path(folder, "cache"))}
        for scale, cache in [(0.1, "cold"), (0.1, "warm"), (10, "warm")]:
            graph = choices(np.random.default_rng(0), style="wiki", scale=scale)
            graph.edges[["source", "target"]].to_csv(Path(folder, "edges.csv"), index=False)
            graph.nodes.drop(columns="planted").to_csv(Path(folder, "visits.csv"), index=False)
            words = [*CHAINLAB, "invert", "edges.csv", "visits.csv", "-o", "out"]
            seconds, peak = command(words, cwd=folder, env=environment)
            work = f"`chainlab invert`, {len(graph.edges):,} edges, {cache}"
            yield Row(work, seconds, interface="command line", peak_mb=peak)
        used = graph.edges[graph.edges["count"] > 0].drop_duplicates("source").head(100)
        used[["source", "target"]].assign(change="add").to_csv(Path(folder, "c.csv"), index=False)
        words = [*CHAINLAB, "invert", "edges.csv", "visits.csv", "--what-if", "c.csv"]
        seconds, peak = command(words, cwd=folder, env=environment)
        work = f"`chainlab invert --what-if`, {len(graph.edges):,} edges"
        yield Row(work, seconds, interface="command line", peak_mb=peak)
