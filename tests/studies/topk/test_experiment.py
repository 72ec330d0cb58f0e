"""The experiment's tables and the verdicts, on planted runs whose answers are known."""

import math

import numpy as np
import pandas as pd
import pytest
from driver import CHECKOUT

from chainlab import topk
from chainlab.errors import InputError
from chainlab.report.claims import Evidence
from chainlab.studies.migration import upgrade
from chainlab.studies.registry import STUDIES
from chainlab.studies.topk import answers, exhibits, runs, summaries
from chainlab.studies.topk.claims import claims
from chainlab.workflow import config, layers

# For each sampler as the paper describes it: its last share of the optimum, evaluations and R-hat.
AS_PUBLISHED = {
    "soliman": (0.2, 100, 1.0),
    "swap": (0.5, 9999, 1.0),
    "swap_exp": (0.5, 5000, 3.0),
    "resample": (0.4, 300, 1.0),
    "resample_exp": (0.8, 200, math.inf),
    "resample_all": (0.9, 9000, 1.0),
}
OPPOSITE = {
    "soliman": (1.0, 9999, 2.0),
    "swap": (0.3, 90, 2.0),
    "swap_exp": (0.9, 50, 1.0),
    "resample": (0.6, 300, 1.0),
    "resample_exp": (0.5, 200, 1.0),
    "resample_all": (0.4, 999, 1.0),
}
SETTINGS = {"chains": 10, "samples": 10**6, "beta": 1e10}
GROWTH = {"n": [1000, 64_000], "k": [5, 40]}


def traces(
    samplers=AS_PUBLISHED, datasets=25, seeds=(0,), steps=100_000, early=0.9, estimator="equation5"
):
    rows = []
    for number in range(1, datasets + 1):
        for key, (share, evaluations, rhat) in samplers.items():
            share += 0.01 * (key == "swap") * (-1) ** number
            share += 0.1 * (key == "resample_all" and number <= 5)
            rhat += key == "soliman" and number <= 5
            best = [number * 1e-7 * part for part in (0.1, early * share, share, share)]
            trace = zip(
                [0, steps // 20, steps // 2, steps],
                [10, 50, evaluations, evaluations],
                best,
                best,
                [math.nan, 5, rhat, rhat],
                strict=True,
            )
            rows += [(estimator, number, key, seed, *row) for row in trace for seed in seeds]
    columns = [*summaries.RUN, "step", "evaluations", "probability", "reported", "rhat"]
    optima = pd.DataFrame({"dataset": range(1, 26), "probability": np.arange(1, 26) * 1e-7})
    return summaries.with_optima(pd.DataFrame(rows, columns=columns), optima)


def judged(*tables, paper=True, **settings):
    table = summaries.finals(pd.concat(tables))
    table = table.assign(key=table["sampler"], sampler="any label")
    table["number"] = table["dataset"] if paper else math.nan
    settings = SETTINGS | {"estimator": list(table["estimator"].unique())} | settings
    return claims(Evidence({"runs": table}, settings, {}, {}))


def verdicts(*tables, **settings):
    return [claim.finding.holds for claim in judged(*tables, **settings)]


def test_results_as_published_reproduce_every_claim_and_their_opposite_none():
    assert verdicts(traces()) == [True] * 12
    assert verdicts(traces(OPPOSITE, early=0.35)) == [False] * 12


def test_exact_pr_is_only_a_remark_whichever_estimator_comes_first():
    found = judged(traces(OPPOSITE, early=0.35, estimator="exact"), traces())
    assert [claim.finding.holds for claim in found] == [True] * 12
    assert all("With exact Pr in the samplers, it does not hold" in c.remark for c in found)
    assert found[0].evidence[0] == "figure4-samplers-equation5"
    assert len({claim.claim for claim in found}) == 12


def test_a_tie_is_called_one():
    best = judged(traces(AS_PUBLISHED | {"resample_exp": (0.92, 200, 3.0)}))[0].finding
    assert not best.holds and "tied with ReSampleEXP for place 1" in best.measured


def test_a_run_unlike_the_papers_decides_nothing():
    assert set(verdicts(traces(steps=3000))) == {None}
    assert set(verdicts(traces(datasets=4))) == {None}
    assert set(verdicts(traces(), samples=1000)) == {None}
    assert set(verdicts(traces(), paper=False)) == {None}
    assert set(verdicts(traces(estimator="exact"))) == {None}


def test_claims_about_samplers_that_did_not_run_are_left_out():
    (claim,) = judged(traces({key: AS_PUBLISHED[key] for key in ("swap", "swap_exp")}))
    assert claim.claim == "Neither of Swap and SwapEXP dominates the other"


def test_five_short_runs_decide_nothing_about_the_others_or_about_later_steps():
    found = verdicts(traces(datasets=5, steps=30_000))
    assert [place for place, holds in enumerate(found) if holds is None] == [1, 4, 7, 9]


@pytest.mark.parametrize(
    ("key", "times", "growth", "holds"),
    [
        ("swap", [100, 250, 180], GROWTH, True),  # a noisy machine
        ("swap", [100, 6400, 100], GROWTH, False),
        ("swap", [100, 100, 800], GROWTH, False),
        ("resample", [100, 9000, 100], GROWTH, True),
        ("resample", [100, 409_600, 100], GROWTH, False),
        ("swap", [100, 100, 100], {"n": [500, 1000], "k": [5, 40]}, None),
    ],
)
def test_growth_is_judged_by_its_order_not_by_the_machine(key, times, growth, holds):
    table = pd.DataFrame([[key, *times]], columns=["key", "ns at a", "ns at b", "ns at c"])
    none = pd.DataFrame(columns=["key", "dataset", "number"])
    settings = {"growth": growth, "estimator": ["exact"]}
    (claim,) = claims(Evidence({"runs": none, "table2-growth-timing": table}, settings, {}, {}))
    assert claim.finding.holds is holds


def test_wins_are_paired_by_data_set_and_seed():
    table = summaries.wins(summaries.finals(traces(seeds=(0, 1))))
    table = table.set_index(["sampler", "against"])[["wins", "ties", "losses"]]
    assert list(table.loc["swap", "swap_exp"]) == [24, 0, 26]
    same = summaries.wins(summaries.finals(traces({"a": (1, 99, 1), "b": (1 - 1e-7, 99, 1)})))
    assert same["ties"].tolist() == [25]


def test_an_answer_counts_only_from_the_evaluations_that_it_took():
    table = summaries.shares(traces()).query("against == 'evaluations' and sampler == 'soliman'")
    expected = np.select([table["effort"] < 50, table["effort"] < 100], [0.1, 0.18], 0.2)
    assert table["share"].to_numpy() == pytest.approx(expected)
    assert (table["effort"].min(), table["effort"].max()) == (10, 100)


def test_chains_stuck_apart_stay_infinite_in_the_mean_over_seeds():
    table = summaries.convergence(traces(seeds=(0, 1, 2)))
    assert set(table.query("sampler == 'resample_exp' and step == 100_000")["rhat"]) == {math.inf}


def test_the_heat_map_lists_contenders_in_order_under_labels_that_tell_them_apart():
    scores = topk.Scores.uniform([0, 5, 8, 2, 2], [1, 6, 9, 3, 4], ids=list("abcde"))
    text = answers.captions(scores.ids, ["Inn", "Inn", "Ritz", "Mill", "Dock"])
    table = answers.ranks_table(topk.rank_probabilities(scores, 3), 20, text)
    expected = {
        "object": ["Ritz", "Inn (b)", "Dock", "Mill"],
        "rank 1": [1.0, 0, 0, 0],
        "rank 2": [0, 1.0, 0, 0],
        "rank 3": [0, 0, 0.75, 0.25],
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected), atol=1e-6)


