"""Uncertain scores: intervals, means with errors, votes, star ratings or joint draws."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Unpack, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from chainlab import checks
from chainlab.datasets.events import Mask
from chainlab.datasets.readers import intervals
from chainlab.datasets.readers.draws import read_draws
from chainlab.datasets.readers.header import Header, column_names, find_header, key
from chainlab.datasets.readers.numbers import Numbers, check_amounts, check_no_total, numbers
from chainlab.datasets.readers.options import FileOptions, Source, check_settings
from chainlab.datasets.readers.table import Table
from chainlab.errors import InputError

Role = Literal[
    "id", "label", "lower", "upper", "mean", "estimate", "sd", "se", "n",
    "wins", "losses", "successes", "trials", "stars",
]  # fmt: skip
Form = tuple[str, ...]

_BOUNDS = ("lower", "upper")
_NORMALS = [(centre, spread) for centre in ("mean", "estimate") for spread in ("sd", "se")]
_PAIRS: list[Form] = [
    _BOUNDS,
    *_NORMALS,
    ("wins", "losses"),
    ("successes", "trials"),
    ("wins", "trials"),
]
_STAR_PATTERNS = ["stars*", "star*", "*stars", "ratings*", "rating*"]
_USUAL_STARS = [pattern.replace("*", n) for pattern in _STAR_PATTERNS for n in "12345"]
_NO_SCORE = "which is not a number. Fill it, or set `skip_missing`, which leaves such rows out."
_MISSING = r"(?i)^(|na|n/a|#n/a|nan|null|none|\.|-+|\?|\x{2013}|\x{2014})$"


def read_scores(
    path: Source,
    *,
    columns: dict[Role, str | list[str]] | None = None,
    level: Annotated[float, Field(gt=0, le=1)] | None = None,
    prior: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1.0,
    draws: bool = False,
    skip_missing: bool = False,
    **options: Unpack[FileOptions],
) -> pd.DataFrame:
    """Read a table of uncertain scores.

    Args:
        path: A file, or a pandas, polars or Arrow frame.
        columns: The name or the position, from 1, of each role's column. `stars` is a pattern in
            which * stands for the rating, or a list from worst to best.
        level: `lower, upper` are a confidence interval of this level, or hard bounds if it is 1.
        prior: The imagined votes for each outcome or star.
        draws: Each row is a joint draw, and each column an object.
        skip_missing: Leave out the rows that lack a score.
        **options: How the file is written. docs/data.md lists the settings.

    Returns:
        A frame that `solve` takes as it is, with a row for each `id`: `lower, upper` (uniform),
        `mean, sd` (normal), or `a, b` (beta, on `lower, upper` if those are filled). With `draws`
        it has a column for each object, and `attrs["draws"]` is true.

    Example:
        >>> table = pd.DataFrame({"id": ["a"], "mean": [5.0], "lower": [3.04], "upper": [6.96]})
        >>> read_scores(table, level=0.95).round(2).to_dict("records")
        [{'id': 'a', 'mean': 5.0, 'sd': 1.0}]
    """
    check_settings(options, FileOptions.__annotations__)
    checks.number("prior", prior, above=0)
    if level is not None:
        checks.number("level", level, above=0, most=1)
    if draws:
        if columns or level or skip_missing:
            raise InputError("With `draws`, `columns`, `level` and `skip_missing` have no effect.")
        return read_draws(path, options)
    named: dict[str, str] = {
        role: ",".join(map(str, name)) if isinstance(name, list | tuple) else str(name)
        for role, name in (columns or {}).items()
    }
    names = column_names(get_args(Role), named)
    stars = named.get("stars", "")
    hints = [stars.replace("*", n) for n in "12345"] if "*" in stars else stars.split(",")
    header = find_header(
        path, [*names.values(), *filter(None, hints), *_USUAL_STARS], named, options
    )
    ratings = _star_columns(header, stars)
    forms = _forms(header, names, named, ratings)
    if level and _BOUNDS not in forms:
        raise InputError(f"{header.where}: `level` has no effect without lower and upper.")
    wanted = {role: names.get(role, role) for form in forms for role in form}
    wanted |= {role: name for role, (name, _) in ratings.items() if role in wanted}
    extra = _extra_columns(header, names | wanted, named, forms)
    captions = {role: names[role] for role in ("id", "label") if role in names}
    found = header.with_index("id", captions | wanted | extra)
    table = header.read(found, ["id", *wanted, *named.keys() & {"label", "n"}])

    description = {}
    if skip_missing:
        table, description["rows skipped"] = _with_scores(table, forms)
    table.labels("id")
    roles = [*wanted, *["centre"] * ("centre" in table and (level or 1) < 1)]
    values = _numbers(table, roles, forms)
    check_no_total(table, "id", values)
    table.unique_labels("id")
    frame = pd.DataFrame({"id": table.series("id")})
    if "label" in table:
        frame["label"] = table.captions("id").to_pandas()
    phrases = []
    for form, rows in zip(forms, _rows_by_form(table, forms, values), strict=True):
        if not rows.any():
            continue
        own = {role: values[role] for role in form}
        if form == _BOUNDS:
            parameters, phrase = _bounds(table, values, rows, level)
        else:
            parameters, phrase = _parameters(table, own, ratings, prior)
        phrases.append(phrase)
        for name, column in parameters.items():
            frame[name] = np.where(rows, column, frame.get(name, np.nan))
    used = table.describe("id", *["label"] * ("label" in table), *roles)
    frame.attrs["description"] = {"table": used, "scores": "; ".join(phrases)} | description
    return frame


def _extra_columns(
    header: Header, names: Mapping[str, str], named: Mapping[str, str], forms: list[Form]
) -> dict[str, str]:
    """The columns that change what the scores' own columns mean."""
    extra = {}
    if _BOUNDS in forms and (centre := intervals.find_centre(header, names, named)) is not None:
        extra["centre"] = header.name_of(centre)
    size = next(filter(header.has, [names.get("n", "n"), "count", "sample size"]), None)
    if "n" in named:
        extra["n"] = named["n"]
    elif size and "sd" not in named and any("sd" in form for form in forms):
        raise InputError(
            f"{header.where}: beside {size}, sd may be the spread of single values or the error of "
            f"their mean. For the first, set {header.advise(n=header.place(size) or 0)}, which "
            "divides it by the square root. For the second, set `columns` to sd=sd."
        )
    return extra


