"""The study's summary tables, from a table with a row for each run of `experiments.measure`.

Besides its measures a run has `dataset`, `model`, `order` (0 if it has none), `fold`, `curve`
(the model was run at every order) and `headline` (this order goes into the tables).
"""

import pandas as pd

from chainlab.workflow.results import Results

KEYS = ["dataset", "model", "order"]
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
    lamps = runs[runs["headline"] & runs["curve"] & (runs["weights"].map(len) > 0)]
    rows = [
        (run.dataset, run.model, lag, weight)
        for run in lamps.itertuples()
        for lag, weight in enumerate(run.weights, 1)
    ]
    table = pd.DataFrame(rows, columns=["dataset", "model", "lag", "weight"])
    weights = table.groupby(["dataset", "model", "lag"], sort=False)["weight"]
    return weights.agg(weight="mean", sd="std").reset_index()


def comparison(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs[runs["headline"]].groupby(KEYS, sort=False)
    perplexities = ["test perplexity", "test perplexity, known items", "train perplexity"]
    table = groups[[*perplexities, "top-1 accuracy", "top-10 accuracy"]].mean()
    if groups.size().max() > 1:
        table.insert(1, "sd", groups["test perplexity"].std())
    table["parameters"] = groups["parameters"].mean().round().astype(int)
    return _blank_orders(table.reset_index())


def timing(runs: pd.DataFrame) -> pd.DataFrame:
    """The slides' table. Its runs also have `seconds` and `published`, which may be missing."""
    names = {
        "test perplexity": "test perplexity",
        "published": "published, on the authors' full data",
        "seconds": "training CPU seconds",
        "parameters": "parameters",
    }
    groups = runs[runs["headline"]].astype({"published": float}).groupby(KEYS[:2], sort=False)
    table = groups[list(names)].mean().round({"parameters": 0}).astype({"parameters": int})
    return table.rename(columns=names).dropna(axis=1, how="all").reset_index()


def sizes(runs: pd.DataFrame) -> pd.DataFrame:
    """Each data set's size, as the mean over its folds."""
    groups = runs.drop_duplicates(["dataset", "fold"]).groupby("dataset", sort=False)
    table = groups[["items", "train events", "test events"]].mean().round().astype(int)
    table["rare or unknown share"] = groups["rare or unknown share"].mean()
    return table.assign(folds=groups.size()).reset_index()


def _blank_orders(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(order=table["order"].astype("Int64").replace(0, pd.NA))