def configured(**settings):
    mine = {"format": "scores", "path": str(CHECKOUT / "examples/hotels.csv")}
    values = layers.combine(upgrade, (), others=[{"topk": settings, "datasets": {"mine": mine}}])
    return config.load(values, STUDIES).setups["topk"]


def test_own_data_alone_gets_its_ranking_and_nothing_generated():
    setup = configured(datasets=["mine"], per_dataset={"mine": {"k": 2, "lowest": True}})
    shown = exhibits.exhibits(setup)
    stems = ["intervals", "rank-intervals", "sequences", "set", "ranks"]
    assert [exhibit.name for exhibit in shown] == [*(f"{stem}-mine" for stem in stems), "optima"]
    assert all(exhibit.datasets == ["mine"] for exhibit in shown)
    assert runs.query(setup.settings, "mine") == {"k": 2, "lowest": True}
    sampled = configured(datasets=["mine"], per_dataset={"mine": {"sample": True}})
    assert exhibits.evidence(sampled) == []
    assert not any(e.source or "published" in e.caption for e in exhibits.exhibits(sampled))


def test_the_default_has_the_papers_25_data_sets_in_its_order():
    assert list(runs.summary(configured())["numbers"].values()) == list(range(1, 26))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"samplers": ["swapexp"]}, 'topk.samplers.0: .*"swap_exp"'),
        ({"own_samplers": {"x": {"path": "missing.py"}}}, "own_samplers.x.path: there is no such"),
        ({"own_samplers": {"SwapEXP": {"path": __file__}}}, "built in"),
        ({"chains": 1000, "steps": 10**6}, "chains x steps"),
    ],
)
def test_mistakes_in_the_config_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        configured(**settings)
