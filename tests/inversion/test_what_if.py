"""Changes of links on planted chains, against dense linear algebra on the planted scores."""

import numpy as np
import pandas as pd
import pytest
from chains import edges_of, grid, planted, stationary, table
from numpy.testing import assert_allclose

from chainlab.errors import InputError
from chainlab.inversion import invert

SIZE = 30


def chain(weights, scores, f=np.multiply):
    pulls = f(scores[None, :], weights) * (weights > 0)
    return pulls / pulls.sum(axis=1, keepdims=True)


def changed(seed):
    """Planted scores, the weights before and after a change, and that change."""
    edges, _, scores, _ = planted(seed)
    before, rng = np.zeros((SIZE, SIZE)), np.random.default_rng(seed)
    before[edges["source"], edges["target"]] = edges["weight"]
    remove = edges[edges["target"] != (edges["source"] + 1) % SIZE].sample(8, random_state=seed)
    extra = (rng.random(before.shape) < 0.02) * rng.uniform(0.5, 2, before.shape)
    after = before.copy()
    after[remove["source"], remove["target"]] = 0
    return scores, before, after + extra, {"add": edges_of(extra), "remove": remove}


def views(matrix, entrances, onward):
    return np.linalg.solve(np.eye(len(matrix)) - (matrix * onward[:, None]).T, entrances)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("power", [1, 2])
def test_a_steady_state_becomes_that_of_the_changed_chain(seed, power):
    scores, before, after, change = changed(seed)
    visits = pd.Series(1000 * stationary(chain(before, scores)))
    fit = invert(edges_of(before), visits, power=power)
    result = fit.what_if(**change)
    assert list(result.columns) == ["node", "before", "after"] and result["before"].equals(visits)
    assert_allclose(result["after"], 1000 * stationary(chain(after, scores)), rtol=1e-6)
    rows = fit.transitions_if(**change)
    expected = chain(after, scores)[rows["source"], rows["target"]]
    assert_allclose(rows["probability"], expected, rtol=1e-6)
    assert fit.what_if()["after"].equals(visits)


@pytest.mark.parametrize("settings", [{"f": lambda s, w: s + w}, {"method": "popularity"}])
def test_own_f_and_baselines_follow_their_own_scores(settings):
    scores, before, after, change = changed(0)
    fit = invert(edges_of(before), pd.Series(stationary(chain(before, scores))), **settings)
    result, f = fit.what_if(**change), settings.get("f", np.multiply)
    for column, weights in [("before", before), ("after", after)]:
        expected = stationary(chain(weights, fit.scores.to_numpy(), f))
        assert_allclose(result[column], expected, rtol=1e-6)


def test_entrances_and_the_shares_that_exit_stay():
    scores, before, after, change = changed(1)
    entrances, onward = np.random.default_rng(0).uniform([0, 0.5], [100, 0.9], (SIZE, 2)).T
    visits = pd.Series(views(chain(before, scores), entrances, onward))
    fit = invert(edges_of(before), visits, entrances=entrances, exits=visits * (1 - onward))
    expected = views(chain(after, scores), entrances, onward)
    assert_allclose(fit.what_if(**change)["after"], expected, rtol=1e-6)
    assert_allclose(fit.transitions.groupby("target")["flow"].sum(), visits - entrances, rtol=1e-6)


def test_the_outside_sends_as_many_and_keeps_its_score():
    scores, before, after, change = changed(2)
    entrances, outside = 100 * scores, 1.5 * before[before > 0].mean()

    def visits(weights):
        pulls = weights @ scores
        return views(chain(weights, scores), entrances, pulls / (pulls + outside))

    share = entrances.sum() / visits(before).sum()
    fit = invert(edges_of(before), pd.Series(visits(before)), outside=share)
    assert_allclose(fit.what_if(**change)["after"], visits(after), rtol=1e-6)


def test_lists_keep_their_departures():
    edges = table(("A", "B"), ("A", "C"), ("F", "C"), ("F", "D"))
    fit = invert(edges, {"B": 100, "C": 110, "D": 10}, {"A": 110, "F": 110})
    after = fit.what_if(add=table(("F", "B")), remove=table(("F", "D"))).set_index("node")["after"]
    assert after.to_dict() == pytest.approx({"B": 200, "C": 20, "D": 0, "A": 0, "F": 0})


