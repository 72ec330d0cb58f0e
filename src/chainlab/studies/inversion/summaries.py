"""The study's tables, from the measurements of all data sets. Each has a column `dataset`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from chainlab.errors import InputError
from chainlab.inversion.assumptions import Assumption
from chainlab.inversion.estimation import TIED
from chainlab.studies.inversion.measures import MEASURES, WELL_PLACED, rank_correlation
from chainlab.workflow.results import Results

KEY = ["dataset", "method"]
POINTS = 600
NAMED = 5


def tables(results: Results, settings: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """Every summary, by name. `settings` are those of `runs.summary`."""
    names, methods, with_truth = (settings[key] for key in ("datasets", "methods", "planted"))
    runs, rankings = results.table("metrics"), results.by_dataset("scores")
    if runs.empty:  # no data set has observed transitions
        runs = pd.DataFrame(columns=[*KEY, "seed", "draw", "sample", *MEASURES])
        runs = runs.astype(dict.fromkeys(MEASURES, float))
    found = {
        "assumptions": results.table("assumptions").reindex(
            columns=["dataset", *Assumption._fields]
        ),
        "hidden_links": hidden_links(runs, names, methods),
        "graphs": stack(results.by_dataset("diagnosis")),
        "rmse": rmse(runs, names, methods, settings["published"]),
        "likelihood": likelihood(runs, names, methods),
        "quality": stack({name: quality(rankings[name]) for name in names}),
        "ranking": stack({name: leaders(rankings[name], settings["top"]) for name in names}),
    }
    found["rmse_bars"] = found["rmse"]
    if "traces" in results:
        traces = results.table("traces")
        found |= {"convergence": convergence(traces), "solvers": solvers(traces, runs)}
    if "what_if" in results:
        changed = results.by_dataset("what_if")
        found["what_if"] = stack(
            {n: movers(table, settings["top"]) for n, table in changed.items()}
        )
    if "theorems" in results:
        found["theorems"] = results.table("theorems").drop(columns="dataset")
    if with_truth:
        found["planted"] = stack({name: planted(rankings[name]) for name in with_truth})
        found["recovery"] = recovery(runs, with_truth, methods)
    return found


def sweep_rows(results: Results) -> pd.DataFrame:
    """Each run's measures on all observed transitions, and on those held out."""
    if (runs := results.table("metrics")).empty:
        raise InputError("The sweep's data sets have no observed transitions to compare with.")
    runs = _relative(runs)[runs["listed"]].set_index([*KEY, "seed"])
    names = {"rmse": "RMSE", "unweighted_rmse": "unweighted RMSE"}
    names |= {"log_likelihood": "log-likelihood", "recovery": "rank correlation"}
    names["recovery_of_all"] = "rank correlation, all nodes"
    whole, held_out = (
        runs.loc[runs["sample"] == sample, list(names)].rename(columns=names)
        for sample in ("all", "held out")
    )
    return whole.join(held_out.iloc[:, :3].add_prefix("held-out ")).reset_index()


def _relative(runs: pd.DataFrame) -> pd.DataFrame:
    """Both RMSEs over Popularity's on the same sample."""
    same, errors = ["dataset", "seed", "draw"], ["rmse", "unweighted_rmse"]
    reference = runs[same].merge(runs[runs["method"] == "popularity"], on=same, how="left")
    return runs.assign(
        **{
            e: runs[e].to_numpy() / reference[e].where(reference[e] > 1e-12).to_numpy()
            for e in errors
        }
    )


def _by_method(runs: pd.DataFrame, sample: str) -> DataFrameGroupBy:
    return runs[runs["sample"] == sample].groupby(KEY)


def _rows(
    columns: Mapping[str, pd.Series], datasets: Sequence[str], methods: Sequence[str]
) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([datasets, methods], names=KEY)
    return pd.DataFrame({name: by.reindex(index) for name, by in columns.items()}).reset_index()


def _noted(
    table: pd.DataFrame, measured: pd.Series, why: str = "no observed transitions to compare with"
) -> pd.DataFrame:
    """A data set with nothing measured keeps one row, which says why."""
    missing = ~table["dataset"].isin(measured)
    if not missing.any():
        return table
    table = table.assign(
        method=table["method"].where(~missing, ""),
        note=np.where(missing, why, ""),
    )
    return table.drop_duplicates(KEY).reset_index(drop=True)


def rmse(
    runs: pd.DataFrame,
    datasets: Sequence[str],
    methods: Sequence[str],
    published: Mapping[str, Mapping[str, Any]],
) -> pd.DataFrame:
    """`published` gives, by data set, the slide's `row` name and its figure for each method."""
    relative = _relative(runs)
    whole = _by_method(relative, "all")
    columns = {
        "RMSE": whole["rmse"].first(),
        "sd": _by_method(relative, "resample")["rmse"].std(),
        "unweighted": whole["unweighted_rmse"].first(),
    }
    table = _rows(columns, datasets, methods)
    if published:
        rows = [published.get(dataset, {}) for dataset in table["dataset"]]
        table["slide row"] = [row.get("row", "") for row in rows]
        table["published"] = [r.get(m, np.nan) for r, m in zip(rows, table["method"], strict=True)]
    return _noted(table, runs["dataset"])


