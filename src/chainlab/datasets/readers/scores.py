"""Uncertain scores: intervals, means with errors, votes or star ratings."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, get_args

import numpy as np
import pandas as pd
from pydantic import Field

from chainlab.datasets.readers.numbers import Decimal, check_amounts, check_no_total, numbers
from chainlab.datasets.readers.table import (
    Header,
    Separator,
    Table,
    column_names,
    find_header,
    key,
)
from chainlab.datasets.readers.text import Encoding
from chainlab.errors import InputError

Role = Literal["id", "label", "lower", "upper", "mean", "sd", "wins", "losses", "stars"]

_PAIRS = [("lower", "upper"), ("mean", "sd"), ("wins", "losses")]
_STAR_PATTERNS = ["stars*", "star*", "*stars", "ratings*", "rating*"]
_USUAL_STARS = [pattern.replace("*", n) for pattern in _STAR_PATTERNS for n in "12345"]


def read_scores(
    path: Path,
    *,
    columns: dict[Role, str | list[str]] | None = None,
    prior: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1.0,
    separator: Separator | None = None,
    decimal: Decimal | None = None,
    encoding: Encoding = "utf-8",
) -> pd.DataFrame:
    """A row for each `id`: `lower, upper`, or `mean, sd`, or a beta's `a, b` on `lower, upper`.

    Votes and stars give the posterior of the mean, after `prior` imagined votes for each outcome.
    The column `stars` is a pattern in which * stands for the rating, or a list from worst to best.
    """
    if not 0 < prior < np.inf:
        raise InputError(f"prior must be a number above 0, not {prior}.")
    named: dict[str, str] = {
        role: name if isinstance(name, str) else ",".join(name)
        for role, name in (columns or {}).items()
    }
    names = column_names(get_args(Role), named)
    stars = named.get("stars", "")
    hints = [stars.replace("*", n) for n in "12345"] if "*" in stars else stars.split(",")
    header = find_header(path, [*names.values(), *hints, *_USUAL_STARS], separator, encoding)
    ratings = _star_columns(header, stars)
    forms = _forms(header, names, named, ratings)
    wanted = {role: names.get(role, role) for form in forms for role in form}
    wanted |= {role: name for role, (name, _) in ratings.items() if role in wanted}
    captions = {role: names[role] for role in ("id", "label") if role in names}
    table = header.read(captions | wanted, ["id", *wanted, *named.keys() & {"label"}])

    votes = all(form not in _PAIRS[:2] for form in forms)
    values = numbers(table, list(wanted), decimal, counts=votes)
    check_no_total(table, "id", values)
    frame = pd.DataFrame({"id": table.unique_labels("id").to_pandas()})
    if "label" in table:
        frame["label"] = table.captions("id").to_pandas()
    for form, rows in zip(forms, _rows_by_form(table, forms, values), strict=True):
        own = {role: values[role] for role in form}
        if rows.any():
            for name, column in _parameters(table, own, ratings, prior).items():
                frame[name] = np.where(rows, column, frame.get(name, np.nan))
    return frame


def _star_columns(header: Header, stars: str) -> dict[str, tuple[str, float]]:
    """A role for each column of star counts, with its name and the rating that it counts."""
    if stars and "*" not in stars:
        found = [(name.strip(), float(n)) for n, name in enumerate(stars.split(","), 1)]
    else:
        for pattern in [stars] if stars else _STAR_PATTERNS:
            before, _, after = map(re.escape, key(pattern).partition("*"))
            regex = rf"{before}(\d+(?:\.\d+)?)-?{after}{'?' * after.endswith('s')}"
            matches = ((name, re.fullmatch(regex, key(name))) for name in header.names)
            if found := [(name, float(match[1])) for name, match in matches if match]:
                break
    ratings = {f"{rating:g} stars": (name, rating) for name, rating in found}
    if len(ratings) == len(found) > 1:
        return ratings
    if stars:
        raise InputError(
            f'{header.path}: "{stars}" does not pick one column for each rating from '
            f"{', '.join(header.names)}. Give a pattern such as ratings_*, or the columns from "
            "worst to best."
        )
    return {}


def _forms(
    header: Header, names: Mapping[str, str], named: Mapping[str, str], stars: Mapping[str, object]
) -> list[tuple[str, ...]]:
    """The groups of columns that give scores: those the user named, or else those present."""
    chosen: list[tuple[str, ...]] = [pair for pair in _PAIRS if named.keys() & set(pair)]
    if chosen or "stars" in named:
        return chosen + [tuple(stars)] * ("stars" in named)
    present = {role for role, name in names.items() if header.has(name)}
    whole: list[tuple[str, ...]] = [pair for pair in _PAIRS if present >= set(pair)]
    if forms := whole + [tuple(stars)] * bool(stars):
        return forms
    for pair in _PAIRS:
        if present & set(pair):
            return [pair]  # Reading it names the missing half.
    raise InputError(
        f"{header.path}: there are no scores among the columns {', '.join(header.names)}. It "
        "needs id with lower and upper, mean and sd, wins and losses, or stars_1 to stars_5. "
        "Name your own in `columns`, as in id=Hotel,lower=Min,upper=Max."
    )


def _rows_by_form(
    table: Table, forms: list[tuple[str, ...]], values: dict[str, np.ndarray]
) -> np.ndarray:
    """Which rows use each form. Every row must fill exactly one."""
    used = np.array([np.any([~np.isnan(values[role]) for role in form], axis=0) for form in forms])
    if (twice := used.sum(axis=0) > 1).any():
        index = twice.argmax()
        first, second, *_ = (form[0] for form, use in zip(forms, used, strict=True) if use[index])
        table.refuse(
            index,
            f"both {table.names[first]} and {table.names[second]} are filled. Choose one form of "
            f"score by naming its `columns`, as in {first}={table.names[first]}.",
        )
    used[0] |= ~used.any(axis=0)
    for form, rows in zip(forms, used, strict=True):
        for role in form:
            empty = rows & np.isnan(values[role])
            table.check(empty, role, "but needs a number. Fill it or remove the row.")
    return used


def _parameters(
    table: Table, own: dict[str, np.ndarray], ratings: dict[str, tuple[str, float]], prior: float
) -> Mapping[str, np.ndarray | float]:
    if "lower" in own:
        if (swapped := own["lower"] > own["upper"]).any():
            index = swapped.argmax()
            lower, upper = (f"{table.names[role]} ({own[role][index]:.12g})" for role in own)
            who = table.show("id", index)
            table.refuse(index, f"{lower} is above {upper} for {who}. Swap them or remove the row.")
        return own
    check_amounts(table, {role: own[role] for role in own if role != "mean"}, filled=False)
    if "mean" in own:
        return own
    if "wins" in own:
        return {"a": own["wins"] + prior, "b": own["losses"] + prior}
    counts = np.column_stack(list(own.values()))
    return _mean_rating(counts + prior, np.array([ratings[role][1] for role in own]))


def _mean_rating(dirichlet: np.ndarray, ratings: np.ndarray) -> dict[str, np.ndarray | float]:
    """The beta with the mean and variance that the mean rating has under a Dirichlet posterior."""
    lowest, highest = ratings.min(), ratings.max()
    position = (ratings - lowest) / (highest - lowest)
    total = dirichlet.sum(axis=1)
    shares = dirichlet / total[:, None]
    mean, rest = shares @ position, shares @ (1 - position)
    variance = (shares * (position - mean[:, None]) ** 2).sum(axis=1) / (total + 1)
    size = mean * rest / variance - 1
    return {"a": mean * size, "b": rest * size, "lower": lowest, "upper": highest}