def _with_scores(table: Table, forms: list[Form]) -> tuple[Table, str]:
    """The rows that fill one of the forms, and how many do not."""
    absent = [np.any([table.matches(role, _MISSING) for role in form], axis=0) for form in forms]
    missing = np.all(absent, axis=0)
    if missing.all():
        raise InputError(f"{table.grid.name}: no row has a score.")
    first = f", the first in row {table.rows[missing.argmax()]}" * bool(missing.any())
    return table.only(~missing), f"{missing.sum():,} with no score{first}"


def _numbers(table: Table, roles: list[str], forms: list[Form]) -> Numbers:
    votes = all(form not in [_BOUNDS, *_NORMALS] for form in forms)
    try:
        return numbers(table, roles, counts=votes)
    except InputError:
        for role in roles:
            table.check(table.matches(role, _MISSING) & ~table.blank(role), role, _NO_SCORE)
        raise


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
    ratings = {
        f"{rating:g} stars": (name, rating) for name, rating in sorted(found, key=lambda f: f[1])
    }
    if len(ratings) == len(found) > 1:
        return ratings
    if stars:
        raise InputError(
            f'{header.where}: "{stars}" does not pick one column for each rating from '
            f"{', '.join(header.names)}. Give a pattern such as ratings_*, or the columns from "
            "worst to best."
        )
    return {}


def _forms(
    header: Header, names: Mapping[str, str], named: Mapping[str, str], stars: Mapping[str, object]
) -> list[Form]:
    """The groups of columns that give scores: those the user named, or else those present."""
    present = {role for role, name in names.items() if header.has(name)} | named.keys()
    whole = [pair for pair in _PAIRS if present >= set(pair)]
    picked = {pair: named.keys() & set(pair) for pair in whole}
    chosen = [p for p, own in picked.items() if own and not any(own < o for o in picked.values())]
    # A named centre may belong to bounds. Any other named role must have its pair.
    loose = named.keys() - {"mean", "estimate"} - {role for pair in chosen for role in pair}
    chosen += [pair for pair in _PAIRS if loose & set(pair)][:1]
    if chosen or "stars" in named:
        return chosen + [tuple(stars)] * ("stars" in named)
    if ("wins", "losses") in whole:
        whole = [pair for pair in whole if pair != ("wins", "trials")]
    if forms := whole + [tuple(stars)] * bool(stars):
        return forms
    for pair in _PAIRS:
        if present & set(pair):
            return [pair]  # Reading it names the missing half.
    if not header.present:
        raise header.missing("id", "id", id=0, lower=1, upper=2)
    raise InputError(
        f"{header.where}: there are no scores among the columns {', '.join(header.names[:40])}. It "
        "needs id with lower and upper, mean and sd, wins and losses, successes and trials, or "
        "stars_1 to stars_5. Name your own in `columns`, as in id=Hotel,lower=Min,upper=Max. If "
        "each column is an object and each row a draw, set `draws`."
    )


