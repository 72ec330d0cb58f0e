"""Inputs without an answer, or with one only in the limit, against linear programs."""

import pickle

import numpy as np
import pandas as pd
import pytest
from chains import edges_of, grid, matrix_of, planted, received, stationary, table
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from chainlab.inversion import InfeasibleError, invert

SOLVERS = [{}, {"solver": "scaling"}, {"epsilon": 1e-6}, {"f": lambda s, w: w * s**2}]


def random_counts(seed):
    """Sparse counts on a small graph; for odd seeds one visit is moved to another node."""
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 12)
    linked = rng.random((size, size)) < rng.uniform(0.1, 0.5)
    linked[0, 1] = True
    counts = linked * rng.integers(0, 3, linked.shape) * rng.choice([1, 1, 1000], linked.shape)
    counts[0, 1] += 1
    visits = counts.sum(axis=0)
    if seed % 2:
        visits[1] -= 1
        visits[rng.choice(np.nonzero(linked)[1])] += 1
    return linked * rng.lognormal(0, 2, linked.shape), visits, counts.sum(axis=1)


@pytest.mark.parametrize("as_shares", [False, True])
def test_verdict_shortfall_and_forced_zeros_match_linear_programs(as_shares):
    seen = set()
    for seed in range(150):
        weights, visits, departures = random_counts(seed)
        edges, nodes = edges_of(weights), np.arange(len(visits))[:, None]
        sums = np.vstack([edges["source"].to_numpy() == nodes, edges["target"].to_numpy() == nodes])
        totals, count = np.r_[departures, visits], len(edges)
        shortfall = round(visits.sum() + linprog(-np.ones(count), sums, totals).fun)
        unit = 1 / visits.sum() if as_shares else 1
        tables = edges, pd.Series(visits * unit), pd.Series(departures * unit)
        if shortfall:
            with pytest.raises(InfeasibleError) as caught:
                invert(*tables)
            starved = caught.value.nodes
            assert (
                visits[starved].sum() - departures[weights[:, starved].any(axis=1)].sum()
                == shortfall
            )
            assert caught.value.shortfall == pytest.approx(shortfall * unit)
            seen.add("infeasible")
            continue
        fit = invert(*tables)
        flows = departures[:, None] * matrix_of(fit)
        assert_allclose(flows.sum(axis=0), visits, rtol=1.1e-8)
        # Let as many edges as possible carry a little: y <= flow, y <= 0.001, largest sum of y.
        eye, bounds = np.eye(count), [(0, None)] * count + [(0, 1e-3)] * count
        widest = linprog(
            np.repeat([0, -1], count),
            np.c_[-eye, eye],
            np.zeros(count),
            np.c_[sums, 0 * sums],
            totals,
            bounds,
        )
        assert ((flows[weights > 0] > 0) == (widest.x[count:] > 5e-4)).all()
        seen.add("forced" if len(fit.diagnosis.forced_zero) else "plain")
    assert seen == {"infeasible", "forced", "plain"}


@pytest.mark.parametrize("settings", SOLVERS)
def test_infeasible_input_names_nodes_amount_and_cures(settings):
    edges = table(("home", "shop"), ("home", "blog"), ("shop", "home"), ("blog", "home"))
    with pytest.raises(InfeasibleError, match=r'"home" must get 10.* only 7.* 3 too few') as caught:
        invert(edges, pd.Series({"home": 10, "shop": 4, "blog": 3}), **settings)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError) and error.nodes == ["home"] and error.shortfall == 3
    assert all(cure in str(error) for cure in ("self_loops=True", "outside=", "entrances"))


def test_a_tiny_node_that_cannot_be_fed_is_found_among_large_ones():
    edges = table(*[(a, b) for a in "xy" for b in "xyp"], ("p", "q"), ("p", "x"), ("q", "x"))
    with pytest.raises(InfeasibleError) as caught:
        invert(edges, pd.Series({"x": 0.6, "y": 0.4, "p": 1e-12, "q": 2e-12}))
    assert caught.value.nodes == ["q"]


def test_dead_ends_are_named_when_they_are_the_cause():
    edges = table(("a", "b"), ("b", "a"), ("b", "end"))
    with pytest.raises(InfeasibleError, match='dead ends: "end"'):
        invert(edges, pd.Series({"a": 1, "b": 1, "end": 1}))
    fit = invert(edges, pd.Series({"a": 1, "b": 4, "end": 3}), pd.Series({"a": 4, "b": 4}))
    assert list(fit.diagnosis.dead_ends) == ["end"]
    assert_allclose(fit.transitions["probability"], [1, 0.25, 0.75])


@pytest.mark.parametrize("settings", SOLVERS)
def test_forced_edges_are_exactly_zero_and_split_the_groups(settings):
    edges = table(("a", "b"), ("b", "a"), ("b", "c"), ("c", "c"))
    fit = invert(edges, pd.Series({"a": 2, "b": 2, "c": 5}), **settings)
    assert list(fit.transitions["probability"]) == [1, 1, 0, 1]
    assert fit.diagnosis.forced_zero.to_numpy().tolist() == [["b", "c"]]
    assert fit.diagnosis.groups == 3


