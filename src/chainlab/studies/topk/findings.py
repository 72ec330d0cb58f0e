"""The tests behind the paper's claims. Each takes one seed's runs under one estimator.

A run has the columns of `summaries.finals`, its sampler's `key` and its data set's `number`.
"""

import itertools

import numpy as np
import pandas as pd

from chainlab.report.claims import Finding
from chainlab.report.text import listed
from chainlab.studies.topk.methods import METHODS
from chainlab.studies.topk.summaries import TIE

MIXED = 1.1  # the usual bound on R-hat
OVERLAPPING = range(1, 6)  # the data sets whose intervals overlap most
_BOTH_KINDS = "needs some of data sets 1 to 5 and some of the others"


def _wide(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    return runs.pivot(index="number", columns="key", values=column)


def _label(key: object) -> str:
    return METHODS[str(key)].label


def placed(key: str, place: int, runs: pd.DataFrame, column: str = "reported") -> Finding:
    """Whether a sampler has that place alone, by `column` as a share of the optimum."""
    shares = (_wide(runs, column) / _wide(runs, "optimum")).mean()
    own, others = shares[key], shares.drop(key)
    better = int((others > own * (1 + TIE)).sum())
    tied = others.index[(others - own).abs() <= own * TIE]
    found = f"place {better + 1}"
    if len(tied):
        found = f"tied with {listed(map(_label, tied))} for {found}"
    found += f" at {own:.2f} of the optimum"
    if better:
        found += f" ({_label(shares.idxmax())} {shares.max():.2f})"
    return Finding(found, better == place - 1 and not len(tied))


def leads_most_where_overlapping(runs: pd.DataFrame) -> Finding:
    best = _wide(runs, "reported")
    lead = (best["resample_all"] / best.drop(columns="resample_all").max(axis=1)).map(np.log)
    first = lead.index.isin(OVERLAPPING)
    if first.all() or not first.any():
        return Finding(_BOTH_KINDS, None)
    there, elsewhere = np.exp([lead[first].mean(), lead[~first].mean()])
    found = f"{there:.2f} times the best other sampler there, and {elsewhere:.2f} elsewhere"
    return Finding(found, bool(there > max(1, elsewhere) * (1 + TIE)))


def _record(runs: pd.DataFrame, first: str, second: str) -> tuple[int, int, int]:
    """On how many data sets the first reports more, as much and less."""
    best = _wide(runs, "reported")
    won = int((best[first] > best[second] * (1 + TIE)).sum())
    lost = int((best[second] > best[first] * (1 + TIE)).sum())
    return won, len(best) - won - lost, lost


def weighting_helps_resample(runs: pd.DataFrame) -> Finding:
    won, tied, lost = _record(runs, "resample_exp", "resample")
    found = f"higher on {won} of {won + tied + lost}" + f", tied on {tied}" * bool(tied)
    return Finding(found, False if tied or lost else (won == 25 or None))


def swaps_are_alike(runs: pd.DataFrame) -> Finding:
    plain, tied, weighted = _record(runs, "swap", "swap_exp")
    found = f"{_label('swap')} higher on {plain}, {_label('swap_exp')} on {weighted}"
    found += f", tied on {tied}" * bool(tied)
    return Finding(found, min(plain, weighted) >= 0.2 * (plain + weighted))


def good_early(runs: pd.DataFrame) -> Finding:
    gain = (runs["early"] - runs["initial"]) / runs["optimum"]
    total = (runs["reported"] - runs["initial"]) / runs["optimum"]
    early = (gain.groupby(runs["key"]).sum() / total.groupby(runs["key"]).sum()).fillna(0)
    found = f"{early.min():.0%} ({_label(early.idxmin())}) to {early.max():.0%} of the gain"
    return Finding(found, bool(early.min() >= 0.5))


def _if_long_enough(runs: pd.DataFrame, steps: int, found: str, holds: bool) -> Finding:
    if runs["step"].min() < steps:
        return Finding(f"{found}, but before step {steps:,}", None)
    return Finding(found, bool(holds))


def mixes(column: str, steps: int, expected: bool, runs: pd.DataFrame) -> Finding:
    """Whether each sampler's chains have mixed on most data sets, or if not `expected`, none's."""
    rhat = _wide(runs, column)
    mixed = (rhat < MIXED).sum()
    counts = ", ".join(f"{count} ({_label(key)})" for key, count in mixed.items())
    holds = bool(((mixed > len(rhat) / 2) == expected).all())
    return _if_long_enough(runs, steps, f"mixed on {counts} of {len(rhat)}", holds)


def soliman_mixes_elsewhere(runs: pd.DataFrame) -> Finding:
    mixed = _wide(runs, "rhat")["soliman"] < MIXED
    first = mixed.index.isin(OVERLAPPING)
    if first.all() or not first.any():
        return Finding(_BOTH_KINDS, None)
    there, others = mixed[first], mixed[~first]
    found = (
        f"mixed on {there.sum()} of {len(there)} there, {others.sum()} of {len(others)} elsewhere"
    )
    return _if_long_enough(runs, 100_000, found, there.mean() <= 0.5 < others.mean())


def soliman_sees_least(runs: pd.DataFrame) -> Finding:
    counts = _wide(runs, "evaluations").mean()
    others = counts.drop("soliman")
    found = f"{counts['soliman']:,.0f} sequences ({_label(others.idxmin())} {others.min():,.0f})"
    return Finding(found, bool(counts["soliman"] < others.min()))


def by_published_time(keys: list[str]) -> list[str]:
    return sorted(keys, key=lambda key: METHODS[key].published["step seconds"])


def costs_in_order(runs: pd.DataFrame) -> Finding:
    """Whether the evaluations of Pr put the samplers in the order of Table 3's times."""
    counts = _wide(runs, "evaluations").mean()
    pairs = list(itertools.combinations(by_published_time(list(counts.index)), 2))
    wrong = [
        f"{_label(slow)} {'is tied with' if counts[slow] == counts[fast] else 'costs less than'} "
        + _label(fast)
        for fast, slow in pairs
        if counts[fast] >= counts[slow]
    ]
    found = f"{len(pairs) - len(wrong)} of {len(pairs)} pairs in the published order"
    return Finding(found + f" ({', '.join(wrong)})" * bool(wrong), not wrong)
