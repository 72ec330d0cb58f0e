"""The look-alikes, the study's tables and claims, and the workflow that makes them."""

import functools

import numpy as np
import pandas as pd
import pytest
from driver import Project

from chainlab.datasets import Graph
from chainlab.datasets.synthetic.graphs import choices
from chainlab.inversion import invert
from chainlab.report import theme
from chainlab.studies.inversion import experiments, figures, measures, summaries

HELD_OUT = {"share": 0.2, "prior": 1, "links": 0}


def measure(graph, method):
    rng = np.random.default_rng(0)
    fit = {"method": method}
    runs = measures.measure(graph.edges, graph.nodes, graph.known, rng, fit, HELD_OUT)
    return runs.assign(dataset="d", method=method, seed=0)


@pytest.mark.parametrize(
    ("style", "nodes", "transitions"),
    [("wiki", 4600, 200e3), ("rest", 65e3, 100e3), ("entree", 27e3, 50e3), ("comedy", 75e3, 225e3)],
)
def test_look_alikes_have_the_slides_sizes_and_consistent_counts(style, nodes, transitions):
    graph = choices(np.random.default_rng(0), style=style)
    assert len(graph.nodes) == pytest.approx(nodes, rel=0.03)
    assert graph.edges["count"].sum() == pytest.approx(transitions, rel=0.03)
    for end, total in [("target", "visits"), ("source", "departures")]:
        summed = graph.edges.groupby(end)["count"].sum().reindex(graph.nodes["node"], fill_value=0)
        assert (summed.to_numpy() == graph.nodes[total]).all()
    smallest = choices(np.random.default_rng(0), style=style, scale=0.01)
    assert invert(smallest.edges, smallest.nodes).residual <= 1e-8


def test_inversion_does_not_win_by_construction():
    def gain(**options):
        graph = choices(np.random.default_rng(0), style="comedy", scale=0.05, **options)
        held_out = [measure(graph, m).iloc[-1] for m in ("inversion", "uniform")]
        assert held_out[0]["sample"] == "held out"
        return held_out[0]["log_likelihood"] - held_out[1]["log_likelihood"]

    assert gain(spread=0, affinity=0, order_bias=0) < 0 < gain(affinity=0, order_bias=0)


def test_nothing_is_held_out_of_a_graph_built_from_the_clicks():
    graph = choices(np.random.default_rng(0), style="entree", scale=0.05)
    assert "held out" not in set(measure(graph, "inversion")["sample"])


def test_rmse_is_relative_to_popularity_on_the_same_resample():
    graph = choices(np.random.default_rng(0), scale=0.05)
    runs = pd.concat([measure(graph, m) for m in ("popularity", "uniform")], ignore_index=True)
    table = summaries.rmse(runs, ["d", "mine"], ["popularity", "uniform"], {})
    whole = runs[runs["sample"] == "all"]["rmse"].to_numpy()
    assert list(table["RMSE"][:2]) == [1, whole[1] / whole[0]]
    assert table["sd"][0] == 0 < table["sd"][1]
    assert table["note"][2] == "no observed transitions to compare with" and len(table) == 3


def test_figures_survive_a_graph_with_nothing_to_rank(tmp_path):
    edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "a"], "count": 3})
    nodes = pd.DataFrame({"node": ["a", "b"], "visits": 3, "planted": 1.0})
    ranking, _ = experiments.describe(invert(edges, nodes), nodes)
    runs = measure(Graph(edges, nodes), "popularity")
    trace = experiments.converge(edges, nodes, {}, ["newton", "slides"], 0.01, 10)
    assert ranking["note"].eq("no rival").all()
    for draw, table in [
        (figures.draw_ranking, summaries.quality(ranking)),
        (figures.draw_planted, summaries.planted(ranking)),
        (figures.draw_rmse, summaries.rmse(runs, ["d"], ["popularity"], {})),
        (
            functools.partial(figures.draw_convergence, epsilon=0.01),
            summaries.convergence(trace.assign(dataset="d")),
        ),
    ]:
        figure = draw(table.assign(dataset="d", key="popularity"), theme.PRINT)
        theme.finish(figure)
        theme.save(figure, tmp_path / "figure.png")
        assert [axes.get_title() for axes in figure.axes] in (["d"], ["nothing to show"])


