import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import special, stats
from topk_oracle import every_sequence, mixed_distributions, paper_like, small_cases

from chainlab import topk
from chainlab.errors import InputError
from chainlab.topk.integration import rank_integral, rank_mesh

Scores = topk.Scores


def quantiles(chances, level=0.95):
    """median, best and worst from a table of objects by all ranks."""
    levels = np.array([0.5, (1 - level) / 2, (1 + level) / 2]) - 1e-9
    return (np.cumsum(chances, axis=1)[:, :, None] < levels).sum(axis=1) + 1


def by_recursion(under, weights):
    """One object's chance of each rank, from the others' F (rows) at its own weighted scores."""
    counts = np.zeros((len(under) + 1, len(weights)))
    counts[0] = 1
    for done, f in enumerate(under, 2):
        counts[1:done] = counts[1:done] * f + counts[: done - 1] * (1 - f)
        counts[0] *= f
    return counts @ weights


def normal_ranks(mean, sd, o, nodes):
    z, step = np.linspace(-7.5, 7.5, nodes, retstep=True)
    under = special.ndtr((mean[o] + sd[o] * z - mean[:, None]) / sd[:, None])
    return by_recursion(np.delete(under, o, axis=0), stats.norm.pdf(z) * step)


@given(small_cases(most=5))
def test_small_cases_equal_exact_fractions(case):
    lower, upper, _ = case
    n = len(lower)
    chances = np.zeros((n, n))
    for sequence, chance in every_sequence(lower, upper, n).items():
        chances[sequence, range(n)] += float(chance)
    scores = Scores.uniform(lower, upper)
    np.testing.assert_allclose(topk.rank_probabilities(scores, n), chances, atol=1e-8)
    for level in (0.5, 0.95):
        assert (topk.rank_intervals(scores, level) == quantiles(chances, level)).all(axis=None)


def test_a_leaderboard_of_over_two_hundred_equals_the_plain_recursion():
    rng = np.random.default_rng(0)
    mean, sd = rng.normal(size=223), 10 ** rng.uniform(-1.3, 0.3, 223)
    scores = Scores.normal(mean, sd)
    table, intervals = topk.rank_probabilities(scores, 223), topk.rank_intervals(scores)
    assert list(intervals) == ["median", "best", "worst"] and intervals.attrs["error"] < 1e-6
    for o in (mean.argmax(), sd.argmin(), sd.argmax()):
        np.testing.assert_allclose(table.loc[o], normal_ranks(mean, sd, o, 1500), atol=1e-8)
    assert (intervals == quantiles(table.to_numpy())).all(axis=None)
    for depth in (1, 20, 222):
        assert topk.rank_intervals(scores, depth=depth).equals(intervals.clip(upper=depth + 1))
    in_top = topk.top_k_probabilities(scores, 210)
    np.testing.assert_allclose(in_top, table.loc[:, :210].sum(axis=1), atol=1e-8)


def test_intervals_cover_simulated_ranks_as_often_as_they_say():
    rng = np.random.default_rng(0)
    sources = mixed_distributions(rng, 35)
    drawn = [np.full(4000, d) if isinstance(d, float) else d.rvs(4000, rng) for d in sources]
    ranks = stats.rankdata(-np.transpose(drawn) + rng.normal(0, 1e-12, (4000, 35)), axis=1)
    found = topk.rank_intervals(Scores.from_distributions(sources), level=0.8)
    best, worst = found["best"].to_numpy(), found["worst"].to_numpy()
    assert max((ranks < best).mean(axis=0).max(), (ranks > worst).mean(axis=0).max()) < 0.12
    assert min((ranks <= best).mean(axis=0).min(), (ranks >= worst).mean(axis=0).min()) > 0.08


@pytest.mark.parametrize(
    "make",
    [
        lambda n: Scores.known(np.zeros(n)),
        lambda n: Scores.normal(np.full(n, 1e9), 1e-5),
        lambda n: Scores.beta(np.full(n, 0.3), 0.3),
    ],
)
def test_identical_objects_are_uniform_over_the_ranks(make):
    found = topk.rank_intervals(make(50_000))
    assert found.drop_duplicates().to_numpy().tolist() == [[25_000, 1250, 48_750]]


def test_heavy_tails_are_ranked():
    scores = Scores.from_distributions([stats.cauchy(), stats.t(3), stats.pareto(0.5), 0.0])
    first = [topk.probability(scores, [o]) for o in range(4)]
    np.testing.assert_allclose(topk.rank_probabilities(scores, 4)[1], first, atol=1e-7)


def test_scores_that_never_meet_keep_their_places(monkeypatch):
    monkeypatch.setattr(rank_mesh, "_BATCH", 701)
    places = np.random.default_rng(0).permutation(3000)
    found = topk.rank_intervals(Scores.normal(-places, 0.01 * (places % 2)))
    assert (found.to_numpy() == places[:, None] + 1).all()
    shallow = topk.rank_intervals(Scores.normal(-places, 0.01 * (places % 2)), depth=9)
    assert shallow.equals(found.clip(upper=10))


@pytest.mark.parametrize("known", [False, True])
def test_the_stated_error_holds_when_the_work_is_cut_short(known, monkeypatch):
    lower, upper = paper_like(np.random.default_rng(0), 150)
    upper[:30] = lower[:30] if known else upper[:30]
    scores = Scores.uniform(lower, upper)
    fine = topk.rank_probabilities(scores, 150)
    monkeypatch.setattr(rank_integral, "_TOLERANCES", ())
    rough = topk.rank_probabilities(scores, 150)
    error = (rough - fine).cumsum(axis=1).abs().max(axis=None)
    assert 10 * fine.attrs["error"] < error < rough.attrs["error"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: topk.rank_intervals(s, 95), "level must be"),
        (lambda s: topk.rank_intervals(s, 1), "level must be"),
        (lambda s: topk.rank_probabilities(s, 10_000), "use rank_intervals"),
        (lambda s: topk.rank_intervals([1, 2]), "as a list"),
    ],
)
def test_bad_requests_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call(Scores.known(range(10_000)))


@pytest.mark.real
def test_hospitals_equal_the_plain_recursion(shared):
    table = pd.read_csv(shared / "data/scores/hospitals.csv")
    mean, sd = table["mean"].to_numpy(), table["sd"].to_numpy()
    o = sd.argmin()
    chances = normal_ranks(mean, sd, o, 500)
    assert topk.rank_intervals(table).iloc[o].tolist() == quantiles(chances[None])[0].tolist()
    k = quantiles(chances[None])[0, 0]
    assert topk.top_k_probabilities(table, k).iloc[o] == pytest.approx(chances[:k].sum(), abs=1e-7)
