"""The tables of the paper's experiment, from the traces of many runs.

`traces` has the columns of `Sampling.trace`, the `RUN` columns, and the data set's `optimum`.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from chainlab.datasets.synthetic.scores import describe
from chainlab.workflow.results import Results

RUN = ["estimator", "dataset", "sampler", "seed"]
LAWS = ["median score", "width"]  # of a generated data set
TIE = 1e-5  # relative; above the error of exact Pr
EARLY_STEP, CONVERGED_STEP = 5_000, 50_000  # the steps that the paper's claims name


def distributions(
    scores: Mapping[str, pd.DataFrame], options: Mapping[str, Mapping[str, Any]]
) -> pd.DataFrame:
    """Table 1, from the generated data sets and the options that gave them."""
    return pd.DataFrame([{"dataset": n, **describe(scores[n], **options[n])} for n in scores])


def of_rankings(results: Results) -> dict[str, pd.DataFrame]:
    """The optima, and each ranked data set's answers."""
    names = {"intervals": "intervals", "sequences": "sequences", "members": "set", "ranks": "ranks"}
    return {"optima": results.table("optima")} | {
        f"{stem}-{dataset}": table
        for name, stem in names.items()
        for dataset, table in results.by_dataset(name).items()
    }


def of_samplers(
    results: Results, settings: Mapping[str, Any], laws: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The tables of the samplers' experiment.

    `settings` are those of `runs.summary`, and `laws` is Table 1.
    """
    if "traces" not in results:
        return {}
    traces = with_optima(results.table("traces"), results.table("optima"))
    runs = finals(traces)
    published = settings["step_seconds"] if len(laws) else {}  # they are for generated scores
    tables = {
        "reported-and-worth": reported_and_worth(runs),
        "samplers": overview(runs),
        "wins": wins(runs),
        "runs": runs.assign(number=runs["dataset"].map(settings["numbers"]).astype(float)),
        "table3-step-timing": step_times(results.table("timings"), published),
    }
    if len(laws):
        traces = traces.merge(laws[["dataset", *LAWS]], how="left")
    for estimator, suffix in settings["suffixes"].items():
        own = traces[traces["estimator"] == estimator]
        best, pairs = curves(own), settings["pairs"]
        tables |= {
            f"figure2-swap{suffix}": best[best["sampler"].isin(pairs["figure2"])],
            f"figure3-resample{suffix}": best[best["sampler"].isin(pairs["figure3"])],
            f"figure4-samplers{suffix}": best,
            f"figure5-convergence{suffix}": convergence(own),
            f"share-of-optimum{suffix}": shares(own),
        }
    if "growth" in results:
        growth = tables["table2-growth-timing"] = results.table("growth").drop(columns="dataset")
        growth.insert(1, "published worst case", growth["sampler"].map(settings["worst_cases"]))
    if "distance" in results:
        tables["distance-from-pr"] = results.table("distance").drop(columns="dataset")
    return tables


def sweep_rows(results: Results) -> pd.DataFrame:
    """Each run at its last step."""
    runs = finals(with_optima(results.table("traces"), results.table("optima")))
    runs["reported / optimum"] = runs["reported"] / runs["optimum"]
    names = {
        "sampler": "method",
        "probability": "worth",
        "share": "worth / optimum",
        "rhat": "R-hat",
    }
    measures = ["share", "reported / optimum", "probability", "reported", "optimum"]
    columns = [
        "dataset",
        "estimator",
        "sampler",
        "seed",
        *measures,
        "evaluations",
        "acceptance",
        "rhat",
    ]
    return runs[columns].rename(columns=names)


def with_optima(traces: pd.DataFrame, optima: pd.DataFrame) -> pd.DataFrame:
    """`traces` with each data set's `optimum`, and the answer's `share` of it."""
    optimum = traces["dataset"].map(optima.set_index("dataset")["probability"])
    return traces.assign(optimum=optimum, share=traces["probability"] / optimum)


def _spread(table: pd.DataFrame, keys: list[str], column: str) -> pd.DataFrame:
    """The mean of `column` over seeds, with the `lowest` and `highest`."""
    groups = table.groupby(keys, sort=False)[column]
    spread = groups.agg(["mean", "min", "max"]).set_axis([column, "lowest", "highest"], axis=1)
    # A mean by compensated summation turns infinities into NaN.
    spread.loc[np.isposinf(spread["highest"]), column] = np.inf
    return spread.reset_index()


def _with_laws(table: pd.DataFrame, traces: pd.DataFrame) -> pd.DataFrame:
    return table.merge(traces.filter(["dataset", *LAWS]).drop_duplicates("dataset"), how="left")


def curves(traces: pd.DataFrame) -> pd.DataFrame:
    """Figures 2 to 4: the best probability reported so far, by data set, sampler and step."""
    moved = traces[traces["step"] > 0]
    table = _spread(moved, ["dataset", "optimum", "sampler", "step"], "reported")
    table = table.rename(columns={"reported": "probability"})
    columns = ["dataset", "sampler", "step", "probability", "lowest", "highest", "optimum"]
    return _with_laws(table[columns], traces)


def convergence(traces: pd.DataFrame) -> pd.DataFrame:
    """Figure 5: R-hat by data set, sampler and step."""
    table = _spread(traces[traces["step"] > 1], ["dataset", "sampler", "step"], "rhat")
    return _with_laws(table, traces)


def finals(traces: pd.DataFrame) -> pd.DataFrame:
    """A row a run: its last state, and what it reported at the start and at the claims' steps."""

    def at(step: float) -> pd.DataFrame:
        return traces[traces["step"] <= step].groupby(RUN, sort=False).tail(1).set_index(RUN)

    table = at(np.inf)
    table["initial"], table["early"] = at(0)["reported"], at(EARLY_STEP)["reported"]
    table["rhat_halfway"] = at(CONVERGED_STEP)["rhat"]
    return table.reset_index()


def shares(traces: pd.DataFrame) -> pd.DataFrame:
    """The answer's mean share of the optimum over data sets, against steps and evaluations.

    At a number of evaluations, a run has the answer of its last row that used no more. A sampler's
    curve ends at the most that any of its runs used; a run that used fewer keeps its last answer.
    """
    parts = [traces[traces["step"] > 0].assign(against="steps", effort=lambda t: t["step"])]
    first = traces.loc[traces["step"] == 0, "evaluations"].max()
    for _, own in traces.groupby("sampler", sort=False):
        most = max(own["evaluations"].max(), first)
        grid = np.unique(np.geomspace(first, most, 40).round().astype(int))
        for _, run in own.groupby(["dataset", "seed"], sort=False):
            rows = np.searchsorted(run["evaluations"], grid, side="right") - 1
            parts.append(run.iloc[rows].assign(against="evaluations", effort=grid))
    keys = ["against", "sampler", "effort"]
    by_seed = pd.concat(parts).groupby([*keys, "seed"], sort=False)["share"].mean()
    return _spread(by_seed.reset_index(), keys, "share")


def overview(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each estimator and sampler, from `finals`."""
    runs = runs.assign(found=runs["share"] >= 1 - TIE, claimed=runs["reported"] / runs["optimum"])
    columns = {
        "runs": ("seed", "size"),
        "found the optimum": ("found", "sum"),
        "worth / optimum": ("share", "mean"),
        "reported / optimum": ("claimed", "mean"),
        "evaluations": ("evaluations", lambda counts: round(counts.mean())),
        "acceptance": ("acceptance", "mean"),
        "median R-hat": ("rhat", "median"),
    }
    return runs.groupby(["estimator", "sampler"], sort=False).agg(**columns).reset_index()


def wins(runs: pd.DataFrame) -> pd.DataFrame:
    """For each pair of samplers, how often the first's answer is worth more, as much or less."""
    rows = []
    for estimator, own in runs.groupby("estimator", sort=False):
        worth = own.pivot(index=["dataset", "seed"], columns="sampler", values="probability")
        for first, second in itertools.combinations(own["sampler"].unique(), 2):
            won = (worth[first] > worth[second] * (1 + TIE)).sum()
            lost = (worth[second] > worth[first] * (1 + TIE)).sum()
            rows.append((estimator, first, second, won, len(worth) - won - lost, lost))
    return pd.DataFrame(rows, columns=["estimator", "sampler", "against", "wins", "ties", "losses"])


def reported_and_worth(runs: pd.DataFrame) -> pd.DataFrame:
    """What each run under an estimator reported, beside its sequence's exact Pr."""
    noisy = runs[runs["estimator"] != "exact"].rename(columns={"probability": "worth"})
    return noisy[[*RUN, "reported", "worth", "optimum"]]


def step_times(timings: pd.DataFrame, published: Mapping[str, float]) -> pd.DataFrame:
    """Table 3, from a row a run with the `RUN` columns and `seconds` a step of one chain."""
    means = timings.groupby(["sampler", "estimator"], sort=False)["seconds"].mean() * 1e6
    table = means.unstack(sort=False).add_prefix("microseconds, ").rename_axis(columns=None)
    if published:
        table.insert(0, "published seconds", table.index.map(published).astype(float))
    return table.reset_index()
