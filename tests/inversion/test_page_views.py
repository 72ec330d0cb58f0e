"""Page views, which include visits that no link carried."""

import numpy as np
import pandas as pd
import pytest
from chains import matrix_of, planted, received, table
from numpy.testing import assert_allclose

from chainlab.errors import InputError
from chainlab.inversion import InfeasibleError, invert

SITE = table(
    *[("home", "shop"), ("home", "blog"), ("shop", "home"), ("shop", "blog"), ("blog", "home")],
    *[("blog", "shop"), ("shop", "pdf"), ("advert", "shop"), ("advert", "home")],
)
VIEWS = pd.Series({"home": 100, "shop": 70, "blog": 50, "pdf": 9, "advert": 30, "gone": 7})


@pytest.fixture
def traffic():
    """Trails that enter anywhere and end with a chance of their page's own."""
    edges, _, _, matrix = planted(0)
    rng = np.random.default_rng(0)
    entrances, leaving = rng.uniform(0, 100, 30), rng.uniform(0.1, 0.5, 30)
    views = np.linalg.solve(np.eye(30) - (matrix * (1 - leaving)[:, None]).T, entrances)
    nodes = {"node": range(30), "visits": views, "entrances": entrances, "exits": views * leaving}
    return edges, pd.DataFrame(nodes), matrix


def test_known_entrances_and_exits_recover_the_chain(traffic):
    edges, nodes, matrix = traffic
    assert_allclose(matrix_of(invert(edges, nodes)), matrix, atol=1e-6)
    nodes["departures"] = nodes["visits"] - nodes.pop("exits")
    assert_allclose(matrix_of(invert(edges, nodes)), matrix, atol=1e-6)


def test_entrances_alone_are_met_exactly(traffic):
    edges, nodes, _ = traffic
    fit = invert(edges, nodes.drop(columns="exits"))
    assert_allclose(received(fit, fit.clicks), nodes["visits"] - nodes["entrances"], rtol=1e-7)
    assert (fit.clicks < nodes["visits"]).all()


def test_exits_alone_leave_entrances_that_follow_the_scores(traffic):
    edges, nodes, _ = traffic
    fit = invert(edges, nodes.drop(columns="entrances"))
    entrances = nodes["visits"] - received(fit, nodes["visits"] - nodes["exits"])
    assert_allclose(entrances, nodes["exits"].sum() * fit.scores / fit.scores.sum(), rtol=1e-5)


def test_outside_is_the_same_as_a_node_linked_to_and_from_all(traffic):
    edges, nodes, _ = traffic
    edges, views = edges[["source", "target"]], nodes["visits"]
    by_hand = pd.concat(
        [edges, table(*[(30, n) for n in range(30)], *[(n, 30) for n in range(30)])]
    )
    whole = matrix_of(invert(by_hand, pd.concat([views, pd.Series({30: 0.3 * views.sum()})])))[
        :30, :30
    ]
    fit = invert(edges, views, outside=0.3)
    assert_allclose(matrix_of(fit), whole / whole.sum(axis=1, keepdims=True), atol=1e-6)
    assert_allclose(fit.clicks, views * whole.sum(axis=1), rtol=1e-6)


@pytest.mark.parametrize(
    "cure",
    [
        {"self_loops": True},
        {"outside": 0.2},
        {"outside": 0.2, "self_loops": True, "prior": 1},
        {"outside": 0.2, "f": lambda s, w: s + s**2},
        {"outside": 0.2, "epsilon": 0.01},
        {"prior": 1},
        {"entrances": pd.Series({"home": 40, "advert": 25})},
        {"exits": pd.Series({"home": 30, "shop": 30})},
        {
            "entrances": pd.Series({"home": 40, "advert": 25}),
            "exits": pd.Series({"shop": 35, "home": 30}),
        },
    ],
)
def test_pages_that_links_cannot_reach_are_reported_and_left_unranked(cure):
    with pytest.raises(InfeasibleError):
        invert(SITE, VIEWS)
    fit = invert(SITE, VIEWS, **cure)
    found, ranking = fit.diagnosis, fit.ranking.set_index("node")
    assert [list(found.unknown), list(found.unreachable), list(found.dead_ends)] == [
        ["gone"],
        ["advert"],
        ["pdf"],
    ]
    assert ranking.loc[["gone", "advert"], ["rank", "score"]].isna().all(axis=None)
    assert list(ranking.loc[["gone", "advert"], "note"]) == ["not in the graph", "no in-link"]
    assert sorted(ranking.loc[["home", "shop", "blog"], "group"]) == [1, 1, 1]
    assert_allclose(fit.transitions.groupby("source")["probability"].sum(), 1)
    same = fit.what_if(add=table(("home", "shop")), remove=table(("home", "shop")))
    assert_allclose(same["after"], same["before"], rtol=1e-6)
    assert_allclose(same["before"], VIEWS, rtol=0.3 if {"epsilon", "prior"} & {*cure} else 1e-6)


def test_too_small_an_outside_says_to_raise_it():
    edges, views = table(("a", "b"), ("b", "a")), pd.Series({"a": 90, "b": 10})
    with pytest.raises(InfeasibleError, match=r"Raise outside above 0\.1") as caught:
        invert(edges, views, outside=0.1)
    assert "a" in caught.value.nodes
    assert invert(edges, views, outside=0.85).residual <= 1e-8


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"entrances": {"blog": 51}}, 'entrances exceed visits for "blog"'),
        ({"exits": {"elsewhere": 1}}, 'exits exceed visits for "elsewhere"'),
        ({"entrances": {"home": 5}, "exits": {"home": 9}}, "totals differ"),
        ({"entrances": {"home": 5}, "outside": 0.2}, "Give it or them"),
        ({"exits": {"home": 5}, "departures": VIEWS}, 'not visits less exits for "home"'),
        ({"entrances": VIEWS}, "no traffic"),
    ],
)
def test_counts_that_contradict_each_other(settings, cause):
    with pytest.raises(InputError, match=cause):
        invert(SITE, VIEWS, **settings)


@pytest.mark.parametrize(
    ("columns", "settings", "assumed", "remedy"),
    [
        ([], {"self_loops": True}, "steady state", "entrances and exits"),
        ([], {"outside": 0.3}, "30% of visits", "entrances and exits"),
        (["entrances"], {}, "Visitors leave", "exits"),
        (["exits"], {}, "Visitors enter", "entrances"),
        (["entrances", "exits"], {}, "independent choice", "each link"),
    ],
)
def test_a_fit_opens_with_what_was_assumed(traffic, columns, settings, assumed, remedy):
    edges, nodes, _ = traffic
    fit = invert(edges, nodes[["node", "visits", *columns]], **settings)
    assert assumed in fit.assumptions[0].assumed and remedy in fit.assumptions[0].remedy
    assert repr(fit).startswith("Fit(assumptions=")
