"""The measurements and summaries, on graphs whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from chainlab.datasets.synthetic.graphs import choices
from chainlab.inversion import invert
from chainlab.studies.inversion import experiments, measures, summaries, theory


def test_the_quality_table_invents_no_trade_off():
    score, position = np.random.default_rng(0).lognormal(0, 1, (2, 20_000))
    ranking = pd.DataFrame({"score": score, "position": position, "visits": score * position})
    ranking = ranking.assign(
        node=ranking.index, rank=ranking["score"].rank(ascending=False), group=1
    )
    table = summaries.quality(ranking)
    drawn = table[table["list"] == "sample"]
    assert len(drawn) == 600 and abs(spearmanr(drawn["score"], drawn["position"])[0]) < 0.1
    assert table["rank correlation"].iloc[0] == pytest.approx(
        spearmanr(score, position)[0], abs=1e-5
    )


def test_the_planted_correlations_are_over_all_well_placed_nodes():
    graph = choices(np.random.default_rng(0), scale=0.5)
    ranking, _ = experiments.describe(invert(graph), graph.nodes)
    table, placed = summaries.planted(ranking), ranking.query("position >= 10 and group == 1")
    assert len(table) == 600 < table["nodes"].iloc[0] == len(placed)
    for column in ("score", "visits"):
        expected = spearmanr(placed[column], placed["planted"])[0]
        assert table[f"{column} correlation"].iloc[0] == pytest.approx(expected, abs=1e-4)


def test_hidden_links_get_their_planted_flows():
    rng = np.random.default_rng(0)
    sources, targets = np.nonzero(rng.random((60, 60)) < 0.3)
    pulls = rng.lognormal(0, 1, 60)[targets]
    counts = np.rint(1e6 * pulls / np.bincount(sources, pulls)[sources])
    edges = pd.DataFrame({"source": sources, "target": targets, "count": counts})
    ends = {"visits": targets, "departures": sources}
    nodes = pd.DataFrame({"node": range(60)} | {n: np.bincount(e, counts) for n, e in ends.items()})
    held_out, methods = {"share": 0.2, "prior": 1, "links": 0.1}, ["inversion", "uniform"]
    runs = pd.concat(
        measures.measure(
            edges, nodes, False, np.random.default_rng(0), {"method": method}, held_out
        ).assign(dataset="d", method=method)
        for method in methods
    )
    ours, uniform = (row for _, row in summaries.hidden_links(runs, ["d"], methods).iterrows())
    assert ours["links"] == uniform["links"] == pytest.approx(0.1 * len(edges), rel=0.2)
    assert ours["error"] < 1e-3 and uniform["error"] > 0.5


def test_the_slides_algorithm_ends_on_its_one_sided_rule():
    graph = choices(np.random.default_rng(0), scale=0.05)
    lack = experiments.converge(graph.edges, graph.nodes, {}, ["slides"], 0.01, 2000)["lack"]
    assert lack.iloc[-1] <= 0.01 < lack.iloc[:-1].min()


def test_feasibility_holds_and_uniqueness_needs_one_group_and_a_product():
    held = theory.theorems(np.random.default_rng(0), cases=6).set_index("check")["held"]
    assert held.to_dict() == {
        "self_loops": 6,
        "consistent": 6,
        "unique": 6,
        "unique_groups": 0,
        "unique_other_f": 0,
    }
