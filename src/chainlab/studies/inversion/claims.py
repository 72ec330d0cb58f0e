"""The claims of the slides on inverting a chain."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import pandas as pd

from chainlab.report.claims import NEEDS_REAL_DATA, Claim, Evidence, Finding
from chainlab.report.text import listed, number
from chainlab.studies.inversion.methods import METHODS

PUBLISHED = METHODS["inversion"].published
BASELINES = [key for key, method in METHODS.items() if method.published and key != "inversion"]
CLOSE = 0.05
SOURCE = "the slides' algorithm"
PRIVATE = "Rest"
_RESULTS: dict[str, Any] = {"source": 'Slides, "Results"', "evidence": ["rmse", "rmse_bars"]}
_FITTED = (
    "The slides do not define their RMSE. We chose ours because it comes closest to this row, so "
    "agreement here is no independent check."
)


def claims(evidence: Evidence) -> list[Claim]:
    """The claims whose methods ran."""
    found = [claim for row in PUBLISHED for claim in _on_row(evidence, row)]
    return [*found, *_converges(evidence), *_on_theorems(evidence), *_disentangles(evidence)]


def _rmse_for(evidence: Evidence, row: str) -> tuple[str, pd.DataFrame]:
    """The data set nearest to a row of the slide, and its RMSE by method.

    The real data comes first, then a sample of it, then a look-alike.
    """
    table = evidence.tables["rmse"]
    table = table[table["RMSE"].notna()]
    table = table[table["slide row"] == row] if "slide row" in table else table.iloc[:0]
    dataset = min(
        table["dataset"],
        key=lambda name: (evidence.origins[name] != "real", name in evidence.samples),
        default="",
    )
    return dataset, table[table["dataset"] == dataset].set_index("key")


def _inversions(evidence: Evidence, dataset: str, main: float) -> tuple[float | None, str]:
    """The RMSE of the slides' algorithm, if it ran as published, and what gave `main` if not it."""
    own = evidence.settings["per_dataset"].get(dataset, {})
    fit = evidence.settings["fit"] | {k: v for k, v in own.items() if v is not None}
    if added := [name for name in ("prior", "outside", "self_loops") if fit[name]]:
        return None, f"our settings ({listed(added)})"
    if fit["solver"] == "slides" or fit["epsilon"] is not None:
        return main, ""
    runs = _slides_runs(evidence)
    values = runs.loc[runs["dataset"] == dataset, "RMSE"].dropna()
    return next(iter(values), None), "our solver"


def _slides_runs(evidence: Evidence) -> pd.DataFrame:
    table = evidence.tables.get("solvers", pd.DataFrame(columns=["dataset", "solver", "RMSE"]))
    return table[table["solver"] == "slides"]


def _on_row(evidence: Evidence, row: str) -> Iterator[Claim]:
    dataset, rmse = _rmse_for(evidence, row)
    ran = set(evidence.tables["rmse"]["key"])

    def found(measured: str, holds: bool) -> Finding:
        """A look-alike is shown, but never counts."""
        if evidence.origins.get(dataset) == "real":
            return Finding(f"{dataset}: {measured}", bool(holds))
        shown = f"only the look-alike {dataset}: {measured}" if dataset else f"no {row} data"
        return Finding(shown, None, "the data is private" if row == PRIVATE else NEEDS_REAL_DATA)

    def lowest(value: float) -> Finding:
        rival = str(rmse.loc[BASELINES, "RMSE"].idxmin())
        best, spread, own = rmse["RMSE"][rival], rmse["sd"][rival], rmse["sd"]["inversion"]
        versus = "tied with" if abs(value - best) <= own + spread else "against"
        text = (
            f"{value:.3f} ± {own:.3f}, {versus} {best:.3f} ± {spread:.3f} ({METHODS[rival].label})"
        )
        return found(text, value + own < best - spread)

    def close(value: float) -> Finding:
        text = f"{value:.3f} ± {rmse['sd']['inversion']:.3f}"
        return found(text, abs(value - PUBLISHED[row]) <= CLOSE)

    def claim(text: str, published: str, rule: str, test: Any, caveat: str) -> Claim:
        finding, remark = found("", False), ""
        if dataset:
            main = rmse["RMSE"]["inversion"]
            slides, ours = _inversions(evidence, dataset, main)
            remark = test(main).aside(ours) if ours else ""
            if slides is not None:
                finding = test(slides)
            else:
                reason = finding.reason if finding.holds is None else f"needs {SOURCE}"
                finding = Finding(f"{SOURCE} gave no result on {dataset}", None, reason)
        remark, sample = f"{remark} {caveat}".strip(), dataset in evidence.samples
        return Claim(text, SOURCE, published, rule, finding, remark, **_RESULTS, on_sample=sample)

    fitted = _FITTED if row == "Wiki" else ""
    if {"inversion", *BASELINES} <= ran:
        plain = str(rmse.loc[["inversion", *BASELINES], "unweighted"].idxmin()) if dataset else ""
        yield claim(
            f"Inversion has the lowest RMSE on {row}",
            f"{PUBLISHED[row]}, below all four baselines",
            "On the real data, Inversion is below the best baseline by more than their two "
            "standard deviations (over resamples of the sources) put together.",
            lowest,
            f"Without weighting by traffic, {METHODS[plain].label} is lowest."
            if plain in BASELINES
            else "",
        )
    if "inversion" in ran and row != PRIVATE:
        yield claim(
            f"Inversion's RMSE on {row} is {PUBLISHED[row]} of Popularity's",
            str(PUBLISHED[row]),
            f"On the real data, as we read the slides' graph, it is within {CLOSE} of that.",
            close,
            fitted or "The slides do not say how they built this graph, so ours may differ.",
        )
    others = [key for key in BASELINES if key != "popularity"]
    if row == "Wiki" and set(others) <= ran:
        rows, published = rmse.reindex(others), [METHODS[key].published[row] for key in others]
        figures = ", ".join(f"{r.RMSE:.3f} ± {r.sd:.3f}" for r in rows.itertuples())
        baselines = Claim(
            f"{listed(METHODS[key].label for key in others)} have the slide's RMSE on Wiki",
            "the slides' baselines",
            ", ".join(map(str, published)),
            f"On the real data, each is within {CLOSE} of the slide's figure.",
            found(figures, bool(((rows["RMSE"] - published).abs() <= CLOSE).all())),
            fitted,
            **_RESULTS,
        )
        yield dataclasses.replace(baselines, on_sample=dataset in evidence.samples)


