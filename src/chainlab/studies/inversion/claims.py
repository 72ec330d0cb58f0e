"""The claims of the slides on inverting a chain."""

from collections.abc import Iterator

import pandas as pd

from chainlab.report.claims import Claim, Evidence

INVERSION = {"Wiki": 0.57, "Rest": 0.59, "Entree": 0.42, "Comedy": 0.36}
BASELINES = ["popularity", "uniform", "pagerank", "temperature"]
CLOSE = 0.05
SOURCE = "source: the slides' algorithm"


def claims(evidence: Evidence) -> list[Claim]:
    found: list[Claim] = []
    for row in INVERSION:
        dataset, rmse = _rmse_for(evidence, row)
        found += _about_inversion(evidence, row, dataset, rmse)
        if row == "Wiki":
            found.append(_about_baselines(evidence, dataset, rmse))
    return [*found, _converges(evidence), _disentangles(evidence)]


def _rmse_for(evidence: Evidence, row: str) -> tuple[str, pd.DataFrame]:
    """The data set that stands for a row of the slide, real if any is, and its RMSE by method."""
    table = evidence.tables["rmse"]
    table = table[table["RMSE"].notna()]
    table = table[table["slide row"] == row] if "slide row" in table else table.iloc[:0]
    names = sorted(table["dataset"].unique(), key=lambda name: evidence.origins[name] != "real")
    dataset = names[0] if names else ""
    return dataset, table[table["dataset"] == dataset].set_index("key")


def _fit_settings(evidence: Evidence, dataset: str) -> dict[str, object]:
    own = evidence.settings["per_dataset"].get(dataset, {})
    return evidence.settings["fit"] | {k: v for k, v in own.items() if v is not None}


def _inversions(evidence: Evidence, dataset: str, rmse: pd.DataFrame) -> dict[str, float]:
    """Inversion's RMSE by whose method gave it; on real data, by both where both were run."""
    fit = _fit_settings(evidence, dataset)
    slides = fit["solver"] == "slides" or fit["epsilon"] is not None
    added = [name for name in ("prior", "outside", "self_loops") if fit[name]]
    ours = f"ours: {'plain scaling' if fit['solver'] == 'scaling' else 'Newton'}"
    source = f"ours: the slides' algorithm with {', '.join(added)}" if added else SOURCE
    values = {source if slides else ours: rmse["RMSE"].get("inversion", float("nan"))}
    solvers = evidence.tables.get("solvers")
    if (
        solvers is not None
        and evidence.origins.get(dataset) == "real"
        and "inversion" in rmse.index
    ):
        run = solvers[(solvers["dataset"] == dataset) & (solvers["solver"] == "slides")]
        for value in run["RMSE"].dropna():
            values.setdefault(source, value)
    return values


def _about_inversion(
    evidence: Evidence, row: str, dataset: str, rmse: pd.DataFrame
) -> Iterator[Claim]:
    real = evidence.origins.get(dataset) == "real"
    where = dataset if real else f"only the look-alike {dataset}"
    for method, value in _inversions(evidence, dataset, rmse).items():
        measured = versus = f"Inversion was not run on {row} or a look-alike"
        lowest = close = None
        if pd.notna(value):
            spread = rmse.loc["inversion", "sd"]
            measured = f"{where}: {value:.3f} ± {spread:.3f}"
            versus = f"{measured}; not all four baselines were run"
            close = bool(abs(value - INVERSION[row]) <= CLOSE)
            if set(BASELINES) <= set(rmse.index):
                rival = rmse.loc[BASELINES, "RMSE"].idxmin()
                best, best_spread = rmse.loc[rival, ["RMSE", "sd"]]
                versus = f"{measured}; {rival} {best:.3f} ± {best_spread:.3f}"
                unweighted = rmse["unweighted"]
                if unweighted.idxmin() != "inversion":
                    versus += f"; without weighting by traffic, {unweighted.idxmin()} is lowest"
                lowest = bool(value + spread < best - best_spread)
        yield Claim(
            f"Inversion has the lowest RMSE on {row}",
            method,
            f"{INVERSION[row]}, below all four baselines",
            versus,
            "On the real data, Inversion is below the best baseline by more than their two "
            "standard deviations (over resamples of the sources) put together.",
            lowest if real else None,
        )
        if row != "Rest":  # private, so its figure can never be checked
            yield Claim(
                f"Inversion's RMSE on {row} is {INVERSION[row]} of Popularity's",
                method,
                str(INVERSION[row]),
                measured,
                f"On the real data, as we read the slides' graph, it is within {CLOSE} of that.",
                close if real else None,
            )


def _about_baselines(evidence: Evidence, dataset: str, rmse: pd.DataFrame) -> Claim:
    real, others = evidence.origins.get(dataset) == "real", BASELINES[1:]
    measured, holds = "not all three were run on Wiki or a look-alike", None
    if set(others) <= set(rmse.index):
        rows = rmse.loc[others]
        figures = ", ".join(f"{row.RMSE:.3f} ± {row.sd:.3f}" for row in rows.itertuples())
        measured = f"{dataset if real else f'only the look-alike {dataset}'}: {figures}"
        holds = bool(((rows["RMSE"] - rows["published"]).abs() <= CLOSE).all()) if real else None
    return Claim(
        "Uniform, PageRank and Temperature have the slide's RMSE on Wiki",
        "source: the baselines",
        "0.65, 0.83, 0.65",
        measured,
        f"On the real data, each is within {CLOSE} of the slide's figure.",
        holds,
    )


def _converges(evidence: Evidence) -> Claim:
    measured, holds = "the slides' algorithm was not run", None
    table = evidence.tables.get("solvers")
    if table is not None and len(runs := table[table["solver"] == "slides"]):
        done, epsilon = runs[runs["converged"]], evidence.settings["convergence"]["epsilon"]
        measured = f"ended on {len(done)} of {len(runs)} graphs within the iterations allowed"
        if len(done):
            measured += (
                f", after {done['iterations'].min():,} to {done['iterations'].max():,} rounds, "
                f"with total error up to {done['total error'].max():.2g} (one node's: up to "
                f"{done['residual'].max():.2g})"
            )
        if (done["total error"] > 2 * epsilon).any():
            holds = False
        elif len(done) == len(
            runs
        ):  # our cap is far below the slides' bound, so it refutes nothing
            holds = True
    return Claim(
        "Raising underweight scores converges on any consistent graph",
        SOURCE,
        "to within epsilon, in polynomial time",
        measured,
        "On every graph run, it ends with a total error of at most 2 epsilon.",
        holds,
    )


def _disentangles(evidence: Evidence) -> Claim:
    measured, holds = "needs Inversion and Popularity on data with planted scores", None
    table = evidence.tables.get("recovery")
    if table is not None and {"inversion", "popularity"} <= set(table["key"]):
        pairs = table.pivot(index="dataset", columns="key", values="rank correlation")
        pairs = pairs[["inversion", "popularity"]].dropna()
        if len(pairs):
            measured = "rank correlation with planted scores, against that of visits: " + "; ".join(
                f"{row.Index} {row.inversion:.2f}, {row.popularity:.2f}"
                for row in pairs.itertuples()
            )
            holds = bool((pairs["inversion"] > pairs["popularity"]).all())
    return Claim(
        "Scores tell quality from position (tested on planted scores)",
        next(iter(_inversions(evidence, "", evidence.tables["rmse"].iloc[:0]))),
        "stated as the aim; no figure",
        measured,
        "On every synthetic graph, scores follow the planted ones more closely than visits do.",
        holds,
    )
