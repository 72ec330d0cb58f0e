"""The claims of Liu, Basu, Abdessalem and Bressan, judged under each way of computing Pr.

Only runs on the paper's data sets, at its n and k, count. A claim holds if it does for most seeds.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from chainlab.report.claims import Claim, Evidence

SIX = ["Soliman", "Swap", "SwapEXP", "ReSample", "ReSampleEXP", "ReSampleAll"]
METHODS = {
    "equation5": "source: Equation 5",
    "equation3": "source: Equation 3",
    "exact": "ours: exact Pr",
}
TIE = 1e-5
MIXED = 1.1  # the usual bound on R-hat
LEAST = {"data sets": 5, "chains": 10, "steps": 25_000}  # below these, a run is only a trial

Finding = tuple[bool | None, str]


@dataclass(frozen=True)
class Test:
    """A claim, and how to judge it from one seed's runs."""

    claim: str
    published: str
    rule: str
    judge: Callable[[pd.DataFrame], Finding]
    samplers: tuple[str, ...] = tuple(SIX)


def _wide(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    return runs.pivot(index="number", columns="sampler", values=column)


def _placed(sampler: str, place: int, column: str = "reported") -> Callable[..., Finding]:
    def judge(runs: pd.DataFrame) -> Finding:
        shares = (_wide(runs, column) / _wide(runs, "optimum")).mean()
        better, worse = shares > shares[sampler] * (1 + TIE), shares < shares[sampler] * (1 - TIE)
        found = f"place {better.sum() + 1} at {shares[sampler]:.2f} of the optimum"
        if better.any():
            found += f" ({shares.idxmax()} {shares.max():.2f})"
        return bool(better.sum() == place - 1 and worse.sum() == len(shares) - place), found

    return judge


def _weighting_helps_resample(runs: pd.DataFrame) -> Finding:
    best = _wide(runs, "reported")
    won = int((best["ReSampleEXP"] > best["ReSample"] * (1 + TIE)).sum())
    holds = False if won < len(best) else (won == 25 or None)
    return holds, f"higher on {won} of {len(best)}"


def _swaps_are_alike(runs: pd.DataFrame) -> Finding:
    best = _wide(runs, "reported")
    plain = int((best["Swap"] > best["SwapEXP"] * (1 + TIE)).sum())
    weighted = int((best["SwapEXP"] > best["Swap"] * (1 + TIE)).sum())
    holds = min(plain, weighted) >= 0.2 * (plain + weighted)
    return holds, f"Swap higher on {plain}, SwapEXP on {weighted} of {len(best)}"


def _good_early(runs: pd.DataFrame) -> Finding:
    gain = (runs["early"] - runs["initial"]) / runs["optimum"]
    total = (runs["reported"] - runs["initial"]) / runs["optimum"]
    early = (gain.groupby(runs["sampler"]).sum() / total.groupby(runs["sampler"]).sum()).fillna(0)
    return bool(early.min() >= 0.5), f"{early.min():.0%} ({early.idxmin()}) to {early.max():.0%}"


def _mixing(column: str, expected: bool, least_steps: int = 0) -> Callable[..., Finding]:
    def judge(runs: pd.DataFrame) -> Finding:
        rhat = _wide(runs, column)
        mixed = (rhat < MIXED).sum()
        found = ", ".join(f"{name} {count}" for name, count in mixed.items())
        found = f"mixed on: {found} of {len(rhat)}"
        if runs["step"].min() < least_steps:
            return None, f"the chains stop before step {least_steps:,}; by then {found}"
        return bool(((mixed > len(rhat) / 2) == expected).all()), found

    return judge


def _soliman_sees_least(runs: pd.DataFrame) -> Finding:
    counts = _wide(runs, "evaluations").mean()
    others = counts.drop("Soliman")
    found = f"{counts['Soliman']:,.0f} sequences ({others.idxmin()} {others.min():,.0f})"
    return bool(counts["Soliman"] < others.min()), found


_ORDER = "By the mean over data sets of the reported probability as a share of the optimum, it"
_MIXES = f"R-hat is under {MIXED}"
TESTS = [
    Test(
        "ReSampleAll is best in general",
        "place 1 of 6",
        f"{_ORDER} is first, with no tie",
        _placed("ReSampleAll", 1),
    ),
    Test(
        "ReSampleAll returns the most probable sequences",
        "place 1 of 6, by reported probability",
        "By the mean exact Pr of its answer as a share of the optimum, it is first, with no tie",
        _placed("ReSampleAll", 1, "probability"),
    ),
    Test(
        "ReSampleEXP is second best",
        "place 2 of 6",
        f"{_ORDER} is second, with no tie",
        _placed("ReSampleEXP", 2),
    ),
    Test(
        "Soliman's sampler is the worst",
        "place 6 of 6",
        f"{_ORDER} is last, with no tie",
        _placed("Soliman", 6),
    ),
    Test(
        "ReSampleEXP beats ReSample on all 25 data sets",
        "higher on 25 of 25",
        "It reports a higher probability on each; fewer data sets can only refute this",
        _weighting_helps_resample,
        ("ReSample", "ReSampleEXP"),
    ),
    Test(
        "Neither of Swap and SwapEXP dominates the other",
        "similar over the 25",
        "Each reports more than the other on at least a fifth of the data sets where they differ",
        _swaps_are_alike,
        ("Swap", "SwapEXP"),
    ),
    Test(
        "Every sampler reaches a good state within 5,000 steps",
        "slow gains after 5,000 steps",
        "Each sampler has by then half of its whole gain over the initial states, summed over data "
        "sets as shares of the optimum",
        _good_early,
    ),
    Test(
        "Swap, ReSample and ReSampleAll converge within 50,000 steps",
        "converged after 50,000 steps",
        f"For each, {_MIXES} at that step on most data sets",
        _mixing("rhat_halfway", True, 50_000),
        ("Swap", "ReSample", "ReSampleAll"),
    ),
    Test(
        "SwapEXP and ReSampleEXP do not converge well",
        "R-hat far above 1",
        f"For each, {_MIXES} at the last step on at most half of the data sets",
        _mixing("rhat", False),
        ("SwapEXP", "ReSampleEXP"),
    ),
    Test(
        "Soliman's sampler rarely finds a new sequence",
        "the cause given for its poor results and short steps",
        "It evaluates the fewest distinct sequences of the six, on average",
        _soliman_sees_least,
    ),
]


def _shortfall(runs: pd.DataFrame, settings: Mapping[str, Any], estimator: str) -> str:
    """Why these runs are too far from the paper's to decide anything, if they are."""
    sizes = {
        "data sets": runs["number"].nunique(),
        "chains": settings["chains"],
        "steps": runs["step"].min(),
    }
    short = [f"{sizes[name]:,} {name}" for name in LEAST if sizes[name] < LEAST[name]]
    if estimator != "exact" and settings["samples"] != 1_000_000:
        short.append(f"S = {settings['samples']:,}")
    if settings["beta"] != 1e10:
        short.append(f"beta = {settings['beta']:g}")
    return ", ".join(short)


def _decide(test: Test, runs: pd.DataFrame, settings: Mapping[str, Any], estimator: str) -> Finding:
    if runs.empty:
        return None, "no sampler ran on a data set of the paper's, at its n and k"
    if missing := [name for name in test.samplers if name not in set(runs["sampler"])]:
        return None, f"{', '.join(missing)} did not run"
    runs = runs[runs["sampler"].isin(test.samplers)]
    findings = {seed: test.judge(own) for seed, own in runs.groupby("seed")}
    measured = "; ".join(f"seed {seed}: {found}" for seed, (_, found) in findings.items())
    if short := _shortfall(runs, settings, estimator):
        return None, f"too far from the paper's set-up ({short}); {measured}"
    verdicts = [holds for holds, _ in findings.values()]
    measured = f"{runs['number'].nunique()} data sets, {runs['step'].min():,} steps; {measured}"
    if verdicts.count(True) > len(verdicts) / 2:
        return True, measured
    return (False if verdicts.count(False) >= len(verdicts) / 2 else None), measured


def claims(evidence: Evidence) -> list[Claim]:
    runs = evidence.tables.get("runs", pd.DataFrame(columns=["estimator", "number", "dataset"]))
    estimators = [name for name in METHODS if name in set(runs["estimator"])]
    # Of two data sets with one of the paper's settings, the first stands for it.
    chosen = runs.dropna(subset="number").drop_duplicates("number")["dataset"]
    runs = runs[runs["dataset"].isin(chosen)]
    found = []
    for test in TESTS:
        for estimator in estimators or evidence.settings["estimator"]:
            own = runs[runs["estimator"] == estimator]
            holds, measured = _decide(test, own, evidence.settings, estimator)
            rule = f"{test.rule}. This must hold for most seeds."
            found.append(
                Claim(test.claim, METHODS[estimator], test.published, measured, rule, holds)
            )
    return found
