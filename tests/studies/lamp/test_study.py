"""The LAMP study's plan, claims and workflow."""

from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from driver import Project

from chainlab import sequences
from chainlab.data.trails import Trails
from chainlab.errors import InputError
from chainlab.report.claims import Evidence
from chainlab.studies.lamp import config as study
from chainlab.studies.lamp import summaries as tables
from chainlab.studies.lamp.claims import claims
from chainlab.studies.lamp.experiments import measure
from chainlab.studies.lamp.figures import MODELS as COLOURED
from chainlab.studies.lamp.theory import Theory
from chainlab.workflow import config as schema

DEFAULTS = yaml.safe_load((Path(__file__).parents[3] / "config.yaml").read_text())


def configured(**settings):
    return schema.load(DEFAULTS | {"lamp": DEFAULTS["lamp"] | settings})


def jobs(**settings):
    config = configured(**settings)
    named = {variant.label: name for name, variant in study.VARIANTS.items()}
    return {
        run["file"]: study.fit_settings(
            config.lamp, SimpleNamespace(**run | {"model": named[run["model"]]})
        )
        for run in study.runs(config)
    }


def test_every_variant_is_a_model_with_a_colour():
    for job in jobs(models=list(study.VARIANTS), datasets=["reuters-like"]).values():
        assert sequences.create(**job["model"]).name == job["model"]["name"]
    assert {variant.label for variant in study.VARIANTS.values()} == set(COLOURED)


def test_more_orders_and_seeds_leave_the_other_jobs_alone():
    before, after = jobs(), jobs(orders=[8, 1, 2, 3, 4, 5, 6], seeds=[1, 0])
    assert before.items() < after.items()
    assert not any("ngram" in file and "seed1" in file for file in after)


def test_folds_are_capped_by_the_data_set():
    files = jobs(datasets=["wikispeedia", "reuters"], models=["recency"], folds=3)
    assert [file.split("/")[0] for file in files] == ["wikispeedia"] * 3 + ["reuters"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["kneserney"]}, 'lamp.models.0: .*Did you mean "kneser_ney"'),
        ({"orders": [1000]}, "lamp.orders.0"),
        ({"iterations": 0.7}, "lamp.iterations"),
        ({"theory": DEFAULTS["lamp"]["theory"] | {"order": 9}}, "at most 4,096"),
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
    row = tables.perplexity(runs, "test").iloc[0]
    assert (row["perplexity"], row["sd"], row["runs"]) == (12, pytest.approx(8**0.5), 2)
    assert tables.lag_weights(runs)["weight"].tolist() == pytest.approx([0.7, 0.3])


@pytest.fixture(scope="module")
def theory():
    experiments = Theory(states=2, order=4, steps=1000, walks=20, seed=0)
    return {name: getattr(experiments, name)() for name in study.THEORY}


def verdicts(theory, format, origin="real", lamp=30.0, first=0.95, events=1000):
    name, ours = f"{format}-like" if origin == "synthetic" else "data", "LAMP, our fit"
    rows = [(ours, 6, lamp), ("LSTM, short", None, 80.0), ("LSTM, long", None, 50.0)]
    rows += [("Kneser-Ney", 1, 100.0), ("Kneser-Ney", 6, 70.0)]
    perplexity = pd.DataFrame(rows, columns=["model", "order", "perplexity"])
    weights = pd.DataFrame({"model": ours, "weight": [first, *[(1 - first) / 5] * 5]})
    measured = {"test_perplexity": perplexity, "lag_weights": weights}
    measured["sizes"] = pd.DataFrame({"train events": [events]})
    measured = {key: table.assign(dataset=name, sd=1.0) for key, table in measured.items()}
    evidence = Evidence(theory | measured, DEFAULTS["lamp"], {name: origin}, {name: format})
    return {claim.claim: claim.holds for claim in claims(evidence)}


@pytest.mark.parametrize(
    ("claim", "format", "changes", "holds"),
    [
        ("LAMP turns first-order on Wikispeedia", "wikispeedia", {}, True),
        ("LAMP turns first-order on Wikispeedia", "wikispeedia", {"first": 0.6}, False),
        ("LAMP turns first-order on Wikispeedia", "wikispeedia", {"origin": "synthetic"}, None),
        ("LAMP turns first-order on Wikispeedia", "trails", {}, None),
        ("LAMP learns decaying weights on BrightKite", "brightkite", {"first": 0.4}, True),
        ("LAMP learns decaying weights on BrightKite", "brightkite", {}, False),
        ("LAMP beats the LSTM on BrightKite", "brightkite", {}, True),
        ("LAMP beats the LSTM on BrightKite", "brightkite", {"lamp": 60.0}, False),
        ("LAMP beats the LSTM on BrightKite", "brightkite", {"events": 10**9}, None),
        ("The LSTM beats LAMP on Reuters", "reuters", {"lamp": 60.0}, True),
        ("The LSTM beats LAMP on Reuters", "reuters", {}, False),
        ("Kneser-Ney does use higher orders on Reuters", "reuters", {}, True),
        ("Kneser-Ney struggles to use higher orders, except on text", "lastfm", {}, False),
        ("Naive n-grams overfit at higher orders", "lastfm", {}, None),
    ],
)
def test_verdicts_follow_the_tables(theory, claim, format, changes, holds):
    assert verdicts(theory, format, **changes)[claim] is holds


def test_a_theorem_can_fail(theory):
    claim, wrong = "H(t)/t tends to 1/E[w]", {"exponents": theory["exponents"].assign(limit=0.25)}
    assert verdicts(theory, "trails")[claim] is True
    assert verdicts(theory | wrong, "trails")[claim] is False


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
    assert set(judged.loc["LAMP turns first-order on Wikispeedia", "verdict"]) == {"reproduced"}