def _converges(evidence: Evidence) -> Iterator[Claim]:
    runs, epsilon = _slides_runs(evidence), evidence.settings["convergence"]["epsilon"]
    if runs.empty:
        return
    done, remark = runs[runs["converged"]], ""
    measured = f"ended on {len(done)} of {len(runs)} graphs within the iterations allowed"
    if len(done):
        measured += (
            f", after up to {done['iterations'].max():,} rounds, when no node lacked more than "
            f"{done['lack'].max():.3%} (epsilon is {epsilon:.3%})"
        )
        remark = (
            "The rule is one-sided: a node may get too many visits. The worst node was off by "
            f"{done['residual'].max():,.0%}, and the errors summed to as much as "
            f"{done['total error'].max() / epsilon:.1f} epsilon."
        )
    # Our cap on the iterations is far below the slides' bound, so reaching it refutes nothing.
    holds = False if (done["lack"] > epsilon).any() else (len(done) == len(runs) or None)
    yield Claim(
        "Raising underweight scores ends with no node underweight",
        SOURCE,
        "every node gets at least 1 - epsilon of its visits, in polynomial time",
        "On every graph run, it ends with no node lacking more than epsilon of its visits.",
        Finding(measured, holds, "the slides' algorithm needs more iterations"),
        remark,
        'Slides, "Proof of Convergence"',
        ["convergence", "solvers"],
    )


def _on_theorems(evidence: Evidence) -> Iterator[Claim]:
    if "theorems" not in evidence.tables:
        return
    table = evidence.tables["theorems"].set_index("check")

    def theorem(
        claim: str, slide: str, rule: str, checks: dict[str, str], remark: str = ""
    ) -> Claim:
        rows = table.loc[list(checks)]
        counts = zip(rows["held"], rows["cases"], checks.values(), strict=True)
        measured = "held on " + "; ".join(f"{held} of {n} graphs{of}" for held, n, of in counts)
        finding = Finding(measured, bool((rows["held"] == rows["cases"]).all()))
        source, method = f'Slides, "{slide}"', "the slides' model, on small random graphs"
        return Claim(claim, method, "a theorem", rule, finding, remark, source, ["theorems"])

    yield theorem(
        "A strongly connected graph with self-loops is consistent",
        "Feasibility",
        "For random visits on every such graph, the slides' algorithm finds a chain.",
        {"self_loops": ""},
    )
    yield theorem(
        "Any consistent graph has a chain with the given steady state",
        "Feasibility",
        "The slides' algorithm finds a chain exactly when a linear program finds a flow.",
        {"consistent": ""},
    )
    yield theorem(
        "The scores are unique up to scaling",
        "Main Theorem",
        "The slides state it for any consistent graph and any monotone, continuous, unbounded f. "
        "So in every case, the fitted scores are a multiple of the planted ones.",
        {
            "unique": " with f = w s and all nodes competing",
            "unique_groups": " with two groups that never compete",
            "unique_other_f": " with f = w + s",
        },
        "Each group of competing nodes can be scaled by itself. For an f such as w + s, the other "
        "solutions are not multiples. The slides may leave out conditions that their paper has.",
    )


def _disentangles(evidence: Evidence) -> Iterator[Claim]:
    table = evidence.tables.get("recovery")
    if table is None or not {"inversion", "popularity"} <= set(table["key"]):
        return
    pairs = table.pivot(index="dataset", columns="key", values="rank correlation")
    pairs = pairs[["inversion", "popularity"]].dropna()
    measured = "rank correlation with planted scores, against that of visits: " + "; ".join(
        f"{name} {number(round(scores, 2))} against {number(round(visits, 2))}"
        for name, scores, visits in pairs.itertuples()
    )
    holds = bool((pairs["inversion"] > pairs["popularity"]).all())
    yield Claim(
        "Scores tell quality from position (tested on planted scores)",
        "the slides' model",
        "stated as the aim; no figure",
        "On every synthetic graph, scores follow the planted ones more closely than visits do.",
        Finding(measured, holds) if len(pairs) else Finding("too few nodes to compare", None),
        source='Slides, "A Recommendation Chain"',
        evidence=["planted", "recovery"],
    )
