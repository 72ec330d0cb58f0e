import functools
import itertools
import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from chainlab import topk
from chainlab.datasets.synthetic.scores import intervals
from chainlab.jit import kernel
from chainlab.topk.mcmc.convergence import RunningRhat
from chainlab.topk.mcmc.estimators import build_estimator
from chainlab.topk.mcmc.loop import Chains
from chainlab.topk.mcmc.monte_carlo import _invert, count_hits
from chainlab.topk.mcmc.rivals import all_below, build_rivals
from chainlab.topk.mcmc.sampler import built_in
from chainlab.topk.mcmc.tails import draw_between
from chainlab.topk.mcmc.target import build_target

compiled = functools.cache(kernel)


def ours(scores, sequence, samples, count):
    estimate, tables = build_estimator(scores, len(sequence), "equation5", samples)
    positions, rng = np.array(sequence), np.random.default_rng(0)
    return np.exp([compiled(estimate)(tables, positions, rng) for _ in range(count)])


def as_published(lower, upper, sequence, samples, count):
    """Equation 5 with every sample made."""
    x = np.random.default_rng(1).uniform(
        lower[sequence], upper[sequence], (count, samples, len(sequence))
    )
    ordered = np.all(np.diff(x) <= 0, axis=2)
    low, high = np.delete(lower, sequence), np.delete(upper, sequence)
    weights = np.zeros(ordered.shape)
    weights[ordered] = np.clip((x[ordered][:, -1:] - low) / (high - low), 0, 1).prod(axis=1)
    return weights.mean(axis=1)


@pytest.mark.parametrize("places", [[0], [0, 1, 2], [5, 0, 9, 2], [0, 1, 25], [20, 3]])
@pytest.mark.parametrize("samples", [3, 300])
def test_equation_5_has_the_distribution_of_the_published_estimator(places, samples):
    table = intervals(np.random.default_rng(0), n=40, median=0.2, width=0.2)
    lower, upper = table["lower"].to_numpy(), table["upper"].to_numpy()
    sequence = np.argsort(-upper)[places]
    drawn = ours(topk.Scores.uniform(lower, upper), sequence, samples, 3000)
    assert stats.ks_2samp(drawn, as_published(lower, upper, sequence, samples, 3000)).pvalue > 1e-3


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (0, 1e-100), (1e6, 1e5)])
def test_equation_5_is_unbiased_at_any_scale(shift, scale):
    lower, upper = shift + scale * np.array([[0, 0, 0, 0, 0.5], [1, 1, 1, 1, 1]])
    scores = topk.Scores.uniform([*lower, lower[0]], [*upper, shift + scale * 0.6])
    drawn = ours(scores, range(5), 3000, 10_000)
    assert stats.ttest_1samp(drawn, topk.probability(scores, range(5))).pvalue > 1e-3


def test_each_sample_is_placed_exactly_even_after_a_step_past_the_pieces_end():
    fifth_power, levels, depths = np.eye(6)[5], np.array([1e-12, 0.01, 0.5, 0.999]), np.empty(4)
    _invert(fifth_power, levels, 0.1, depths)
    assert depths == pytest.approx(levels**0.2, rel=1e-10)


@given(st.integers(0, 10**6), st.sampled_from([3, 40, 3000]), st.sampled_from([1, 2, 15]))
def test_the_tabulated_product_is_the_product_of_the_other_objects_cdfs(seed, n, decimals):
    rng = np.random.default_rng(seed)
    upper = (rng.random(n) ** rng.uniform(0.1, 3)).round(decimals)
    lower = upper - 0.5 * rng.random() - 10 ** rng.uniform(-6, 0, n)
    laws, sequence = topk.Scores.uniform(lower, upper).laws, np.argsort(-upper)[[2, 0]]
    rivals, low, high = build_rivals(laws, 2), *np.delete([lower, upper], sequence, axis=1)
    for x in upper[sequence].min() - 10 ** rng.uniform(-5, 0, 30):
        expected = np.clip((x - low) / (high - low), 0, 1).prod()
        found = compiled(all_below)(laws, rivals, sequence, x)
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-290)


def test_equation_5_is_unbiased_at_the_papers_size():
    scores = topk.Scores.from_frame(intervals(np.random.default_rng(0), median=0.8, width=0.8))
    sequence = np.argsort(-scores.upper)[:5]
    drawn = ours(scores, sequence, 10**6, 5000)
    assert stats.ttest_1samp(drawn, topk.probability(scores, scores.labels(sequence))).pvalue > 1e-3
    assert 0.1 < drawn.std() / drawn.mean() < 2


