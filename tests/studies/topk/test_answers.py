import numpy as np
import pandas as pd
import pytest

from chainlab.studies.topk.answers import ranking_tables

SETTINGS = {"k": 1, "sequences": 2, "objects": 2, "time_limit": 60}


def test_the_lowest_of_labelled_intervals():
    table = {
        "id": [7, 8, 9],
        "label": ["Inn", "Inn", "Hut"],
        "lower": [2, 1, 5],
        "upper": [4, 3, 6],
    }
    found = ranking_tables(table, lowest=True, **SETTINGS)
    assert found["intervals"].drop(columns="error").round(6).to_numpy().tolist() == [
        ["Inn (8)", 1, 1, 2, 0.875, False],
        ["Inn (7)", 2, 1, 2, 0.125, False],
        ["Hut", 3, 3, 3, 0, True],
    ]
    assert list(found["sequences"]) == ["place", "probability", "proved", "rank 1"]


def test_draws_come_with_their_errors_and_no_false_proof(tmp_path):
    wins = np.random.default_rng(0).permutation(100) < 55
    table = pd.DataFrame({"label": wins * 2.0, "id": 1.0, "c": -1.0})
    table.attrs["draws"] = True
    found = ranking_tables(table, lowest=False, **SETTINGS)
    for one in found.values():
        one.to_parquet(tmp_path / "table.parquet")
    assert found["intervals"]["object"].tolist() == ["label", "id", "c"]
    assert found["intervals"]["error"][0] == pytest.approx(0.05, abs=0.002)
    assert found["sequences"]["probability"].tolist() == pytest.approx([0.55, 0.45])
    assert not found["sequences"]["proved"].any() and not found["members"]["proved"].any()
