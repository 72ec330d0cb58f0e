"""The LAMP study's plan, measures and workflow."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from driver import CHECKOUT, Project

from chainlab import sequences
from chainlab.data.trails import Trails
from chainlab.errors import InputError
from chainlab.studies.lamp import runs, summaries
from chainlab.studies.lamp.experiments import measure
from chainlab.studies.lamp.methods import METHODS
from chainlab.studies.migration import upgrade
from chainlab.studies.registry import STUDIES
from chainlab.workflow import config, layers


def configured(presets=(), **settings):
    values = layers.combine(upgrade, presets, others=[{"lamp": settings}])
    return config.load(values, STUDIES).setups["lamp"]


def fits(presets=(), **settings):
    return [run for run in runs.runs(configured(presets, **settings)) if run.data]


def test_every_row_of_the_table_makes_the_model_of_its_module():
    for run in fits(models=list(METHODS), datasets=["reuters-like"]):
        assert type(sequences.create(**run.settings["model"])).__module__ == run.code[0]


def test_more_orders_and_seeds_leave_the_other_runs_alone():
    before, after = fits(), fits(orders=[8, 1, 2, 3, 4, 5, 6], seeds=[1, 0])
    assert {run.id for run in before} < {run.id for run in after}
    assert not any(run.method == "ngram" and run.about["seed"] for run in after)


def test_folds_are_capped_by_the_data_set():
    found = fits(datasets=["wikispeedia", "reuters"], models=["recency"], folds=3)
    assert [run.dataset for run in found] == ["wikispeedia"] * 3 + ["reuters"]


def test_the_next_item_preset_follows_the_benchmarks_protocol():
    assert runs.tests_last_items(configured(["next-item"])) == ["beauty", "lastfm-hetrec"]
    assert all(run.settings["exclude_seen"] for run in fits(["next-item"]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["kneserney"]}, 'lamp.models.0: .*Did you mean "kneser_ney"'),
        ({"orders": [1000]}, "lamp.orders.0"),
        ({"iterations": 0.7}, "lamp.iterations"),
        ({"theory": {"order": 9}}, "at most 4,096"),
    ],
)
def test_mistakes_fail_before_any_job(settings, message):
    with pytest.raises(InputError, match=message):
        configured(**settings)


def test_test_trails_do_not_reach_the_fit():
    train, models = [list("abcabd")] * 30, [sequences.Lamp(), sequences.Lamp()]
    for model, test in zip(models, [[list("abc")], [list("dxyxy")] * 50], strict=True):
        trails = Trails.from_sequences(train + test, [False] * 30 + [True] * len(test))
        measures, _ = measure(model, trails, 0, 1000, 100)
    pd.testing.assert_series_equal(*(model.predict(["d"]) for model in models), check_exact=True)
    assert (measures["rare or unknown share"], measures["top-10 accuracy"]) == (1, 0)


def test_tables_average_over_folds():
    common = {"dataset": "d", "model": "m", "order": 2, "curve": True, "headline": True}
    runs = pd.DataFrame(
        common | {"test perplexity": value, "weights": [first, 1 - first]}
        for value, first in [(10, 0.6), (14, 0.8)]
    )
    row = summaries.perplexity(runs, "test").iloc[0]
    assert (row["perplexity"], row["sd"], row["runs"]) == (12, pytest.approx(8**0.5), 2)
    assert summaries.lag_weights(runs)["weight"].tolist() == pytest.approx([0.7, 0.3])


def last_item_runs(dataset, users, exclude_seen=True):
    """Every user's last item is the second likeliest of those that she has not had."""
    lists = (
        [["a", "b", "x", "x"]] * 3 + [["a", "c", "x", "x"]] * 2 + [["d", "a", "c"]] * (users - 5)
    )
    trails = Trails(**vars(Trails.from_sequences(lists)) | {"last": True})
    measures, _ = measure(sequences.NGram(1), trails, 0, 100, 100, exclude_seen)
    return pd.DataFrame([measures | {"dataset": dataset, "model": "ngram", "headline": True}])