def likelihood(runs: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]) -> pd.DataFrame:
    held_out = _by_method(_relative(runs), "held out")
    columns = {
        "in sample": _by_method(runs, "all")["log_likelihood"].first(),
        "held out": held_out["log_likelihood"].mean(),
        "sd": held_out["log_likelihood"].std(),
        "held-out RMSE": held_out["rmse"].mean(),
    }
    return _noted(_rows(columns, datasets, methods), runs["dataset"])


def recovery(runs: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]) -> pd.DataFrame:
    """Uniform, whose scores are all equal, has no correlation to show."""
    correlations = {"rank correlation": _by_method(runs, "all")["recovery"].first()}
    return _rows(correlations, datasets, [method for method in methods if method != "uniform"])


def hidden_links(
    runs: pd.DataFrame, datasets: Sequence[str], methods: Sequence[str]
) -> pd.DataFrame:
    """How well each method predicts the flows on links that it was fitted without."""
    runs = runs[(runs["sample"] == "hidden links") & runs["hidden"].notna()]
    hidden = runs.groupby(KEY)
    columns = {
        "links": hidden["hidden"].mean().round().astype("Int64"),
        "error": hidden["flow_error"].mean(),
        "sd": hidden["flow_error"].std(),
        "predicted over observed": hidden["flow_ratio"].mean(),
        "rank correlation": hidden["flow_correlation"].mean(),
    }
    return _noted(
        _rows(columns, datasets, methods), runs["dataset"], "no used link could be hidden"
    )


def convergence(traces: pd.DataFrame) -> pd.DataFrame:
    table = traces[["dataset", "solver", "iteration", "passes", "residual", "total_error", "lack"]]
    return table.rename(columns={"total_error": "total error"})


def solvers(traces: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    last = traces.drop_duplicates(["dataset", "solver"], keep="last").reset_index(drop=True)
    reference = runs[(runs["method"] == "popularity") & (runs["sample"] == "all")]
    popularity = reference[reference["rmse"] > 1e-12].groupby("dataset")["rmse"].first()
    table = convergence(last).rename(columns={"iteration": "iterations"})
    relative = last["rmse"] / popularity.reindex(last["dataset"]).to_numpy()
    return table.assign(converged=last["converged"], RMSE=relative)


def _named(ranking: pd.DataFrame) -> pd.DataFrame:
    names = ranking["label"] if "label" in ranking else ranking["node"]
    return ranking.assign(node=names.astype(str))


def leaders(ranking: pd.DataFrame, top: int) -> pd.DataFrame:
    """One data set's best-ranked nodes, then its most visited ones."""
    lists = {
        "best ranked": ranking[ranking["rank"].notna()].head(top),
        "most visited": ranking.nlargest(top, "visits"),
    }
    table = _named(pd.concat(lists, names=["list", None]).reset_index("list"))
    return table[["list", "node", "rank", "score", "lower", "upper", "visits", "position", "group"]]


def movers(visits: pd.DataFrame, top: int) -> pd.DataFrame:
    """The nodes whose visits a change of links moves most."""
    table = _named(visits).assign(change=visits["after"] - visits["before"])
    table = table.sort_values("change", key=lambda by: -by.abs().round(TIED), kind="stable")
    return table.head(top)[["node", "before", "after", "change"]]


def _sample(nodes: pd.DataFrame) -> pd.DataFrame:
    """Enough nodes to plot, each as likely to be among them as any other."""
    return nodes.sample(min(POINTS, len(nodes)), random_state=0)


def quality(ranking: pd.DataFrame) -> pd.DataFrame:
    """Score against position, for the ranked nodes of the busiest group that has any.

    `list` is "sample" for a random sample of them; the "best ranked" and "most visited" follow, to
    be named. `nodes` and `rank correlation` (Spearman's, of score with position) are over all.
    """
    ranked = ranking[ranking["rank"].notna()]
    ranked = ranked[ranked["group"] == ranked["group"].min()]
    lists = {
        "sample": _sample(ranked),
        "best ranked": ranked.nsmallest(NAMED, "rank"),
        "most visited": ranked.nlargest(NAMED, "visits"),
    }
    table = _named(pd.concat(lists, names=["list", None]).reset_index("list"))
    overall = {
        "nodes": len(ranked),
        "rank correlation": rank_correlation(ranked["score"], ranked["position"]),
    }
    return table[["list", "node", "rank", "group", "score", "visits", "position"]].assign(**overall)


def planted(ranking: pd.DataFrame) -> pd.DataFrame:
    """A random sample of the busiest group's nodes that were often on offer.

    `nodes` and the two correlations with the planted scores (Spearman's) are over all of those.
    """
    often = ranking["position"].round(TIED) >= WELL_PLACED
    busy = ranking[ranking["group"].eq(1).fillna(False) & often]
    overall = {
        f"{column} correlation": rank_correlation(busy[column], busy["planted"])
        for column in ("score", "visits")
    }
    return _sample(busy)[["node", "planted", "score", "visits"]].assign(nodes=len(busy), **overall)


def stack(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The data sets' tables as one."""
    return pd.concat(tables, names=["dataset", None]).reset_index("dataset").reset_index(drop=True)
