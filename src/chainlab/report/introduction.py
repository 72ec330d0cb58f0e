"""What a study tells the report's reader, who may not have seen its source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainlab.report.text import listed

Tables = Mapping[str, pd.DataFrame]
"""The study's exhibits that are tables, by name."""


@dataclass(frozen=True)
class Term:
    """A word that the page explains where it first appears."""

    name: str
    meaning: str
    pattern: str = ""
    """A regular expression for its spellings, if `name` in either case is not enough."""


@dataclass(frozen=True)
class Finding:
    """A sentence for the first screen, and the name of the exhibit that it sums up."""

    text: str
    exhibit: str
    label: str = "Found"


@dataclass(frozen=True)
class Introduction:
    title: str
    question: str
    citation: str
    terms: Sequence[Term]
    answers: Callable[[Tables, str], Iterable[Finding]]
    """What was found on one data set of the user's."""
    comparison: Callable[[Tables, Sequence[str]], Iterable[Finding]]
    """How the methods compare on the other data sets."""
    opening: str = ""
    """The exhibit that must be read before any result."""


def lowest(rows: pd.DataFrame, column: str, label: str) -> str:
    """The `label` of the row whose `column` is lowest, or of all that tie for it."""
    best = rows.loc[np.isclose(rows[column], rows[column].min(), rtol=1e-5, atol=0), label]
    return listed(best) + " (tied)" * (len(best) > 1)


def lowest_by_dataset(rows: pd.DataFrame, column: str, label: str) -> str:
    """`lowest` on each data set, as in "A on x and y; B on z"."""
    places: dict[str, list[str]] = {}
    for dataset, own in rows.dropna(subset=column).groupby("dataset", sort=False):
        places.setdefault(lowest(own, column, label), []).append(str(dataset))
    return "; ".join(f"{method} on {listed(names)}" for method, names in places.items())