def _rows_by_form(table: Table, forms: list[Form], values: Numbers) -> Mask:
    """Which rows use each form. Every row must fill exactly one."""
    roles = [role for form in forms for role in form]
    # Forms that share a column are told apart by their other one.
    marks = [[role for role in form if roles.count(role) == 1] or list(form) for form in forms]
    used = np.array([np.any([~np.isnan(values[role]) for role in own], axis=0) for own in marks])
    if (twice := used.sum(axis=0) > 1).any():
        index = twice.argmax()
        first, second, *_ = (own[0] for own, use in zip(marks, used, strict=True) if use[index])
        table.refuse(
            index,
            f"both {table.names[first]} and {table.names[second]} are filled. Choose one form of "
            f"score: set `columns` to {second}={table.names[second]} "
            f"or {first}={table.names[first]}.",
        )
    used[0] |= ~used.any(axis=0)
    for form, rows in zip(forms, used, strict=True):
        for role in form:
            table.check(rows & np.isnan(values[role]), role, _NO_SCORE)
    return used


def _bounds(table: Table, values: Numbers, rows: Mask, level: float | None) -> tuple[Numbers, str]:
    own = {role: values[role] for role in _BOUNDS}
    if (swapped := own["lower"] > own["upper"]).any():
        index = swapped.argmax()
        lower, upper = (f"{table.names[role]} ({own[role][index]:.12g})" for role in own)
        who = table.show("id", index)
        table.refuse(index, f"{lower} is above {upper} for {who}. Swap them or remove the row.")
    if level is None:
        intervals.check_hard(table, rows)
    elif level < 1:
        return intervals.as_normal(table, values, level, alone=bool(rows.all()))
    return own, "uniform between hard bounds"


def _parameters(
    table: Table, own: Numbers, ratings: dict[str, tuple[str, float]], prior: float
) -> tuple[Numbers, str]:
    """The parameters of one form of score, and a phrase that says what they are."""
    (first, one), (second, other), *_ = own.items()
    is_normal = (first, second) in _NORMALS
    check_amounts(table, {second: other} if is_normal else own, filled=False)
    if is_normal and second == "sd" and "n" in table:
        size = numbers(table, ["n"], counts=True)["n"]
        table.check(~(size > 0) & ~np.isnan(other), "n", "but must be above 0.")
        return {"mean": one, "sd": other / np.sqrt(size)}, "normal, with the error sd / sqrt(n)"
    if is_normal:
        return {"mean": one, "sd": other}, f"normal, with the error {table.names[second]}"
    imagined = f"a prior of {prior:g} for each"
    if second == "trials":
        table.check(one > other, first, f"which is more than {table.names[second]}.")
        other = other - one
    if first not in ratings:
        phrase = f"beta, the chance of a success, after {imagined} outcome"
        return {"a": one + prior, "b": other + prior}, phrase
    counts = np.column_stack(list(own.values()))
    mean = _mean_rating(counts + prior, np.array([ratings[role][1] for role in own]))
    return mean, f"beta, the mean rating, after {imagined} rating"


def _mean_rating(dirichlet: NDArray[np.float64], ratings: NDArray[np.float64]) -> Numbers:
    """The beta with the mean and variance that the mean rating has under a Dirichlet posterior."""
    lowest, highest = ratings.min(), ratings.max()
    position = (ratings - lowest) / (highest - lowest)
    total = dirichlet.sum(axis=1)
    shares = dirichlet / total[:, None]
    mean, rest = shares @ position, shares @ (1 - position)
    variance = (shares * (position - mean[:, None]) ** 2).sum(axis=1) / (total + 1)
    size = mean * rest / variance - 1
    return {
        "a": mean * size,
        "b": rest * size,
        "lower": np.array(lowest),
        "upper": np.array(highest),
    }
