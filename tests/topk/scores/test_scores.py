import doctest
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from topk_oracle import mixed_distributions

from chainlab import topk
from chainlab.errors import InputError
from chainlab.topk.integration import mesh
from chainlab.topk.integration import tabulate as tables
from chainlab.topk.scores import distributions as laws

Scores = topk.Scores
HOTELS = Scores.uniform([3, 4, 2], [5, 4.5, 4], ["Astoria", "Bristol", "Carlton"])
PRICES = pd.Series({"a": 1.0, "b": 2.0})


def test_a_certain_set_has_a_bound_of_one():
    found = topk.best_set(Scores.normal(PRICES, PRICES, PRICES.index), 2)
    assert set(found.members) == {"a", "b"}
    assert 1 - 1e-6 < found.probability <= found.upper_bound <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Scores.uniform([4.5], [4.1], ["Astoria"]), r'\(4.5\) is above .*4.1.*"Astoria"'),
        (lambda: Scores.uniform([0, np.nan], [1, 2], ["a", "b"]), 'lower is NaN for "b"'),
        (lambda: Scores.uniform([0, 0], [1, np.inf]), 'upper is inf for "1"'),
        (lambda: Scores.uniform([0, 0], [1, 2, 3]), r"upper has shape \(3,\)"),
        (lambda: Scores.uniform(["low"], [1]), "lower must hold numbers"),
        (lambda: Scores.uniform([], []), "no objects"),
        (lambda: Scores.uniform([0, 0], [1, 1], ["a", "a"]), '"a" occurs 2 times'),
        (lambda: Scores.uniform([0, 0], [1, 1], ["a"]), "1 ids for 2 scores"),
        (lambda: Scores.uniform(PRICES, PRICES[::-1] + 5), "lower and upper .* different indexes"),
        (lambda: Scores.known(PRICES, PRICES.index.to_series()[::-1]), "score and ids .* indexes"),
        (lambda: Scores.from_distributions(PRICES, PRICES[::-1]), "different indexes"),
        (lambda: Scores.from_distributions({1: stats.norm(5), 2: stats.norm()}), "keys as ids"),
        (lambda: Scores.known([1, 2], {"a", "b"}), "ids is a set"),
        (lambda: Scores.known([1, 2], [["a"], ["b"]]), "ids must be strings or integers"),
        (lambda: Scores.known([1, 2], ["a", None]), "position 1 is missing"),
        (lambda: Scores.known([1, 2], [np.nan, 2]), "position 0 is missing"),
        (lambda: Scores.known([1, 2], pd.array([1, None], "Int64")), "position 1 is missing"),
        (lambda: Scores.known(np.ma.array([1, 2], mask=[0, 1])), 'score is NaN for "1"'),
        (lambda: topk.probability(Scores.known([1, 2], ["7", "8"]), [7]), "Give it as '7'"),
        (lambda: Scores.known([1, np.nan]), 'score is NaN for "1"'),
        (lambda: Scores.normal([0], [-1]), "sd is -1"),
        (lambda: Scores.beta([1], [0]), "b is 0"),
        (lambda: Scores.from_frame({"lower": [1]}), "upper is NaN"),
        (lambda: Scores.from_frame({"price": [1]}), "need the columns"),
        (lambda: Scores.from_frame({"mean": [1], "sd": [1], "a": [1], "b": [1]}), "two kinds"),
        (lambda: Scores.from_distributions([stats.poisson(3)], ["p"]), '"p" is neither'),
        (lambda: Scores.from_distributions([stats.norm(0, -1)]), "valid parameters"),
        (lambda: Scores.from_distributions([stats.norm([0, 1])]), "one continuous"),
        (lambda: Scores.from_distributions([stats.gamma]), "one continuous"),
        (lambda: Scores.from_distributions([stats.Binomial(n=3, p=0.5)]), "one continuous"),
        (lambda: Scores.from_distributions([1.0, np.nan]), 'NaN for "1"'),
        (lambda: topk.probability(HOTELS, ["Bristoll"]), 'no object "Bristoll".*mean "Bristol"'),
        (lambda: topk.probability(HOTELS, ["Bristol", "Bristol"]), '"Bristol" is in .* twice'),
        (lambda: topk.probability(HOTELS, "Bristol"), "list of objects"),
        (lambda: topk.probability(HOTELS, {"Bristol", "Astoria"}), "no order"),
        (lambda: topk.probability(HOTELS, []), "length of the sequence"),
        (lambda: topk.probability(Scores.known([1, 2]), [-1]), 'no object "-1"'),
        (lambda: topk.solve(HOTELS, 4), "k is 4, but there are only 3"),
        (lambda: topk.best_set(HOTELS, 0), "k must .* not 0"),
        (lambda: topk.rank_probabilities(HOTELS, 1.5), "k must be a whole number"),
        (lambda: topk.solve(Scores.known(range(1000)), 201), "from 1 to 200"),
        (lambda: topk.solve(HOTELS, 1, time_limit=np.nan), "time_limit"),
        (lambda: topk.best_sequences(HOTELS, 1, 0), "m must .* not 0"),
        (lambda: topk.exhaustive(Scores.known(range(1000)), 5), "Use solve"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_frame_mixes_kinds_as_scipy_distributions_do():
    rows = [
        {"id": "u", "lower": 2, "upper": 4},
        {"id": "n", "mean": 3, "sd": 0.5},
        {"id": "b", "a": 3, "b": 1, "lower": 1, "upper": 5},
        {"id": "k", "mean": 3, "sd": 0},
    ]
    # scipy's newer random variables, and the power law, have no compiled form.
    same = [stats.Uniform(a=2, b=4), stats.Normal(mu=3, sigma=0.5), stats.powerlaw(3, 1, 4), 3]
    ours, theirs = Scores.from_frame(pd.DataFrame(rows)), Scores.from_distributions(same, "unbk")
    for sequence in ["bnku", "ku", "n"]:
        expected = topk.probability(theirs, list(sequence))
        assert topk.probability(ours, list(sequence)) == pytest.approx(expected, rel=1e-6)


def test_scores_do_not_change_with_the_arrays_they_came_from():
    lower, upper = np.array([0.0, 1.0]), np.array([1.0, 2.0])
    scores = Scores.uniform(lower, upper)
    lower[0], upper[0] = 5, 6
    assert topk.solve(scores, 1).sequence == (1,)


def test_scores_can_be_sent_to_another_process():
    scores = Scores.from_distributions([stats.expon(), stats.expon(scale=3)])
    assert topk.probability(scores, [1]) == pytest.approx(0.75)
    assert topk.probability(pickle.loads(pickle.dumps(scores)), [1]) == pytest.approx(0.75)


def test_negated_scores_reverse_a_full_ranking():
    scores = Scores.from_distributions(mixed_distributions(np.random.default_rng(0), 7))
    best = topk.solve(scores, 7)
    lowest = topk.solve(scores.negated(), 7)
    assert lowest.sequence == best.sequence[::-1]
    assert lowest.probability == pytest.approx(best.probability, rel=1e-6)


@pytest.mark.parametrize("sign", [1, -1])
def test_compiled_laws_agree_with_scipy(sign):
    rng = np.random.default_rng(1)
    sources = [d for d in mixed_distributions(rng, 7) if not isinstance(d, float)]
    scores = Scores.from_distributions(sources)
    compiled = (scores if sign > 0 else scores.negated()).laws
    samples = [sign * source.rvs(40_000, random_state=rng) for source in sources]
    for o, source in enumerate(sources):
        for level in (0.1, 0.6):
            x = sign * source.ppf(level)
            assert laws.cdf(compiled, o, x) == pytest.approx(0.5 + sign * (level - 0.5), abs=1e-4)
            assert laws.pdf(compiled, o, x) == pytest.approx(source.pdf(sign * x), rel=0.01)
        drawn = [sign * laws.draw(compiled, o, rng) for _ in range(500)]
        assert stats.kstest(drawn, source.cdf).pvalue > 1e-3
        for other in range(o):
            share = (samples[o] > samples[other]).mean()
            assert laws.exceeds(compiled, o, other) == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("a", [0.01, 0.5, 1, 7.5, 900, 4e6])
@pytest.mark.parametrize("b", [0.01, 1, 3, 40.5, 2e6])
def test_beta_tails_agree_with_scipy(a, b):
    source, scores = stats.beta(a, b), Scores.beta(a, b)
    x = source.ppf([1e-40, 1e-3, 0.4, 0.6, 1 - 1e-9])
    x = x[(x > 1e-300) & (x < 1)]
    log_cdf = tables.log_cdf(scores, np.array([0]), mesh.at(x))[0]
    np.testing.assert_allclose(np.exp(log_cdf), source.cdf(x), rtol=1e-9)
    np.testing.assert_allclose(-np.expm1(log_cdf), source.sf(x), rtol=1e-9)


def test_uniform_and_known_pairs_are_compared_exactly():
    compiled = Scores.uniform([0, 1, 1, 1], [2, 4, 1, 1]).laws
    pairs = [(0, 1), (1, 0), (2, 3), (2, 0), (1, 2)]
    assert [laws.exceeds(compiled, *p) for p in pairs] == pytest.approx(
        [1 / 12, 11 / 12, 0.5, 0.5, 1]
    )


def test_uniform_scores_need_neither_pandas_nor_scipy_stats():
    code = (
        "import sys; from chainlab import topk\n"
        "topk.Scores.from_frame({'lower': [0, 1], 'upper': [2, 3]}); topk.solve\n"
        "sys.exit(len({'pandas', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_manual_example_runs():
    page = Path(__file__).parents[3] / "docs/topk-exact.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


def test_a_series_index_gives_the_ids():
    table = pd.DataFrame({"mean": [0, 9, 5], "sd": 1}, index=["x", "y", "z"])
    for scores in (
        Scores.normal(table["mean"], table["sd"]),
        Scores.uniform(-1, table["mean"]),
        Scores.known(table["mean"]),
        Scores.from_distributions(table["mean"]),
        Scores.from_frame(table),
    ):
        assert topk.solve(scores, 1).sequence == ("y",)
    rows = table.reset_index(drop=True).iloc[1:]
    assert topk.solve(Scores.normal(rows["mean"], rows["sd"]), 2).sequence == (1, 2)
    assert Scores.known(table["mean"], ids=[7, 8, 9]).ids == (7, 8, 9)


@pytest.mark.parametrize("central", ["mean", "estimate", "score"])
def test_bounds_beside_a_central_value_are_not_taken_for_hard_bounds(central):
    with pytest.raises(InputError, match=f"beside {central}.*level=0.95"):
        Scores.from_frame({central: [1, 2], "lower": [0, 1], "upper": [2, 3]})