@pytest.mark.slow
def test_own_graph_without_observed_transitions_gives_scores_and_figures(tmp_path):
    (tmp_path / "links.csv").write_text(
        "source,target\n007,b\n007,$c$\nb,007\nb,$c$\n$c$,007\n$c$,b\n"
    )
    (tmp_path / "views.csv").write_text("node,visits\n007,90\nb,30\n$c$,40\nlost,5\n")
    project = Project(tmp_path)
    mine = {"format": "graph", "path": "links.csv", "visits": "views.csv"}
    study = {"datasets": ["mine"], "methods": ["inversion"], "seeds": [0]}
    study["per_dataset"] = {"mine": {"outside": 0.3}}
    project.configure({"studies": ["inversion"], "datasets": {"mine": mine}, "inversion": study})
    project.run("report")
    ranking = pd.read_csv(project.results / "tables/inversion/ranking.csv", dtype={"node": str})
    assert list(ranking[ranking["list"] == "best ranked"]["node"]) == ["007", "$c$", "b"]
    assert (project.results / "figures/inversion/quality.png").stat().st_size > 10_000
    assert pd.read_csv(project.results / "claims.csv").empty


@pytest.mark.real
def test_real_wiki_row_and_visits_only_row(shared, tmp_path):
    names, project = ["wikispeedia", "wikispeedia-views"], Project(tmp_path)
    project.configure(
        {
            "studies": ["inversion"],
            "datasets": {name: {"path": str(shared / "data/wikispeedia")} for name in names},
            "inversion": {"datasets": names, "seeds": [0]},
        }
    )
    project.run("report")
    tables = project.results / "tables/inversion"
    rmse = pd.read_csv(tables / "rmse.csv").set_index(["dataset", "method"])["RMSE"]
    assert rmse["wikispeedia", "Inversion"] == pytest.approx(0.55, abs=0.01)
    assert rmse["wikispeedia", "Uniform"] == pytest.approx(0.63, abs=0.01)
    assert rmse["wikispeedia", "PageRank"] == pytest.approx(0.927, abs=0.005)
    assert rmse["wikispeedia-views", "Inversion"] == pytest.approx(0.71, abs=0.01)
    assert rmse["wikispeedia-views", "Uniform"] == pytest.approx(0.78, abs=0.01)
    leaders = pd.read_csv(tables / "ranking.csv").groupby(["dataset", "list"]).first()
    assert leaders.loc[("wikispeedia", "most visited"), "node"] == "United States"
    assert leaders.loc[("wikispeedia", "best ranked"), "visits"] > 100
    verdicts = pd.read_csv(project.results / "claims.csv").set_index("claim")["verdict"]
    assert verdicts["Inversion has the lowest RMSE on Wiki"] == "reproduced"


@pytest.mark.real
def test_real_entree_row(shared):
    from chainlab.datasets.upstream.choices import read_entree

    graph = read_entree(shared / "data/entree")
    rmse = {m: measure(graph, m)["rmse"][0] for m in ("popularity", "uniform", "inversion")}
    assert rmse["uniform"] / rmse["popularity"] == pytest.approx(0.830, abs=0.002)
    assert rmse["inversion"] / rmse["popularity"] == pytest.approx(0.720, abs=0.002)


@pytest.mark.real
@pytest.mark.parametrize("cure", [{"self_loops": True}, {"outside": 0.1}, {"prior": 1}])
def test_real_page_views_need_a_cure_and_each_works(shared, cure):
    from chainlab.datasets.upstream.wikispeedia import read_graph
    from chainlab.inversion import InfeasibleError

    graph = read_graph(shared / "data/wikispeedia", edges="links", visits="views")
    with pytest.raises(InfeasibleError) as caught:
        invert(graph.edges, graph.nodes)
    assert caught.value.shortfall / graph.nodes["visits"].sum() == pytest.approx(0.0023, abs=1e-4)
    fit = invert(graph.edges, graph.nodes, **cure)
    assert fit.residual <= 1e-8 and len(fit.diagnosis.unreachable) > 100
