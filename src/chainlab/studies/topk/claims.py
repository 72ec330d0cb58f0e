"""The claims of Liu, Basu, Abdessalem and Bressan, judged under their own estimator.

Only runs on the paper's data sets, at its n and k, count. A claim holds if it does for most seeds.
What exact Pr gives is a remark.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from chainlab.report.claims import TOO_SMALL, Claim, Evidence, Finding
from chainlab.report.text import counted, listed
from chainlab.studies.topk import findings
from chainlab.studies.topk.methods import METHODS

SIX = [key for key, method in METHODS.items() if "step seconds" in method.published]
"""The paper's samplers."""
ESTIMATORS = {"equation5": "Equation 5", "equation3": "Equation 3"}
LEAST = {"data set": 5, "chain": 10, "step": 25_000}  # below these, a run is only a trial
OTHER_SETTINGS = "the settings are not the paper's"
BOUNDS: dict[str, Callable[[int, int], float]] = {
    "O(1)": lambda n, k: 1,
    "O(n)": lambda n, k: n,
    "O(nk)": lambda n, k: n * k,
    "O(n log k)": lambda n, k: n * math.log(max(k, 2)),
}
SLACK = 4  # for caches and a busy machine; well below what one more factor of n or k would add


@dataclass(frozen=True)
class Test:
    """A claim, and how to judge it from one seed's runs. `{key}` stands for a sampler's label."""

    claim: str
    published: str
    rule: str
    judge: Callable[[pd.DataFrame], Finding]
    source: str
    evidence: Sequence[str]
    samplers: Sequence[str] = tuple(SIX)
    remark: str = ""


_ORDER = "By the mean over data sets of the reported probability as a share of the optimum, it"
_MIXES = f"R-hat is under {findings.MIXED}"
_FIGURE_4 = "Section 5.2, Figure 4", ["figure4-samplers", "samplers", "reported-and-worth"]
_FIGURE_5 = "Section 5.3, Figure 5", ["figure5-convergence"]
BEST = Test(
    "{resample_all} is best in general",
    "place 1 of 6",
    f"{_ORDER} is first, with no tie",
    partial(findings.placed, "resample_all", 1),
    *_FIGURE_4,
)
TESTS = [
    BEST,
    Test(
        "{resample_all}'s lead is clearest on data sets 1 to 5",
        '"especially obvious" there',
        "The geometric mean of its reported probability over the best other sampler's is above 1 "
        "on those data sets, and higher than on the others",
        findings.leads_most_where_overlapping,
        *_FIGURE_4,
    ),
    Test(
        "{resample_exp} is second best",
        "place 2 of 6",
        f"{_ORDER} is second, with no tie",
        partial(findings.placed, "resample_exp", 2),
        *_FIGURE_4,
    ),
    Test(
        "{soliman}'s sampler is the worst",
        "place 6 of 6",
        f"{_ORDER} is last, with no tie",
        partial(findings.placed, "soliman", 6),
        *_FIGURE_4,
    ),
    Test(
        "{resample_exp} beats {resample} on all 25 data sets",
        "higher on 25 of 25",
        "It reports a higher probability on each; fewer data sets can only refute this",
        findings.weighting_helps_resample,
        "Section 5.2, Figure 3",
        ["figure3-resample"],
        ["resample", "resample_exp"],
    ),
    Test(
        "Neither of {swap} and {swap_exp} dominates the other",
        "similar over the 25",
        "Each reports more than the other on at least a fifth of the data sets where they differ",
        findings.swaps_are_alike,
        "Section 5.2, Figure 2",
        ["figure2-swap"],
        ["swap", "swap_exp"],
    ),
    Test(
        "Every sampler reaches a good state within 5,000 steps",
        "slow gains after 5,000 steps",
        "Each sampler has by then half of its whole gain over the initial states, summed over data "
        "sets as shares of the optimum",
        findings.good_early,
        "Section 5.2",
        ["figure4-samplers", "share-of-optimum"],
    ),
    Test(
        "{swap}, {resample} and {resample_all} converge within 50,000 steps",
        "converged after 50,000 steps",
        f"For each, {_MIXES} at that step on most data sets",
        partial(findings.mixes, "rhat_halfway", 50_000, True),
        *_FIGURE_5,
        ["swap", "resample", "resample_all"],
    ),
    Test(
        "{swap_exp} and {resample_exp} do not converge well",
        "R-hat far above 1",
        f"For each, {_MIXES} at the last step on at most half of the data sets",
        partial(findings.mixes, "rhat", 0, False),
        *_FIGURE_5,
        ["swap_exp", "resample_exp"],
    ),
    Test(
        "{soliman}'s sampler converges, except on data sets 1 to 5",
        "converges well on the other 20",
        f"After 100,000 steps or more, {_MIXES} on at most half of those data sets and on most of "
        "the others",
        findings.soliman_mixes_elsewhere,
        *_FIGURE_5,
        ["soliman"],
    ),
    Test(
        "{soliman}'s sampler rarely finds a new sequence",
        "the cause given for its poor results and short steps",
        "It evaluates the fewest distinct sequences of the six, on average",
        findings.soliman_sees_least,
        "Section 5.2",
        ["samplers", "share-of-optimum"],
    ),
    Test(
        "The samplers' steps cost in the order of Table 3",
        " < ".join(f"{{{key}}}" for key in findings.by_published_time(SIX)),
        "The paper puts a step's time down to evaluating Pr, so the mean number of evaluations, "
        "which is the same on every machine, is in that order",
        findings.costs_in_order,
        "Section 5.3, Table 3",
        ["table3-step-timing", "samplers"],
        remark="Our estimator skips the draws that add nothing to its sum, so our seconds do not "
        "compare with the paper's.",
    ),
]


