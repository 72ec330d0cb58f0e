"""The 95% intervals cover 95%, by seeded simulation from a model that is exactly true."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from chains import grid, scaled, table
from numpy.testing import assert_allclose

from chainlab.data.graph import Graph
from chainlab.inversion import intervals, invert


def ring(size):
    nodes = np.arange(size)
    targets = np.r_[np.roll(nodes, 1), np.roll(nodes, -1)]
    return pd.DataFrame({"source": np.tile(nodes, 2), "target": targets, "weight": 1.0})


def clusters(count, size, tie):
    """Random graphs, each joined to the next by three links of weight `tie`."""
    rng = np.random.default_rng(0)
    sources = np.repeat(np.arange(count * size), 8)
    targets = sources // size * size + rng.integers(size, size=len(sources))
    inside = pd.DataFrame({"source": sources, "target": targets, "weight": 1.0})
    bridges = np.flatnonzero(np.arange(count * size) % size < 3)
    across = pd.DataFrame({"source": bridges, "target": (bridges + size) % (count * size)})
    return pd.concat([inside, across.assign(weight=tie)]).drop_duplicates(["source", "target"])


def covered(edges, scores, departures, runs, known=True):
    """For each run and node, whether the interval holds the true score; NaN if it has none."""
    rng, size = np.random.default_rng(1), len(scores)
    slots = edges.groupby("source").cumcount()
    chances = np.zeros((size, slots.max() + 1))
    chances[edges["source"], slots] = edges.get("weight", 1) * scores[edges["target"]]
    chances /= chances.sum(axis=1, keepdims=True).clip(min=1e-300)
    departures = pd.Series(np.broadcast_to(departures, size) * chances.any(axis=1))
    found = np.full((runs, size), np.nan)
    for run in range(runs):
        counts = rng.multinomial(departures, chances)[edges["source"], slots]
        visits = pd.Series(np.bincount(edges["target"], counts, size))
        graph = edges if known else Graph(edges.assign(count=counts)[counts > 0], None, known=False)
        rows = invert(graph, visits, departures).ranking.dropna(subset="lower")
        for _, group in rows.groupby("group"):
            truth = scaled(scores[group["node"]], group["visits"])
            found[run, group["node"]] = (group["lower"] <= truth) & (truth <= group["upper"])
    return found


def lognormal(size, spread):
    return np.random.default_rng(2).lognormal(0, spread, size)


CASES = {
    "ring": (ring(400), lognormal(400, 0.3), 2000, 150),
    "grid": (grid(20, 20), lognormal(400, 0.5), 300, 40),
    "two clusters": (clusters(2, 150, 0.03), lognormal(300, 0.5), 3000, 250),
    "many clusters": (clusters(12, 30, 0.1), lognormal(360, 0.5), 1000, 200),
    "few nodes": (clusters(3, 10, 0.1), lognormal(30, 0.5), 1000, 150),
    "rare nodes": (clusters(1, 600, 1), lognormal(600, 2), 40, 15),
}


@pytest.mark.parametrize("name", CASES)
def test_coverage(name):
    assert 0.93 <= np.nanmean(covered(*CASES[name])) <= 0.97


@pytest.mark.parametrize(("departures", "least"), [(10, 0.9), (300, 0.93)])
def test_coverage_when_only_the_followed_links_are_known(departures, least):
    found = covered(clusters(1, 600, 1), lognormal(600, 1.5), departures, 6, known=False)
    assert least <= np.nanmean(found) <= 0.97


def test_a_rare_target_does_not_spoil_the_intervals_of_the_busy_ones():
    edges, scores = table((3, 0), (3, 1), (3, 2)), np.array([0.6, 0.3999, 0.0001, 1])
    assert_allclose(covered(edges, scores, 100_000, 300)[:, :3].mean(axis=0), 0.95, atol=0.025)
    rows = invert(edges, {0: 60_000, 1: 39_990, 2: 10}, {3: 100_000}).ranking
    assert rows["upper"][0] / rows["lower"][0] < 1.012


@pytest.mark.real
def test_coverage_for_the_busiest_airports(shared):
    routes = pd.read_csv(shared / "data/flights/routes.csv")
    codes, _ = pd.factorize(routes[["origin", "destination"]].to_numpy().ravel())
    edges = pd.DataFrame(codes.reshape(-1, 2), columns=["source", "target"])
    visits, departures = (
        pd.Series(np.bincount(edges[end], routes["count"], codes.max() + 1))
        for end in ("target", "source")
    )
    scores = invert(edges, visits, departures).scores.fillna(0).to_numpy()
    found = covered(edges, scores, departures.astype(int), 150)
    assert 0.93 <= found[:, visits.nlargest(20).index].mean() <= 0.97
    assert 0.93 <= np.nanmean(found) <= 0.97


@pytest.mark.parametrize(
    "edges",
    [ring(401), grid(18, 18), clusters(2, 200, 0.0001), clusters(1, 400, 1)],
    ids=["ring", "grid", "clusters tied by a few clicks", "random"],
)
def test_simulated_widths_are_close_to_the_exact_ones(edges, monkeypatch):
    flows = 1000 * edges.get("weight", 1) * lognormal(len(edges), 0.5)
    counts = [pd.Series(np.bincount(edges[end], flows)) for end in ("target", "source")]

    def widths():
        rows = invert(edges, *counts).ranking.set_index("node").dropna(subset="lower")
        return np.log(rows["upper"] / rows["lower"])

    simulated = widths()
    monkeypatch.setattr(intervals, "MOST_EXACT", 1000)
    ratios = simulated / widths()
    assert ratios.mean() == pytest.approx(1, abs=0.04) and ratios.between(0.7, 1.5).all()


def test_many_lists_of_few_items_need_little_memory():
    rng, lists = np.random.default_rng(0), 50_000
    edges = pd.DataFrame({"source": 200 + np.arange(lists).repeat(3)})
    edges["target"] = rng.integers(200, size=len(edges))
    departures = pd.Series(3, 200 + np.arange(lists))
    fit = invert(edges, edges["target"].value_counts(), departures)
    invert(ring(5), pd.Series([10, 11, 12, 11, 10])).ranking.head()  # imports and compiles
    tracemalloc.start()
    ranked, peak = fit.ranking["lower"].count(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ranked == 200 and peak < 50e6  # a column for each item would take 160 MB


def test_intervals_are_worked_out_only_when_asked_for(monkeypatch):
    monkeypatch.setattr(intervals, "margins", None)
    fit = invert(ring(5), pd.Series([10, 11, 12, 11, 10]))
    assert fit.position.sum() == pytest.approx(54) and fit.diagnosis.notes() == []
    with pytest.raises(TypeError):
        _ = fit.ranking


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"outside": 0.2}, "a guess"),
        ({"exits": pd.Series(100, range(5))}, "a guess"),
        ({"entrances": pd.Series(100, range(5))}, "a guess"),
        ({"epsilon": 0.01}, "stopped short"),
        ({"tol": 0.1}, "stopped short"),
    ],
)
def test_no_interval_where_it_would_not_cover(settings, reason):
    fit = invert(ring(5), pd.Series([1000, 1100, 1200, 1100, 1000]), **settings)
    assert fit.ranking[["lower", "upper"]].isna().all(axis=None)
    assert fit.ranking["rank"].notna().all() and reason in fit.diagnosis.notes()[-1]
