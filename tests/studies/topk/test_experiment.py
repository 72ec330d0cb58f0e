"""The experiment's tables and the verdicts, on planted runs whose answers are known."""

import math

import numpy as np
import pandas as pd
import pytest
import yaml
from driver import CHECKOUT

from chainlab import topk
from chainlab.errors import InputError
from chainlab.report.claims import Evidence
from chainlab.studies.topk import answers
from chainlab.studies.topk import config as topk_jobs
from chainlab.studies.topk import exhibits as study
from chainlab.studies.topk import summaries as experiment
from chainlab.studies.topk.claims import claims
from chainlab.workflow import config as schema

# For each sampler as the paper describes it: its last share of the optimum, evaluations and R-hat.
AS_PUBLISHED = {
    "Soliman": (0.2, 100, 1.0),
    "Swap": (0.5, 9000, 1.0),
    "SwapEXP": (0.5, 5000, 3.0),
    "ReSample": (0.4, 300, 1.0),
    "ReSampleEXP": (0.8, 200, math.inf),
    "ReSampleAll": (1.0, 9999, 1.0),
}
SETTINGS = {"chains": 10, "samples": 10**6, "beta": 1e10, "estimator": "equation5"}


def traces(samplers=AS_PUBLISHED, datasets=25, seeds=(0,), steps=100_000, early=0.9):
    runs = []
    for number in range(1, datasets + 1):
        for name, (share, evaluations, rhat) in samplers.items():
            share += 0.01 * (name == "Swap") * (-1) ** number
            best = [number * 1e-7 * part for part in (0.1, early * share, share, share)]
            trace = {
                "step": [0, steps // 20, steps // 2, steps],
                "evaluations": [10, 50, evaluations, evaluations],
                "probability": best,
                "reported": best,
                "rhat": [math.nan, 5, rhat, rhat],
                "acceptance": [math.nan, 0.5, 0.5, 0.5],
            }
            run = {"estimator": "equation5", "dataset": number, "sampler": name, "trace": trace}
            runs += [run | {"seed": seed} for seed in seeds]
    return experiment.gather(runs, {number: number * 1e-7 for number in range(1, 26)})


def verdicts(table, paper=True, **settings):
    runs = experiment.finals(table)
    runs["number"] = runs["dataset"] if paper else math.nan
    return [c.holds for c in claims(Evidence({"runs": runs}, SETTINGS | settings, {}, {}))]


def test_results_as_published_reproduce_every_claim_and_their_opposite_none():
    assert verdicts(traces()) == [True] * 10
    opposite = {
        "Soliman": (1.0, 9999, 1.0),
        "Swap": (0.3, 90, 2.0),
        "SwapEXP": (0.9, 50, 1.0),
        "ReSample": (0.6, 300, 1.0),
        "ReSampleEXP": (0.5, 200, 1.0),
        "ReSampleAll": (0.4, 999, 1.0),
    }
    assert verdicts(traces(opposite, early=0.35)) == [False] * 10


def test_a_run_unlike_the_papers_decides_nothing():
    assert set(verdicts(traces(steps=3000))) == {None}
    assert set(verdicts(traces(datasets=4))) == {None}
    assert set(verdicts(traces(), samples=1000)) == {None}
    assert set(verdicts(traces(), paper=False)) == {None}
    assert set(verdicts(traces({"Swap": AS_PUBLISHED["Swap"]}))) == {None}
    assert {claim.holds for claim in claims(Evidence({}, SETTINGS, {}, {}))} == {None}


def test_five_short_runs_confirm_neither_all_25_nor_step_50_000():
    found = verdicts(traces(datasets=5, steps=30_000))
    assert [place for place, holds in enumerate(found) if holds is None] == [4, 7]


def test_wins_are_paired_by_data_set_and_seed():
    table = experiment.wins(experiment.finals(traces(seeds=(0, 1))))
    table = table.set_index(["sampler", "against"])[["wins", "ties", "losses"]]
    assert list(table.loc["Swap", "SwapEXP"]) == [24, 0, 26]
    same = experiment.wins(experiment.finals(traces({"a": (1, 99, 1), "b": (1 - 1e-7, 99, 1)})))
    assert same["ties"].tolist() == [25]


def test_an_answer_counts_only_from_the_evaluations_that_it_took():
    table = experiment.shares(traces()).query("against == 'evaluations' and sampler == 'Soliman'")
    expected = np.select([table["effort"] < 50, table["effort"] < 100], [0.1, 0.18], 0.2)
    assert table["share"].to_numpy() == pytest.approx(expected)
    assert (table["effort"].min(), table["effort"].max()) == (10, 100)


def test_chains_stuck_apart_stay_infinite_in_the_mean_over_seeds():
    table = experiment.convergence(traces(seeds=(0, 1, 2)))
    assert set(table.query("sampler == 'ReSampleEXP' and step == 100_000")["rhat"]) == {math.inf}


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
    values = yaml.safe_load((CHECKOUT / "config.yaml").read_text())
    values["datasets"]["mine"] = {"format": "scores", "path": str(CHECKOUT / "examples/hotels.csv")}
    return schema.load(values | {"topk": values["topk"] | settings})


def test_own_data_alone_gets_its_ranking_and_nothing_generated():
    config = configured(datasets=["mine"], per_dataset={"mine": {"k": 2, "lowest": True}})
    exhibits = study.exhibits(config)
    assert {"sequences-mine", "set-mine", "ranks-mine"} <= {exhibit.name for exhibit in exhibits}
    assert all(exhibit.datasets == ["mine"] for exhibit in exhibits)
    assert topk_jobs.query(config.topk, "mine") == {"k": 2, "lowest": True}
    unsampled = configured(datasets=["mine"], per_dataset={"mine": {"sample": False}})
    assert topk_jobs.run_files(unsampled.topk, "json") == study.evidence(unsampled) == []


def test_the_default_has_the_papers_25_data_sets_in_its_order():
    assert list(topk_jobs.summary_settings(configured())["numbers"].values()) == list(range(1, 26))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"samplers": ["swapexp"]}, 'topk.samplers.0: .*"swap_exp"'),
        ({"own_samplers": {"x": {"path": "missing.py"}}}, "own_samplers.x.path: there is no such"),
        ({"own_samplers": {"SwapEXP": {"path": __file__}}}, "built-in"),
        ({"chains": 1000, "steps": 10**6}, "chains x steps"),
    ],
)
def test_mistakes_in_the_config_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        configured(**settings)
