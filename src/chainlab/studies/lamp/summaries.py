"""The study's summary tables, from a table with a row for each run of `experiments.measure`.

Besides its measures a run has `dataset`, `model`, `order` (0 if it has none), `fold`, `curve`
(the model was run at every order) and `headline` (this order goes into the tables).
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from chainlab.studies.lamp.benchmark import PUBLISHED
from chainlab.workflow.results import Results

KEYS = ["dataset", "model", "order"]
RANKING = {
    "recall": "recall@10",
    "recall se": "recall se",
    "mrr": "MRR@10",
    "mrr se": "MRR se",
    "ndcg": "NDCG@10",
    "ndcg se": "NDCG se",
}
THEORY = ("steady_state", "exponents", "mixing", "expressivity")


def tables(results: Results) -> dict[str, pd.DataFrame]:
    """Every summary, by name."""
    runs = results.table("measures").assign(seconds=results.table("timings")["seconds"])
    return {
        "test_perplexity": perplexity(runs, "test"),
        "train_perplexity": perplexity(runs, "train"),
        "lag_weights": lag_weights(runs),
        "comparison": comparison(runs),
        "lstm_timing": timing(runs),
        "sizes": sizes(runs),
        "next_item": next_item(runs),
    } | {name: rows for name in THEORY for _, rows in results.each(name)}


def sweep_rows(results: Results) -> pd.DataFrame:
    """Each run's measures."""
    runs = results.table("measures").rename(columns={"model": "method"})
    first = ["dataset", "method", "fold", "seed", "test perplexity"]
    left_out = [*first, "order", "curve", "headline", "published", "weights"]
    return runs[first].join(runs.drop(columns=left_out))


def perplexity(runs: pd.DataFrame, part: str) -> pd.DataFrame:
    """The mean and standard deviation over folds and seeds; `part` is train or test."""
    values = runs.groupby([*KEYS, "curve"], sort=False)[f"{part} perplexity"]
    return _blank_orders(values.agg(perplexity="mean", sd="std", runs="size").reset_index())


def lag_weights(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean weight of each lag, for each LAMP at the tables' order."""
    lamps = runs[runs["headline"] & runs["curve"] & (runs["weights"].map(len) > 0)]
    rows = [
        (run["dataset"], run["model"], lag, weight)
        for run in lamps.to_dict("records")
        for lag, weight in enumerate(run["weights"], 1)
    ]
    table = pd.DataFrame(rows, columns=["dataset", "model", "lag", "weight"])
    weights = table.groupby(["dataset", "model", "lag"], sort=False)["weight"]
    return weights.agg(weight="mean", sd="std").reset_index()


def comparison(runs: pd.DataFrame) -> pd.DataFrame:
    """Every model's perplexities, accuracies and size, at the tables' order."""
    groups = runs[runs["headline"]].groupby(KEYS, sort=False)
    perplexities = ["test perplexity", "test perplexity, known items", "train perplexity"]
    table = groups[[*perplexities, "top-1 accuracy", "top-10 accuracy"]].mean()
    if groups.size().max() > 1:
        table.insert(1, "sd", groups["test perplexity"].std())
    table["parameters"] = groups["parameters"].mean().round().astype("Int64")
    return _blank_orders(table.reset_index())


def next_item(runs: pd.DataFrame) -> pd.DataFrame:
    """Ranking measures on the data sets with `split: last`, then any figures published for them.

    Measures and their standard errors, which are over trails, are means over the seeds.
    """
    rows: list[Mapping[Any, object]] = []
    tested = runs[runs["headline"] & runs["ndcg"].notna()] if "ndcg" in runs else runs[:0]
    for dataset, of_data in tested.groupby("dataset", sort=False):
        for model, seeds in of_data.groupby("model", sort=False):
            about = {"dataset": dataset, "model": model, "source": "measured", "note": ""}
            spread = {"NDCG sd over seeds": seeds["ndcg"].std()}
            rows.append(about | seeds[list(RANKING)].mean().to_dict() | spread)
        first = of_data.iloc[0]
        rivals = PUBLISHED.get((str(dataset).lower(), first["test events"]), [])
        for rival in rivals if first["seen items excluded"] else []:
            rows.append({"dataset": dataset, "source": "published", **rival._asdict()})
    columns = ["dataset", "model", "source", *RANKING, "NDCG sd over seeds", "note"]
    return pd.DataFrame(rows, columns=columns).rename(columns=RANKING)


def timing(runs: pd.DataFrame) -> pd.DataFrame:
    """The slides' table. Its runs also have `seconds` and `published`, which may be missing."""
    names = {
        "test perplexity": "test perplexity",
        "published": "published, on the authors' full data",
        "seconds": "training CPU seconds",
        "parameters": "parameters",
    }
    groups = runs[runs["headline"]].astype({"published": float}).groupby(KEYS[:2], sort=False)
    table = groups[list(names)].mean().round({"parameters": 0}).astype({"parameters": "Int64"})
    return table.rename(columns=names).dropna(axis=1, how="all").reset_index()


def sizes(runs: pd.DataFrame) -> pd.DataFrame:
    """Each data set's size, as the mean over its folds."""
    groups = runs.drop_duplicates(["dataset", "fold"]).groupby("dataset", sort=False)
    table = groups[["items", "train events", "test events"]].mean().round().astype(int)
    table["rare or unknown share"] = groups["rare or unknown share"].mean()
    return table.assign(folds=groups.size()).reset_index()


def _blank_orders(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(order=table["order"].astype("Int64").mask(table["order"] == 0))
