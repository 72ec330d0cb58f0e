"""The one way from a table of scores to what the questions take."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from chainlab.errors import InputError
from chainlab.topk.scores.columns import COLUMNS
from chainlab.topk.scores.draws import Draws
from chainlab.topk.scores.objects import Scores, Table

ScoresLike: TypeAlias = "Scores | Draws | Table"


def as_scores(table: ScoresLike, lowest: bool = False) -> Scores | Draws:
    """The scores that a table holds.

    Args:
        table: What `read_scores` returns, scores themselves, or what `Scores.from_frame` takes if
            it has no other column of numbers.
        lowest: Whether the lowest score ranks first.

    Example:
        >>> as_scores({"lower": [3, 4], "upper": [5, 6]}, lowest=True).upper
        array([-3., -4.])
    """
    if isinstance(table, Scores | Draws):
        scores = table
    elif not isinstance(table, Mapping) and not hasattr(table, "columns"):
        raise InputError(
            f"Scores cannot be given as a {type(table).__name__}. Build them with Scores.normal, "
            "Scores.draws or the like, or read a table with chainlab.datasets.read_scores."
        )
    elif not isinstance(table, Mapping) and getattr(table, "attrs", {}).get("draws"):
        scores = Scores.draws(table)
    else:
        scores = Scores.from_frame(table)
        _check_all_used(table)
    return scores.negated() if lowest else scores


def _check_all_used(table: Table) -> None:
    """Refuse another column of numbers, such as n, which may change what the scores mean."""
    for name in table if isinstance(table, Mapping) else table.columns:
        if name not in ("id", "label", *COLUMNS):
            values = np.asarray(table[name]).ravel()[:100].tolist()
            if any(type(value) in (int, float) and np.isfinite(float(value)) for value in values):
                raise InputError(
                    f'The column "{name}" holds numbers that may change what the scores mean. Read '
                    "the table with chainlab.datasets.read_scores(table), or leave that column out."
                )


def independent_scores(table: ScoresLike, lowest: bool = False) -> Scores:
    """As `as_scores`, for the paper's methods, which need each object's own distribution."""
    scores = as_scores(table, lowest)
    if isinstance(scores, Draws):
        raise InputError(
            "The paper's samplers and reference searches need independent scores, and these are "
            "joint draws. Leave the method out: `solve` counts the draws directly."
        )
    return scores