def test_only_last_items_are_tested_and_each_measure_has_its_error():
    measured = last_item_runs("mine", 100)
    assert measured[["test events", "rare or unknown share"]].values.tolist() == [[100, 0.05]]
    (row,) = summaries.next_item(measured).to_dict("records")
    assert (row["recall@10"], row["MRR@10"]) == (0.95, 0.475)
    assert row["NDCG@10"] == pytest.approx(0.95 / np.log2(3))
    assert row["recall se"] == pytest.approx((0.95 * 0.05 / 99) ** 0.5)


def test_published_figures_stand_only_beside_their_own_data_and_protocol():
    def published(*arguments):
        return summaries.next_item(last_item_runs(*arguments)).query("source == 'published'")

    assert "BSARec" in published("lastfm-hetrec", 1090)["model"].tolist()
    assert published("lastfm-hetrec", 1000).empty
    assert published("lastfm-hetrec", 1090, False).empty
    assert published("mine", 1090).empty


@pytest.mark.slow
def test_own_data_and_an_own_model_go_through_the_workflow(tmp_path):
    project, target = Project(tmp_path), "results/summaries/lamp/comparison.parquet"
    mine = tmp_path / "mine.py"
    mine.write_text((CHECKOUT / "examples/popular_next.py").read_text())
    museum = {"format": "trails", "path": str(CHECKOUT / "examples/museum-trails.txt")}
    lamp = {"datasets": ["museum"], "models": ["lamp", "first_order"], "orders": [], "order": 1}
    config = {"studies": ["lamp"], "datasets": {"museum": museum | {"ends": True}}}
    project.configure(config | {"lamp": lamp | {"models": ["lamp"]}})
    project.run(target)
    # More models must reach the table, though it exists.
    project.configure(config | {"lamp": lamp | {"own_models": {"mine": {"path": "mine.py"}}}})
    assert project.planned()["save_model_lamp"] == 2
    project.run(target, "results/models/museum/lamp.model")
    table = pd.read_parquet(tmp_path / target).set_index("key")["test perplexity"]
    assert table["lamp"] == table["first_order"]
    assert table["mine"] == pytest.approx(table["lamp"], rel=0.1)
    predict = ["predict", project.results / "models/museum/lamp.model", "home", "--json"]
    answer = json.loads(subprocess.check_output([sys.executable, "-m", "chainlab", *predict]))
    assert len(answer["next"]) == 10
    assert not answer["assumes_the_trail_goes_on"]

    mine.write_text("def fit(trails):\n    return lambda history: {'home': 2}\n")
    assert "mine.py: predict(['" in project.run(target, succeeds=False)


@pytest.mark.slow
def test_the_smallest_own_trails_reach_the_report(tmp_path):
    (tmp_path / "mine.txt").write_text("home cart pay\nhome $a$ cart\n")
    project = Project(tmp_path)
    project.configure(
        {
            "studies": ["lamp"],
            "datasets": {"mine": {"format": "trails", "path": "mine.txt"}},
            "lamp": {"datasets": ["mine"], "models": ["blend"]},
        }
    )
    project.run("report", presets=["quick"])
    table = pd.read_csv(project.results / "tables/lamp/comparison.csv")
    assert table[["dataset", "data", "model"]].values.tolist() == [["mine", "real", "Blend"]]
    assert 1 < table["test perplexity"].item() < 100
    assert "mine" in (project.results / "report.html").read_text()


@pytest.mark.real
def test_wikispeedia_gives_the_perplexity_curve(shared, tmp_path):
    project = Project(tmp_path)
    project.configure(
        {
            "studies": ["lamp"],
            "datasets": {"wikispeedia": {"path": str(shared / "data/wikispeedia")}},
            "lamp": {
                "datasets": ["wikispeedia"],
                "orders": [1],
                "models": ["lamp", "lamp_authors"],
            },
        }
    )
    project.run("report")
    curve = pd.read_csv(project.results / "figures/lamp/test_perplexity.csv")
    ours, authors = curve["perplexity"].to_numpy().reshape(2, 2)
    # The authors' program gave 44.74 on another tenth; folds differ by some 5%.
    assert authors == pytest.approx(44.74, rel=0.1)
    assert (ours < 0.95 * authors).all()
    judged = pd.read_csv(project.results / "claims.csv").set_index("claim")
    assert judged.loc["LAMP turns first-order on Wikispeedia", "verdict"] == "reproduced"
