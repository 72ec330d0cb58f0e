"""From the columns of parameters that a user gives to checked distributions."""

import itertools
import numbers
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np

from chainlab.errors import InputError
from chainlab.topk import limits
from chainlab.topk.arrays import Bools, Floats
from chainlab.topk.scores import scipy_families
from chainlab.topk.scores.distributions import BETA, KNOWN, LEVELS, NORMAL, UNIFORM, Laws
from chainlab.topk.scores.ids import Ids, checked_ids
from chainlab.topk.scores.log_cdfs import beta_log_peak

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("lower", "upper", "mean", "sd", "a", "b")
LARGEST = 1e300  # differences of scores must stay finite


@runtime_checkable
class _Series(Protocol):
    """Recognises a pandas Series without the time it takes to import pandas."""

    index: "pd.Index"
    iloc: object


def paired_ids(ids: Ids, given: Mapping[str, object]) -> Ids:
    """`ids`, or else the index of the Series among the columns.

    Columns are paired by position, so those for which that would mix objects up are refused.
    """
    given = {**given, "ids": ids}
    for name, values in given.items():
        if isinstance(values, set | frozenset):
            raise InputError(f"{name} is a set, which has no order. Give a list.")
        if isinstance(values, Mapping):
            raise InputError(f"{name} is a dict. Give a list of its values, and its keys as ids.")
    series = [(name, v.index) for name, v in given.items() if isinstance(v, _Series)]
    for (first, index), (second, other) in itertools.pairwise(series):
        if not index.equals(other):
            raise InputError(
                f"{first} and {second} are Series with different indexes. Reindex one to match "
                "the other, or give arrays to pair them by position."
            )
    return series[0][1] if ids is None and series else ids


def as_floats(values: object) -> Floats:
    """An array in which masked values are NaN."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    return np.asarray(values, float)


def aligned(ids: Ids, given: Mapping[str, object]) -> tuple[Sequence[Hashable], dict[str, Floats]]:
    """Columns of floats of one length; a single number stands for a whole column."""
    ids = paired_ids(ids, given)
    columns = {}
    for name, values in given.items():
        try:
            columns[name] = as_floats(values)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must hold numbers: {error}.") from None
    shapes = {name: values.shape for name, values in columns.items() if values.ndim}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        found = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise InputError(f"Scores are flat lists of one length, but {found}.")
    (n,) = next(iter(shapes.values()), (1,))
    return checked_ids(ids, n), {name: np.broadcast_to(v, n) for name, v in columns.items()}


def complete(ids: Ids, given: Mapping[str, object]) -> tuple[Sequence[Hashable], dict[str, Floats]]:
    """As `aligned`, with no value missing."""
    ids, columns = aligned(ids, given)
    for name, values in columns.items():
        _refuse(ids, np.isnan(values), f"{name} is NaN", "Give a number or leave the object out")
    return ids, columns


def _refuse(ids: Sequence[Hashable], bad: Bools, cause: str, cure: str, *shown: Floats) -> None:
    if bad.any():
        o = int(bad.argmax())
        cause = cause.format(*(f"{values[o]:.15g}" for values in shown))
        raise InputError(f'{cause} for "{ids[o]}". {cure}.')


def build_laws(ids: Sequence[Hashable], columns: dict[str, Floats]) -> Laws:
    """The distributions that the columns describe, once each row is checked."""
    absent = np.broadcast_to(np.nan, len(ids))
    cells = {name: columns.get(name, absent) for name in COLUMNS}
    lower, upper, mean, sd, a, b = cells.values()
    for name, values in columns.items():
        too_large = np.abs(values) > LARGEST
        _refuse(ids, too_large, name + " is {}", "Give a finite number below 1e300", values)
    for pair in zip(COLUMNS[::2], COLUMNS[1::2], strict=True):
        for name, other in (pair, pair[::-1]):
            alone = np.isnan(cells[name]) & ~np.isnan(cells[other])
            _refuse(ids, alone, f"{name} is NaN", f"Give it as well as {other}")
    bounded, normal, beta = ~np.isnan(lower), ~np.isnan(mean), ~np.isnan(a)
    choice = "Give lower and upper, mean and sd, or a and b"
    _refuse(ids, ~(bounded | normal | beta), "Every value is NaN", choice)
    _refuse(ids, normal & (bounded | beta), "There are two kinds of score", choice)
    _refuse(ids, lower > upper, "lower ({}) is above upper ({})", "Swap them", lower, upper)
    _refuse(ids, sd < 0, "sd is {}", "Give 0 or more", sd)
    for name, values in (("a", a), ("b", b)):
        outside = (values <= 0) | (values > limits.MAX_BETA_SHAPE)
        cure = f"Give a number above 0 and up to {limits.MAX_BETA_SHAPE:g}"
        _refuse(ids, outside, name + " is {}", cure, values)

    lower = np.select([bounded, beta, sd == 0], [lower, 0.0, mean], -np.inf)
    upper = np.select([bounded, beta, sd == 0], [upper, 1.0, mean], np.inf)
    kind = np.select([lower == upper, beta, normal], [KNOWN, BETA, NORMAL], UNIFORM)
    log_peak = np.zeros(len(ids))
    log_peak[beta] = beta_log_peak(a[beta], b[beta])
    first, second = np.where(beta, a, mean), np.where(beta, b, sd)
    return Laws(kind, lower, upper, first, second, log_peak, np.empty((0, len(LEVELS))))


def as_row(label: Hashable, distribution: scipy_families.Distribution) -> dict[str, float]:
    """A distribution as a row for `from_frame`; empty if it has no compiled form."""
    if isinstance(distribution, numbers.Real):
        return {"lower": float(distribution), "upper": float(distribution)}
    try:
        lower, upper = distribution.support()
        continuous = (
            np.ndim(lower) == 0 and lower < upper and scipy_families.is_continuous(distribution)
        )
    except (AttributeError, TypeError):
        continuous = False
    if not continuous:
        raise InputError(
            f'The score of "{label}" is neither a number nor one continuous scipy distribution '
            "with valid parameters. Give, for example, scipy.stats.gamma(2, scale=3)."
        )
    match scipy_families.arguments(distribution):
        case "uniform", _:
            return {"lower": lower, "upper": upper}
        case "norm", (mean, sd):
            return {"mean": mean, "sd": sd}
        case "beta", (a, b, _, _):
            return {"a": a, "b": b, "lower": lower, "upper": upper}
    return {}
