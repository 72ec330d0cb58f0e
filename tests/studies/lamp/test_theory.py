import lamp_oracle as oracle
import numpy as np
import pytest

from chainlab.sequences.lamp import process
from chainlab.studies.lamp.theory import FIRST_ORDER, Theory

WEIGHTS = np.array([0.6, 0.1, 0.3])
MATRIX = np.array([[0.8, 0.15, 0.05], [0.1, 0.1, 0.8], [0.5, 0.3, 0.2]])
THEORY = Theory(states=3, order=3, steps=2000, walks=20, seed=0)


def test_windows_match_simulated_trails():
    ends = np.array(oracle.planted_trails(WEIGHTS, MATRIX, 100_000, 40, seed=0))[:, -4:]
    shares = np.bincount(ends @ [27, 9, 3, 1], minlength=81) / len(ends)
    exact = process.window_distribution(WEIGHTS, MATRIX)
    np.testing.assert_allclose(shares, exact.ravel(), atol=0.004)


def test_evolution_matches_simulated_trails():
    trails = np.array(oracle.planted_trails(WEIGHTS, MATRIX, 100_000, 6, seed=0))
    shares = np.eye(3)[trails[trails[:, 0] == 1]].mean(axis=0)
    np.testing.assert_allclose(shares, process.evolve(WEIGHTS, MATRIX, np.eye(3)[1], 5), atol=0.01)


def test_a_single_lag_gives_exact_exponents():
    counts = process.exponents(np.array([0, 0, 1.0]), 7, 2, np.random.default_rng(0))
    assert counts[:, 0].tolist() == [0, 1, 1, 1, 2, 2, 2, 3]


def test_a_chain_loses_nothing_against_a_first_order_lamp():
    window = process.window_distribution(np.array([1.0, 0, 0]), MATRIX)
    entropy = -process.steady_state(MATRIX) @ (MATRIX * np.log2(MATRIX)).sum(axis=1)
    assert [process.conditional_entropy(window, m) for m in (1, 3)] == pytest.approx([entropy] * 2)


def test_the_steady_state_is_that_of_the_matrix_but_the_dynamics_differ():
    table = THEORY.steady_state().set_index("lags")
    assert table["exact distance"].max() < 1e-10
    assert (table["simulated distance"] < 4 * table["standard error"]).all()
    staying = table["chance of staying"]
    assert (staying.drop(FIRST_ORDER) < staying[FIRST_ORDER] - 0.1).all()


def test_exponents_keep_their_bound_and_reach_their_limit():
    last = THEORY.exponents().query("time == 2000").set_index("lags")
    assert not last["violations so far"].any()
    assert last.loc["equal weights", "limit"] == pytest.approx(1 / 2)
    np.testing.assert_allclose(last["mean"], last["limit"], rtol=0.01)


def test_lamp_mixes_slower_than_its_chain_but_within_the_bound():
    table = THEORY.mixing()
    assert (table["distance"] <= table["bound"] + 1e-12).all()
    assert table.query("time == 10").set_index("lags")["distance"].idxmin() == FIRST_ORDER


def test_no_shorter_chain_matches():
    excess = THEORY.expressivity().groupby("order of the chain")["excess bits per item"].min()
    assert excess[1] > excess[2] > 0.01