@pytest.mark.parametrize("sequence", [(0, 1), (3, 4), (2, 3), (1, 4), (0, 1, 2, 3, 4)])
def test_equation_5_is_unbiased_for_mixed_and_tied_scores(sequence):
    laws = [stats.norm(0.5, 0.3), stats.beta(2, 3), stats.gamma(2, scale=0.2), 0.5, 0.5]
    scores = topk.Scores.from_distributions(laws)
    drawn = ours(scores, sequence, 200, 500)
    assert stats.ttest_1samp(drawn, topk.probability(scores, sequence)).pvalue > 1e-3


@pytest.mark.parametrize("law", [stats.norm(1e6, 3), stats.beta(30, 4), stats.gamma(2)])
@pytest.mark.parametrize("tail", [0.5, 0.01, 1e-7])
@pytest.mark.parametrize("beyond", [0, 0.4])
def test_a_draw_between_thresholds_follows_the_distribution(law, tail, beyond):
    laws, rng = topk.Scores.from_distributions([law]).laws, np.random.default_rng(0)
    low, high = law.isf([tail, tail * beyond])
    draws = [draw_between(laws, 0, low, high, rng) for _ in range(1000)]
    assert stats.kstest(law.sf(draws) / tail, "uniform", (beyond, 1 - beyond)).pvalue > 1e-3


@pytest.mark.parametrize(("samples", "chance"), [(5, 0.7), (10**6, 2e-6), (50, 0.1)])
def test_hits_are_binomial(samples, chance):
    rng = np.random.default_rng(0)
    hits = np.array([count_hits(samples, chance, rng) for _ in range(5000)])
    shares = [np.mean(hits <= count) for count in range(12)]
    assert shares == pytest.approx(stats.binom.cdf(range(12), samples, chance), abs=0.025)


def test_equation_3_is_exact_for_a_certain_sequence():
    found = topk.sample(topk.Scores.known([1, 2, 3]), 2, "swap", steps=20, estimator="equation3")
    assert (found.sequence, found.reported) == ((2, 1), 1)


def test_equation_3_has_the_distribution_of_counting_whole_samples():
    lower, upper, samples = np.zeros(12), np.ones(12), 4000
    scores = topk.Scores.uniform(lower, upper)
    group = Chains(
        built_in("resample_all"), build_target(scores, 3, "equation3", samples), 3, 10, 0
    )
    group.run(3000)
    drawn = np.exp(group.walk.cache["value"][group.walk.cache["key"] != 0]) * samples
    tops = np.argsort(-np.random.default_rng(0).uniform(lower, upper, (samples, 12)))[:, :3]
    counted = [np.all(tops == s, axis=1).sum() for s in itertools.permutations(range(12), 3)]
    assert stats.ks_2samp(drawn.round(), counted).pvalue > 1e-3


@pytest.mark.parametrize("estimator", ["equation3", "equation5"])
def test_a_noisy_sampler_reports_more_than_its_sequence_is_worth(estimator):
    scores = topk.Scores.uniform(np.zeros(12), np.ones(12))
    found = topk.sample(scores, 3, steps=500, estimator=estimator, samples=2000)
    assert found.probability == pytest.approx(1 / (12 * 11 * 10))
    assert found.reported > 1.3 * found.probability


def rhat(log_values, blocks=4):
    running = RunningRhat(len(log_values))
    for block in np.array_split(log_values, blocks, axis=1):
        running.add(block)
    return running.value


@pytest.mark.parametrize("log_scale", [0, -16, -600])
def test_rhat_is_arviz_classic_at_any_scale(log_scale):
    with warnings.catch_warnings(action="ignore"):
        import arviz

    rng = np.random.default_rng(0)
    log_values = rng.normal(size=(5, 400)) + np.linspace(0, 3, 400) + rng.normal(size=(5, 1))
    log_values[0, :150] = -np.inf
    expected = arviz.rhat(np.exp(log_values), method="identity")
    assert rhat(log_values + log_scale) == pytest.approx(expected, rel=1e-9)


def test_rhat_tells_chains_stuck_together_from_chains_stuck_apart():
    assert rhat(np.full((3, 50), -16.1)) == 1
    assert rhat(np.full((3, 50), -np.inf)) == 1
    assert rhat(np.repeat([[-16.1], [-16.1 + 1e-14]], 50, axis=1)) == 1
    assert rhat(np.repeat([[-16.1], [-16.1], [-16.2]], 50, axis=1)) == math.inf
    assert math.isnan(rhat(np.zeros((1, 50))))