def test_one_forced_edge_between_two_large_halves_is_found():
    half, *_ = planted(0, size=150)
    counts = np.tile(np.random.default_rng(0).integers(1, 10_000, len(half)), 2)
    edges = pd.concat([half, half + np.array([150, 150, 0])], ignore_index=True)
    visits, departures = (
        pd.Series(np.bincount(edges[end], counts)) for end in ("target", "source")
    )
    fit = invert(pd.concat([edges, table((3, 200, 1.0))]), visits, departures)
    assert fit.diagnosis.forced_zero.to_numpy().tolist() == [[3, 200]]
    assert fit.diagnosis.groups == 2


def test_each_group_has_its_own_scale():
    edges = grid(4, 4)  # a node competes only with nodes of its own colour on the chessboard
    counts = np.random.default_rng(0).integers(1, 9, len(edges))
    fit = invert(
        edges, *(pd.Series(np.bincount(edges[end], counts)) for end in ("target", "source"))
    )
    ranking = fit.ranking.set_index("node").sort_index()
    colours = (ranking.index // 4 + ranking.index) % 2
    assert ranking.groupby(colours)["group"].nunique().eq(1).all() and fit.diagnosis.groups == 2
    assert_allclose(ranking.groupby("group")["score"].prod(), 1)


def test_unvisited_and_unknown_nodes_are_reported():
    edges, visits, _, matrix = planted(1, size=8)
    fit = invert(
        pd.concat([edges, table((0, 8, 1.0), (8, 1, 1.0))]),
        pd.concat([visits, pd.Series({9: 0.5})]),
    )
    assert list(fit.diagnosis.unvisited) == [8] and fit.scores[8] == 0
    assert list(fit.diagnosis.unknown) == [9] and np.isnan(fit.scores[9])
    assert_allclose(matrix_of(fit)[:8, :8], matrix, atol=1e-6)
    assert_allclose(fit.transitions.groupby("source")["probability"].sum(), 1)
    assert len(fit.diagnosis.notes()) >= 2


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=15), st.integers(0, 1000))
def test_a_strongly_connected_graph_with_self_loops_is_always_feasible(counts, seed):
    rng, size = np.random.default_rng(seed), len(counts)
    linked = (rng.random((size, size)) < 0.15) | np.roll(np.eye(size, dtype=bool), 1, axis=1)
    visits = pd.Series(counts)
    fit = invert(edges_of(linked * 1.0), visits, self_loops=True)
    assert_allclose(received(fit, visits), visits, rtol=1.1e-8)


def test_self_loops_give_the_steady_state():
    edges, *_ = planted(2)
    visits = pd.Series(np.random.default_rng(0).dirichlet(np.ones(30)))
    with pytest.raises(InfeasibleError):
        invert(edges, visits)
    assert_allclose(
        stationary(matrix_of(invert(edges, visits, self_loops=True))), visits, atol=1e-6
    )


def test_the_message_leads_with_the_smaller_side_of_the_cut():
    hubs = [(a, b) for a in range(30) for b in range(30)]
    edges = table(*hubs, (0, "spur"), ("spur", "end"), (1, "end"), ("end", "spur"))
    visits = pd.Series(dict.fromkeys(range(30), 10_000) | {"spur": 9, "end": 5})
    with pytest.raises(
        InfeasibleError, match=r'visits: "spur" must send on 9, .* only 5'
    ) as caught:
        invert(edges, visits)
    assert caught.value.blocked == ["spur"] and caught.value.shortfall == 4
    assert len(caught.value.nodes) == 30 + 1


@pytest.mark.real
def test_the_flights_shortfall_is_blamed_on_its_two_dead_ends(shared):
    routes = pd.read_csv(shared / "data/flights/routes.csv")
    edges = routes.rename(columns={"origin": "source", "destination": "target"})
    with pytest.raises(InfeasibleError) as caught:
        invert(edges, edges.groupby("target")["count"].sum())
    assert len(caught.value.blocked) == 2 and "ATL" not in str(caught.value)


def test_with_a_prior_a_node_without_visits_or_in_links_gets_the_priors_mode():
    edges = table(("a", "b"), ("a", "c"), ("b", "a"), ("c", "a"), ("new", "a"))
    visits = {"a": 40, "b": 30, "c": 10}
    scores = invert(edges, visits, prior=1).scores
    assert scores["new"] == pytest.approx(scores[["a", "b", "c"]].mean())
    assert_allclose(scores[["a", "b", "c"]], invert(edges[:4], visits, prior=1).scores)


def test_scores_beyond_a_float_are_reported_and_still_ranked_in_order():
    nodes = np.arange(400)
    edges = pd.DataFrame({"source": np.tile(nodes[:-1], 2), "target": np.r_[nodes[:-1], nodes[1:]]})
    counts = pd.Series(np.repeat([0.999, 0.001], 399) / 399)
    fit = invert(edges, *(counts.groupby(edges[end]).sum() for end in ("target", "source")))
    assert len(fit.diagnosis.clipped) > 100 and list(fit.ranking["node"]) == list(nodes)
