import networkx as nx
import numpy as np
import pandas as pd
import pytest
from chains import matrix_of, planted, table
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from chainlab.datasets.synthetic.graphs import choices
from chainlab.inversion import evaluate, invert


def test_popularity_and_uniform():
    edges, visits = table(("a", "b"), ("a", "c"), ("b", "a")), {"a": 5, "b": 1, "c": 3}
    for method, expected in [("popularity", [0.25, 0.75, 1]), ("uniform", [0.5, 0.5, 1])]:
        fit = invert(edges, visits, method=method)
        assert_allclose(fit.transitions["probability"], expected)
        assert fit.residual == pytest.approx(0.8 if method == "popularity" else 1.5)


def test_pagerank_agrees_with_networkx():
    edges, visits, _, _ = planted(0)
    edges = edges[edges["source"] > 2]  # three dead ends
    graph = nx.from_pandas_edgelist(edges, edge_attr="weight", create_using=nx.DiGraph)
    theirs = pd.Series(nx.pagerank(graph, tol=1e-14, max_iter=500))
    assert_allclose(
        invert(edges, visits, method="pagerank").scores[theirs.index], theirs, rtol=1e-8
    )


def test_temperature_is_the_circulation_of_greatest_entropy():
    pairs = [(0, 1), (0, 2), (0, 3), (1, 2), (2, 0), (2, 3), (1, 0)]
    ends = np.array([*pairs, *[(4, n) for n in range(4)], *[(n, 4) for n in range(4)]])
    balance = 1.0 * (ends[:, 0] == np.arange(4)[:, None]) - (ends[:, 1] == np.arange(4)[:, None])
    flows = minimize(
        lambda x: x @ np.log(x),
        np.full(len(ends), 1 / len(ends)),
        bounds=[(1e-9, 1)] * len(ends),
        constraints={"type": "eq", "fun": lambda x: [*(balance @ x), x.sum() - 1]},
        tol=1e-14,
    ).x[:7]
    fit = invert(table(*pairs), pd.Series([1, 2, 3, 4]), method="temperature")
    sources = ends[:7, 0]
    assert_allclose(
        fit.transitions["probability"], flows / np.bincount(sources, flows)[sources], atol=1e-5
    )
    other = invert(table(*pairs), pd.Series([9, 1, 1, 1]), method="temperature")
    assert_allclose(matrix_of(other), matrix_of(fit))


def test_metrics_on_a_case_worked_by_hand():
    edges = table(("a", "x"), ("a", "y"), ("b", "x"), ("b", "y"), ("b", "z"), ("c", "x"))
    predicted = edges.assign(probability=[0.5, 0.5, 0.5, 0.25, 0.25, 1]).iloc[::-1]
    measured = evaluate(predicted, edges.assign(count=[3, 1, 1, 1, 0, 0]))
    assert measured == pytest.approx(
        {
            "rmse": np.sqrt((4 * 2 / 16 + 2 * 2 / 16) / (4 * 2 + 2 * 3)),
            "unweighted_rmse": np.sqrt(4 / 16 / 5),
            "log_likelihood": (5 * np.log(0.5) + np.log(0.25)) / 6,
        }
    )


@pytest.mark.parametrize("weight", [1, 1e-6])
def test_one_lucky_click_does_not_come_first(weight):
    edges = table(
        ("hub", "good", 1),
        ("hub", "plain", 1),
        ("rare", "good", 1),
        ("rare", "plain", 1),
        ("rare", "lucky", weight),
    )
    fit = invert(edges, {"good": 801, "plain": 200, "lucky": 1}, {"hub": 1000, "rare": 2})
    assert fit.scores.idxmax() == "lucky"
    assert list(fit.ranking["node"][:3]) == ["good", "plain", "lucky"]
    assert list(fit.ranking["rank"][:3]) == [1, 2, 3] and fit.ranking["note"][2] == "few visits"


def test_weak_evidence_ranks_below_strong_evidence_for_a_slightly_lower_score():
    edges = table(("hub", "sure"), ("hub", "plain"), ("side", "plain"), ("side", "unsure"))
    fit = invert(edges, {"sure": 800, "plain": 202, "unsure": 10}, {"hub": 1000, "side": 12})
    assert fit.scores["unsure"] > fit.scores["sure"]
    assert fit.ranking["node"][0] == "sure"


def test_position_is_the_visits_at_equal_scores_and_shares_have_no_interval():
    edges = table(("a", "x"), ("a", "y"), ("b", "y"))
    ranking = invert(edges, {"x": 0.3, "y": 0.7}, {"a": 0.4, "b": 0.6}).ranking
    assert list(ranking["node"][:2]) == ["x", "y"]
    assert_allclose(ranking["position"][:2], [0.2, 0.8])
    assert ranking[["lower", "upper"]].isna().all(axis=None)


def test_intervals_cover_planted_scores_when_the_model_is_true():
    graph = choices(np.random.default_rng(0), style="wiki", scale=0.3, affinity=0, order_bias=0)
    ranking = invert(graph.edges, graph.nodes).ranking.dropna(subset="rank")
    ranking = ranking.merge(graph.nodes[["node", "planted"]])
    unit = np.exp(
        np.average(np.log(ranking["score"] / ranking["planted"]), weights=ranking["visits"])
    )
    covered = (unit * ranking["planted"]).between(ranking["lower"], ranking["upper"])
    assert 0.92 < covered.mean() < 0.985
