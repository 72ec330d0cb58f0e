"""The LAMP study's verdicts, on planted tables whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from chainlab.report import claims
from chainlab.sequences.lamp import process
from chainlab.studies.lamp.exhibits import THEORY
from chainlab.studies.lamp.theory import Theory, misfit

SIZES = {"states": 3, "order": 3, "steps": 1000, "walks": 20, "seed": 0}
BEATS, FIRST_ORDER = "LAMP beats the LSTM on BrightKite", "LAMP turns first-order on Wikispeedia"
LONGER = "With 20 times the training, the LSTM beats LAMP on Last.fm"


@pytest.fixture(scope="module")
def theory():
    return {name: getattr(Theory(**SIZES), name)() for name in THEORY}


@pytest.fixture
def judged(theory, tmp_path):
    def judge(format, origin="real", theirs=30.0, first=0.95, events=1000, samples=(), **changed):
        rows = [("ngram", 1, 50), ("ngram", 6, 90), ("kneser_ney", 1, 50), ("kneser_ney", 6, 40)]
        rows += [("lamp_authors", 6, theirs)] * bool(theirs) + [("lamp", 6, 100.0)]
        rows += [("lstm_short", 0, 80), ("lstm_long", 0, 50)]
        weights = [first, *[(1 - first) / 5] * 5]
        tables = {
            "test_perplexity": pd.DataFrame(rows, columns=["key", "order", "perplexity"]),
            "lag_weights": pd.DataFrame({"key": np.repeat(["lamp_authors", "lamp"], 6)}),
            "sizes": pd.DataFrame({"train events": [events]}),
            "lstm_timing": pd.DataFrame({"key": ["lstm_short", "lstm_long"]}),
        }
        tables["lag_weights"]["weight"] = weights * 2
        tables["lstm_timing"]["training CPU seconds"] = [2.0, 7.0]
        tables = {name: t.assign(dataset="d", sd=np.nan) for name, t in tables.items()}
        for name, table in (tables | theory | changed).items():
            table.to_parquet(tmp_path / name)
        facts = {
            "tables": {name: tmp_path / name for name in tables | theory},
            "settings": {"order": 6, "lstm": {"steps": 1}, "theory": SIZES},
            "origins": {"d": origin},
            "formats": {"d": format},
            "samples": samples,
            "exhibits": ["lstm_timing"],
        }
        return claims.judge({"lamp": facts}).set_index("claim")

    return judge


@pytest.mark.parametrize(
    ("claim", "format", "changes", "verdict"),
    [
        (BEATS, "brightkite", {}, "reproduced"),
        (BEATS, "brightkite", {"theirs": 60.0}, "not reproduced"),
        (BEATS, "brightkite", {"samples": ["d"]}, "reproduced on a sample"),
        (BEATS, "brightkite", {"theirs": 60.0, "samples": ["d"]}, "not reproduced on a sample"),
        (BEATS, "brightkite", {"origin": "synthetic"}, claims.VERDICTS[None]),
        (BEATS, "brightkite", {"events": 10**6, "samples": ["d"]}, claims.VERDICTS[None]),
        (BEATS, "brightkite", {"theirs": None}, claims.VERDICTS[None]),
        (BEATS, "trails", {}, claims.VERDICTS[None]),
        (LONGER, "lastfm", {"theirs": 60.0}, "reproduced"),
        (FIRST_ORDER, "wikispeedia", {}, "reproduced"),
        (FIRST_ORDER, "wikispeedia", {"first": 0.6}, "not reproduced"),
        ("Naive n-grams overfit at higher orders", "lastfm", {}, "reproduced"),
        ("Kneser-Ney does use higher orders on Reuters", "reuters", {}, "reproduced"),
        (
            "Kneser-Ney struggles to use higher orders, except on text",
            "lastfm",
            {},
            "not reproduced",
        ),
    ],
)
def test_verdicts_follow_the_tables(judged, claim, format, changes, verdict):
    row = judged(format, **changes).loc[claim]
    assert row["verdict"] == verdict
    assert bool(row["reason"]) == (verdict == claims.VERDICTS[None])


def test_our_fit_is_a_remark_and_timings_stay_out_of_the_csv(judged):
    table = judged("brightkite")
    assert table.index.is_unique
    assert table.loc[BEATS, "remark"].startswith("With our fit, it does not hold")
    assert table.loc[BEATS, "evidence"] == ["lstm_timing"]
    longer = judged("lastfm").loc[LONGER]
    assert "3.5 times" in longer["timing"] and "timing" not in claims.COLUMNS


@pytest.mark.parametrize(
    ("claim", "table", "column", "wrong"),
    [
        ("LAMP has the steady state", "steady_state", "exact distance", 1e-3),
        ("A LAMP of order k is", "steady_state", "misfit of the order-k chain", 9.0),
        ("The exponent at time t", "exponents", "violations so far", 1),
        ("H(t)/t", "exponents", "limit", 0.9),
        ("LAMP's mixing time", "mixing", "distance", 1.0),
        ("No chain of order k - 1", "expressivity", "excess bits per item", 0.0),
    ],
)
def test_each_theorem_holds_and_could_fail(judged, theory, claim, table, column, wrong):
    def verdict(**changed):
        verdicts = judged("trails", **changed)["verdict"]
        return verdicts[verdicts.index.str.startswith(claim)].item()

    assert verdict() == "reproduced"
    assert verdict(**{table: theory[table].assign(**{column: wrong})}) == "not reproduced"


def test_the_misfit_is_a_z_score_that_sees_one_lag_too_many():
    matrix, rng = Theory(**SIZES).matrix, np.random.default_rng(0)
    window = process.window_distribution(np.array([0.6, 0.4]), matrix)

    def of(*weights):
        rows = matrix.cumsum(axis=1).__getitem__
        return misfit([process.walk(np.array(weights), rows, 0, 3000, rng)], window)

    scores = [of(0.6, 0.4) for _ in range(40)]
    assert abs(np.mean(scores)) < 0.5 and 0.6 < np.std(scores) < 1.4
    assert of(0.5, 0.3, 0.2) > 5
