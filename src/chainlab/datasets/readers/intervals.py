"""Bounds that may be a confidence interval and not the limits of a score."""

import re
from collections.abc import Mapping
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from chainlab.datasets.readers.header import Header, key
from chainlab.datasets.readers.numbers import Numbers
from chainlab.datasets.readers.table import Table

_CENTRE = re.compile(r"mean|estimate|score|average|avg|rating|value|effect|coef|ratio|point|cent")
_CONFIDENCE = re.compile(
    r"(^|[^a-z])(ci|cl|[lu]c[il]|hdi|hpd)([^a-z]|$)|conf|(?<!\d)9([059]|7.?5)(?!\d)"
)


def find_centre(header: Header, names: Mapping[str, str], named: Mapping[str, str]) -> int | None:
    """The place of a central value beside the bounds.

    That is the column for `mean` or `estimate`, or one called score, or else one whose numbers lie
    between the bounds. Where the user picked the bounds, a mere name is not enough.
    """
    for role in ("mean", "estimate", "score"):
        name = names.get(role, role)
        if header.has(name) and (role in named or "lower" not in named):
            return header.place(name)
    lower, upper = header.place(names["lower"]), header.place(names["upper"])
    if lower is None or upper is None:
        return None
    likely = []
    for place in header.unused(
        names[role] for role in ("id", "label", "lower", "upper") if role in names
    ):
        rows = [
            row for row in header.grid.head[header.start :] if max(lower, place, upper) < len(row)
        ]
        inside = [
            _roughly(row[lower]) <= _roughly(row[place]) <= _roughly(row[upper])
            for row in rows
            if row[place] and header.names[place]
        ]
        if 5 * sum(inside) > 4 * len(inside):
            likely.append((not _CENTRE.search(key(header.names[place])), place))
    return min(likely)[1] if likely else None


def _roughly(cell: str) -> float:
    cell = re.sub(r"[\s%']", "", cell).replace("\u2212", "-")
    try:
        return float(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))
    except ValueError:
        return np.nan


def check_hard(table: Table, rows: NDArray[np.bool_]) -> None:
    """Refuse bounds without a level if they have a centre or a confidence interval's names."""
    bounds = f"{table.names['lower']} and {table.names['upper']}"
    # Quartiles are no confidence interval, so their median raises no doubt.
    are_quartiles = re.search(r"(?i)((?<!\d)25|q1)(?!\d).* and .*((?<!\d)75|q3)(?!\d)", bounds)
    if "centre" in table and not are_quartiles and (beside := rows & ~table.blank("centre")).any():
        index, bounds = beside.argmax(), f"beside {table.names['centre']}, {bounds}"
    elif _CONFIDENCE.search(bounds.lower()):
        index = rows.argmax()
    else:
        return
    table.refuse(
        index,
        f"{bounds} may be a confidence interval or hard bounds. Set `level` to 0.95 for a 95% "
        "interval, or to 1 if the score cannot lie outside them.",
    )


def as_normal(table: Table, values: Numbers, level: float, alone: bool) -> tuple[Numbers, str]:
    """The normal scores that have these confidence intervals, and a phrase that says so.

    Intervals of ratios are symmetric in their logarithms, which rank the objects alike. They are
    taken so if no other form of score shares the table.
    """
    lower, upper = values["lower"], values["upper"]
    centre, phrase = (lower + upper) / 2, "their middles"
    if "centre" in values:
        centre = np.where(np.isnan(values["centre"]), centre, values["centre"])
        phrase = table.names["centre"]
        outside = (centre < lower) | (centre > upper)
        table.check(outside, "centre", "which is outside its interval. Correct the row.")
        if alone and (lower > 0).all():
            logs = np.log([lower, centre, upper])
            if _lopsidedness(lower, centre, upper) > max(0.05, 4 * _lopsidedness(*logs)):
                lower, centre, upper = logs
                phrase += ", all as logarithms, in which the intervals are symmetric"
    sd = (upper - lower) / (-2 * NormalDist().inv_cdf((1 - level) / 2))
    phrase = f"normal, from {100 * level:g}% confidence intervals around {phrase}"
    return {"mean": centre, "sd": sd}, phrase


def _lopsidedness(*rows: NDArray[np.float64]) -> float:
    lower, centre, upper = rows
    return float(np.abs(upper + lower - 2 * centre).sum() / ((upper - lower).sum() or 1))
