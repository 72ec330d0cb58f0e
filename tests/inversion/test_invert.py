"""The solvers against planted chains, peers and each other."""

import itertools
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from chains import grid, matrix_of, planted, received, scaled, stationary, table
from numpy.testing import assert_allclose

from chainlab.datasets.synthetic.graphs import choices
from chainlab.inversion import ConvergenceError, invert
from chainlab.inversion.graph.network import read_network
from chainlab.inversion.graph.problem import Problem
from chainlab.inversion.solvers import newton, slides

OTHER_F = {
    "additive": lambda s, w: s + w,
    "weight as exponent": lambda s, w: s**w,
    "exponential": lambda s, w: np.expm1(w * s),
    "polynomial": lambda s, w: w * s + s**3,
    "logarithm, for single numbers": lambda s, w: w * math.log1p(s),
}


@pytest.mark.parametrize("solver", ["newton", "scaling"])
@pytest.mark.parametrize("power", [0.5, 1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_planted_chain_is_recovered(seed, power, solver):
    edges, visits, scores, matrix = planted(seed, f=lambda s, w: w * s**power)
    fit = invert(edges, visits, power=power, solver=solver, tol=1e-10)
    assert_allclose(matrix_of(fit), matrix, atol=1e-8)
    assert_allclose(fit.scores, scaled(scores, visits), rtol=1e-6)
    assert fit.residual <= 1e-10 and fit.solver == solver


def test_default_tolerance_recovers_transitions_and_is_reported_truly():
    edges, visits, _, matrix = planted(7, size=200)
    fit = invert(edges, visits)
    assert_allclose(matrix_of(fit), matrix, atol=1e-6)
    assert fit.residual == pytest.approx(np.abs(visits @ matrix_of(fit) / visits - 1).max(), 1e-3)


def test_single_precision_steps_lose_no_accuracy(monkeypatch):
    monkeypatch.setattr(newton, "CACHED_NODES", 0)
    edges, visits, _, matrix = planted(8, size=200)
    assert_allclose(matrix_of(invert(edges, visits, tol=1e-12)), matrix, atol=1e-11)


def test_the_slides_example_of_context():
    edges = table(("A", "B"), ("A", "C"), ("F", "C"), ("F", "D"))
    fit = invert(edges, pd.Series({"B": 100, "C": 110, "D": 10}), pd.Series({"A": 110, "F": 110}))
    assert_allclose(fit.transitions["probability"], np.array([10, 1, 10, 1]) / 11)
    assert_allclose(fit.scores[["B", "C", "D"]], [10, 1, 0.1], rtol=1e-6)


@pytest.mark.parametrize("name", OTHER_F)
@pytest.mark.parametrize("epsilon", [None, 1e-3])
def test_any_f_gives_the_steady_state(name, epsilon):
    f = np.vectorize(OTHER_F[name])
    edges, visits, _, _ = planted(1, size=15, f=f)
    fit = invert(edges, visits, f=OTHER_F[name], epsilon=epsilon)
    matrix = matrix_of(fit)
    pulls = f(fit.scores[edges["target"]], edges["weight"])
    assert_allclose(
        fit.transitions["probability"], pulls / np.bincount(edges["source"], pulls)[edges["source"]]
    )
    assert np.abs(stationary(matrix) - visits).sum() < (10 * epsilon if epsilon else 1e-7)
    if epsilon:
        assert (visits @ matrix >= (1 - epsilon) * visits).all()
        assert np.abs(visits @ matrix - visits).sum() <= 2 * epsilon


def test_slides_algorithm_approaches_newton_as_epsilon_shrinks():
    edges, visits, _, matrix = planted(2, size=15)
    gaps = [
        np.abs(matrix_of(invert(edges, visits, epsilon=e)) - matrix).max()
        for e in (0.1, 1e-3, 1e-5)
    ]
    assert gaps[0] > 20 * gaps[1] > 400 * gaps[2] and gaps[2] < 1e-3


def test_slides_rounds_raise_only_underweight_scores_and_by_the_stated_rule():
    edges, visits, _, _ = planted(3, size=12)
    f, epsilon, shares = OTHER_F["polynomial"], 0.02, visits.to_numpy()
    problem = Problem(read_network(edges, {"visits": visits.index}).links, shares, shares)
    states = list(slides.rounds(problem, f, epsilon))
    assert len(states) > 5
    assert_allclose(np.exp(states[0].log_scores), 1 / 12)
    for before, after in itertools.pairwise(states):
        underweight = before.received < (1 - epsilon) * shares
        assert (np.sign(after.log_scores - before.log_scores) == underweight).all()
        assert (after.received < shares)[before.received < shares].all()
        node = underweight.argmax()
        scores = np.exp(np.where(np.arange(12) == node, after.log_scores, before.log_scores))
        pulls = f(scores[edges["target"]], edges["weight"])
        flows = shares[edges["source"]] * pulls / pulls.groupby(edges["source"]).transform("sum")
        got = flows[edges["target"] == node].sum() / shares[node]
        assert got == pytest.approx(1 - epsilon / 2, abs=epsilon / 500)


@pytest.mark.parametrize("prior", [0, 1, 2.5])
def test_agrees_with_choix(prior, monkeypatch):
    import choix

    monkeypatch.setattr(nx, "to_scipy_sparse_matrix", nx.to_scipy_sparse_array, raising=False)
    edges, *_ = planted(4)
    counts = pd.Series(np.random.default_rng(0).integers(1, 20, len(edges)))
    visits, departures = (counts.groupby(edges[end]).sum() for end in ("target", "source"))
    graph = nx.from_pandas_edgelist(edges, edge_attr="weight", create_using=nx.DiGraph)
    theirs = choix.choicerank(graph, visits, departures, weight="weight", alpha=prior, tol=1e-10)
    ours = np.log(invert(edges, visits, departures, prior=prior).scores)
    # choix recentres its scores at each step, so with a prior it stops just off the mode.
    assert_allclose(ours - ours.mean(), theirs, atol=1e-5 if prior == 0 else 0.02)


def test_prior_gives_the_posterior_mode():
    edges = table(("a", "x"), ("a", "y"), ("b", "y"), ("b", "z"), ("b", "never"))
    visits, departures = pd.Series({"x": 3, "y": 1, "z": 4}), pd.Series({"a": 3, "b": 5})
    fit = invert(edges, visits, departures, prior=2)
    scores = fit.scores[["x", "y", "z", "never"]]
    scores /= scores.mean()
    # Where the log posterior's derivative is zero: (visits + 2) / s = offers + 2.
    offers = received(fit, departures)[scores.index] / scores
    assert_allclose(
        (visits.reindex(scores.index, fill_value=0) + 2) / scores, offers + 2, rtol=1e-6
    )
    assert fit.diagnosis.misplaced > 0.01


@pytest.mark.parametrize("factor", [1e-200, 1e-6, 12345, 1e200])
def test_counts_and_shares_give_the_same_chain(factor):
    edges, visits, _, _ = planted(5)
    assert_allclose(
        matrix_of(invert(edges, visits * factor)), matrix_of(invert(edges, visits)), atol=1e-9
    )


@pytest.mark.parametrize(
    ("shape", "spread"), [((40, 40), 1), ((2, 2000), 1), ((25, 25), 4), ((25, 25), 8)]
)
def test_slowly_mixing_graphs_and_wide_ranges(shape, spread):
    edges, rng = grid(*shape), np.random.default_rng(0)
    scores, departures = rng.lognormal(0, spread, (2, math.prod(shape)))
    edges["weight"] = rng.lognormal(0, spread - 1, len(edges))
    pulls = edges["weight"] * scores[edges["target"]]
    truth = pulls / pulls.groupby(edges["source"]).transform("sum")
    visits = (truth * departures[edges["source"]]).groupby(edges["target"]).sum()
    fit = invert(edges, visits, pd.Series(departures))
    assert_allclose(received(fit, pd.Series(departures)), visits, rtol=2e-8)
    if spread == 1:
        assert_allclose(fit.transitions["probability"], truth, atol=1e-5)
        assert fit.trace[-1].passes < 400


def test_a_steady_state_that_falls_by_a_hundred_orders_of_magnitude():
    visits = pd.Series(0.5 ** np.arange(350))
    fit = invert(grid(1, 350), visits, self_loops=True)
    assert_allclose(received(fit, visits), visits, rtol=2e-8)


def test_an_f_whose_weights_matter_more_as_scores_grow():
    graph = choices(np.random.default_rng(0), style="wiki", scale=0.2)
    edges = graph.edges.assign(weight=np.random.default_rng(0).uniform(0.5, 2, len(graph.edges)))
    nodes = graph.nodes.set_index("node")
    fit = invert(edges, nodes["visits"], nodes["departures"], f=OTHER_F["weight as exponent"])
    got = received(fit, nodes["departures"])
    assert_allclose(got, nodes["visits"][got.index], rtol=2e-8)


def test_scores_that_span_more_than_a_float_still_give_the_chain():
    nodes = np.arange(400)
    visits = pd.Series(np.random.default_rng(0).integers(1, 1000, 400))
    ring = pd.DataFrame({"source": nodes, "target": np.roll(nodes, 1)})
    fit = invert(ring, visits, self_loops=True)
    assert_allclose(received(fit, visits), visits, rtol=2e-8)
    assert np.isfinite(fit.scores).all()


@pytest.mark.parametrize(
    "settings", [{}, {"solver": "scaling"}, {"epsilon": 1e-4}, {"f": OTHER_F["weight as exponent"]}]
)
def test_an_unconverged_result_is_never_returned(settings):
    edges, visits, _, _ = planted(6)
    with pytest.raises(ConvergenceError, match="stopped after 1 iterations"):
        invert(edges, visits, max_iterations=1, **settings)