def _differences(runs: pd.DataFrame, settings: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """In what these runs are too small to decide anything, and in what else unlike the paper's."""
    sizes = {
        "data set": runs["number"].nunique(),
        "chain": settings["chains"],
        "step": int(runs["step"].min()),
    }
    other = [f"beta = {settings['beta']:g}"] if settings["beta"] != 1e10 else []
    if settings["samples"] != 1_000_000 and (runs["estimator"] != "exact").any():
        other.append(f"S = {settings['samples']:,}")
    return [counted(sizes[name], name) for name in LEAST if sizes[name] < LEAST[name]], other


def _decide(
    judge: Callable[[pd.DataFrame], Finding], runs: pd.DataFrame, settings: Mapping[str, Any]
) -> Finding:
    """The finding of most seeds."""
    if runs.empty:
        return Finding("no run on a data set of the paper's, at its n and k", None, OTHER_SETTINGS)
    by_seed = {str(seed): judge(own) for seed, own in runs.groupby("seed")}
    alike: dict[str, list[str]] = {}
    for seed, finding in by_seed.items():
        alike.setdefault(finding.measured, []).append(seed)
    measured = "; ".join(
        f"seed{'s' * (len(seeds) > 1)} {listed(seeds)}: {text}" for text, seeds in alike.items()
    )
    short, other = _differences(runs, settings)
    if short or other:
        reason = TOO_SMALL if short else OTHER_SETTINGS
        return Finding(f"{measured}; but with {listed(short + other)}", None, reason)
    verdicts = [finding.holds for finding in by_seed.values()]
    if verdicts.count(True) > len(verdicts) / 2:
        return Finding(measured, True)
    return Finding(measured, False if verdicts.count(False) >= len(verdicts) / 2 else None)


def _on_runs(evidence: Evidence) -> Iterator[Claim]:
    settings, runs = evidence.settings, evidence.tables["runs"]
    ran, estimators = set(runs["key"]), list(settings["estimator"])
    theirs = next((name for name in ESTIMATORS if name in estimators), "")
    suffixes = [f"-{name}" * (name != estimators[0]) for name in (theirs, "exact")]
    # Of two data sets with one of the paper's settings, the first stands for it.
    chosen = runs.dropna(subset="number").drop_duplicates("number")["dataset"]
    runs = runs[runs["dataset"].isin(chosen)]
    labels = {key: method.label for key, method in METHODS.items()}
    for test in (test for test in TESTS if set(test.samplers) <= ran):
        own = runs[runs["key"].isin(test.samplers)]
        noisy, exact = (own[own["estimator"] == name] for name in (theirs, "exact"))
        finding = Finding("only exact Pr was run", None, "needs the paper's estimator")
        if theirs:
            finding = _decide(test.judge, noisy, settings)
        remarks = [test.remark]
        if test is BEST and len(noisy):
            worth = _decide(partial(test.judge, column="probability"), noisy, settings)  # type: ignore[call-arg]
            remarks.append(worth.aside("the same answers scored by their exact Pr"))
        if len(exact):
            remarks.append(_decide(test.judge, exact, settings).aside("exact Pr in the samplers"))
        shown = [name + suffix for suffix in suffixes for name in test.evidence]
        yield Claim(
            test.claim.format_map(labels),
            f"the paper's samplers, with {ESTIMATORS[theirs or 'equation5']}",
            test.published.format_map(labels),
            f"{test.rule}. This must hold for most seeds.",
            finding,
            " ".join(filter(None, remarks)),
            test.source,
            list(dict.fromkeys([*shown, *test.evidence])),
        )


def _on_growth(evidence: Evidence) -> Claim:
    table, growth = evidence.tables["table2-growth-timing"], evidence.settings["growth"]
    table = table[table["key"].isin(SIX)].set_index("key")
    (n, *_, last_n), (k, *_, last_k) = growth["n"], growth["k"]
    beyond = []
    for key, (base, *ends) in zip(table.index, table.filter(like="ns at").to_numpy(), strict=True):
        bound = BOUNDS[METHODS[key].worst_case]
        allowed = [SLACK * base * b / bound(n, k) for b in (bound(last_n, k), bound(n, last_k))]
        if any(time > most for time, most in zip(ends, allowed, strict=True)):
            beyond.append(METHODS[key].label)
    measured = f"{len(table) - len(beyond)} of {counted(len(table), 'move')} within the bound"
    wide = last_n >= 4 * SLACK * n and last_k >= 2 * SLACK * k
    return Claim(
        "The time to propose a state grows no faster than Table 2 says",
        "the paper's moves",
        ", ".join(f"{METHODS[key].label} {METHODS[key].worst_case}" for key in table.index),
        f"As n grows {4 * SLACK} times or more, or k {2 * SLACK} times, the mean time grows by at "
        f"most {SLACK} times as much as the bound does.",
        Finding(measured + f"; not {listed(beyond)}" * bool(beyond), not beyond if wide else None),
        "The bounds are for the worst case, and our means can grow much more slowly.",
        "Section 5.3, Table 2",
        ["table2-growth-timing"],
    )


def claims(evidence: Evidence) -> list[Claim]:
    """The claims whose samplers ran."""
    timed = "table2-growth-timing" in evidence.tables
    return [*_on_runs(evidence), *([_on_growth(evidence)] if timed else [])]