@pytest.mark.parametrize("shape", ["grid", "one-way ring"])
def test_slowly_mixing_chains(shape):
    nodes = np.arange(625)
    weights = np.eye(625)
    if shape == "grid":
        weights[tuple(grid(25, 25).to_numpy().T)] = 1
    else:
        weights[nodes, np.roll(nodes, -1)] = weights[nodes, np.roll(nodes, -2)] = 1
    scores = np.random.default_rng(0).lognormal(0, 0.5, 625)
    fit = invert(edges_of(weights), pd.Series(stationary(chain(weights, scores))), tol=1e-11)
    weights[3, 400] = 1
    expected = stationary(chain(weights, scores))
    assert_allclose(fit.what_if(add=table((3, 400)))["after"], expected, rtol=1e-5)


SITE = table(
    *[(a, b) for a in "abc" for b in "abc" if a != b], *map(tuple, ["cx", "xy", "yx", "ya"])
)
VISITS = {"a": 100, "b": 90, "c": 95, "x": 10, "y": 10}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"remove": table(("x", "y"))}, 'stranded at "x":'),
        ({"remove": table(("y", "a"))}, 'stranded at "x", "y":'),
        ({"remove": table(("y", "a"), ("c", "x"))}, 'stranded at "x", "y":'),
        ({"remove": table(("a", "x"))}, 'no edge "a" -> "x"'),
        ({"add": table(("a", "z"))}, 'no node "z"'),
        ({"add": table(("a", "y"))}, '"a" would choose between "b" and "y"'),
        ({"add": table(("a", "x", -1))}, "add: the weight"),
        ({"add": [("a", "x")]}, "add must be a DataFrame"),
    ],
)
def test_a_change_without_an_answer_is_refused_by_name(change, cause):
    with pytest.raises(InputError, match=cause):
        invert(SITE, VISITS).what_if(**change)


def test_a_trap_is_refused_only_if_no_visitor_exits_there():
    cut, entrances = table(("y", "a")), {"a": 5}
    with pytest.raises(InputError, match='stranded at "x", "y"'):
        invert(SITE, VISITS, entrances=entrances, exits={"b": 5}).what_if(remove=cut)
    fit = invert(SITE, VISITS, entrances=entrances, exits={"y": 5} | {"b": 0}, prior=0.01)
    assert fit.what_if(remove=cut)["after"].iloc[-1] == pytest.approx(10)


def test_nodes_that_lose_their_way_in_get_no_visits():
    after = invert(SITE, VISITS).what_if(remove=table(("c", "x")))["after"]
    assert list(after[3:]) == [0, 0] and after.sum() == pytest.approx(305)


def test_a_steady_state_cannot_drain_into_a_node_that_was_never_visited():
    fit = invert(pd.concat([SITE, table(("x", "unseen"))]), VISITS)
    with pytest.raises(InputError, match='stranded at "unseen"'):
        fit.what_if(remove=table(("x", "y")))


def test_a_first_link_from_a_page_where_all_exit_needs_an_outside_to_compete_with():
    edges, views = table(("a", "b"), ("a", "c"), ("b", "a")), {"a": 100, "b": 60, "c": 40}
    known = invert(edges, views, entrances={"a": 70}, exits={"b": 30, "c": 40})
    with pytest.raises(InputError, match=r'no link left "c".* outside'):
        known.what_if(add=table(("c", "a")))
    assert invert(edges, views, outside=0.4).what_if(add=table(("c", "a")))["after"][0] > 100


@pytest.mark.parametrize("ends", [{}, {"entrances": {"a": 5}, "exits": {"b": 5}}])
def test_traffic_goes_on_from_an_unvisited_node_only_under_a_prior(ends):
    edges, cut = pd.concat([SITE, table(("x", "unseen"), ("unseen", "a"))]), table(("x", "y"))
    with pytest.raises(InputError, match=r'reach "unseen", which had no visits.* prior'):
        invert(edges, VISITS, **ends).what_if(remove=cut)
    after = invert(edges, VISITS, prior=1, **ends).what_if(remove=cut).set_index("node")["after"]
    assert after["unseen"] == pytest.approx(after["x"]) and after["x"] > 1
