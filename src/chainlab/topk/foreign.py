"""Continuous scipy distributions that have no compiled form here."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# A method's name on a frozen distribution, and on scipy's newer random variables.
_NEWER_NAME = {"sf": "ccdf", "logsf": "logccdf", "ppf": "icdf", "isf": "iccdf"}
_MIRRORED = {"logcdf": "logsf", "sf": "cdf", "ppf": "isf", "isf": "ppf", "logpdf": "logpdf"}


def is_continuous(distribution: Any) -> bool:
    """Of scipy's distributions only the discrete lack `pdf`; its newer random variables have both."""
    if not hasattr(distribution, "pmf"):
        return hasattr(distribution, "pdf")
    return hasattr(distribution, "pdf") and distribution.pmf(distribution.median()) == 0


def arguments(distribution: Any) -> tuple[str, tuple[float, ...]] | None:
    """For a frozen distribution of scipy's own: its name, and its shapes, loc and scale."""
    from scipy import stats

    family = getattr(distribution, "dist", None)
    if family is None or type(family) is not type(getattr(stats, str(family.name), None)):
        return None
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = dict(zip(names, distribution.args, strict=False)) | distribution.kwds
    return family.name, tuple(float(({"loc": 0, "scale": 1} | given)[name]) for name in names)


@dataclass(frozen=True)
class Family:
    """Objects whose distribution functions one vectorised scipy call evaluates."""

    source: Any
    objects: np.ndarray
    parameters: np.ndarray  # a row an object
    sign: float = 1.0  # -1 for the negated scores

    def call(self, method: str, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        """`method` at each x (columns), for some `rows` of the family."""
        name = method if self.sign > 0 else _MIRRORED[method]
        function = getattr(self.source, name, None) or getattr(self.source, _NEWER_NAME[name])
        inverse = method in ("ppf", "isf")
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the far tails are probed on purpose
            values = function(x if inverse else self.sign * x, *self.parameters[rows].T[..., None])
        return np.broadcast_to(self.sign * values if inverse else values, (len(rows), len(x)))

    def log_cdf(self, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        """log F, accurate also where F is nearly 1."""
        above = self.call("sf", rows, x)
        low = (above > 0.5).any(axis=0)
        values = np.log1p(-np.clip(above, 0, 0.5))
        below = self.call("logcdf", rows, x[low])
        values[:, low] = np.where(above[:, low] > 0.5, below, values[:, low])
        return np.where(np.isnan(values), np.where(above > 0.5, -np.inf, 0), values)

    def log_pdf(self, rows: np.ndarray, x: np.ndarray) -> np.ndarray:
        values = self.call("logpdf", rows, x)
        return np.where(np.isfinite(values), values, -np.inf)


def group(distributions: dict[int, Any]) -> tuple[Family, ...]:
    """Sort distributions, given by position, into families."""
    from scipy import stats

    found: dict[object, tuple[Any, list[int], list[tuple[float, ...]]]] = {}
    for position, distribution in distributions.items():
        name, parameters = arguments(distribution) or (None, ())
        source = getattr(stats, name) if name else distribution
        _, objects, rows = found.setdefault(id(source), (source, [], []))
        objects.append(position)
        rows.append(parameters)
    return tuple(Family(s, np.array(o), np.array(rows)) for s, o, rows in found.values())


def among(
    families: Sequence[Family], objects: np.ndarray
) -> Iterator[tuple[Family, np.ndarray, np.ndarray]]:
    """Each family that has some of `objects`, with their places in `objects` and its own rows."""
    for family in families:
        rows = np.searchsorted(family.objects, objects).clip(max=len(family.objects) - 1)
        places = np.flatnonzero(family.objects[rows] == objects)
        if len(places):
            yield family, places, rows[places]
