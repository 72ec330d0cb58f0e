"""Continuous scipy distributions that have no compiled form here."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chainlab.topk.arrays import Floats, Ints

# A frozen distribution, a family or one of scipy's newer random variables: they share no type.
Distribution = Any

# A method's name on a frozen distribution, and on scipy's newer random variables.
_NEWER_NAME = {"sf": "ccdf", "logsf": "logccdf", "ppf": "icdf", "isf": "iccdf"}
_MIRRORED = {"logcdf": "logsf", "sf": "cdf", "ppf": "isf", "isf": "ppf", "logpdf": "logpdf"}


def is_continuous(distribution: Distribution) -> bool:
    """A classic distribution has `pdf` or `pmf`; scipy's newer random variables have both."""
    if not hasattr(distribution, "pmf"):
        return hasattr(distribution, "pdf")
    return hasattr(distribution, "pdf") and distribution.pmf(distribution.median()) == 0


def arguments(distribution: Distribution) -> tuple[str, tuple[float, ...]] | None:
    """For a frozen distribution of scipy's own: its name, and its shapes, loc and scale."""
    from scipy import stats

    if not hasattr(distribution, "dist"):
        return None
    family = distribution.dist
    if type(family) is not type(vars(stats).get(family.name)):
        return None
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = dict(zip(names, distribution.args, strict=False)) | distribution.kwds
    return family.name, tuple(float(({"loc": 0, "scale": 1} | given)[name]) for name in names)


@dataclass(frozen=True)
class Family:
    """Objects whose distribution functions one vectorised scipy call evaluates."""

    source: Distribution
    objects: Ints
    parameters: Floats  # a row an object: shapes, loc, scale; or none, if `source` has them
    sign: float = 1.0  # -1 for the negated scores

    def _call(self, method: str, x: Floats, parameters: Floats) -> Floats:
        name = method if self.sign > 0 else _MIRRORED[method]
        function = getattr(self.source, name, None) or getattr(self.source, _NEWER_NAME[name])
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the far tails are probed on purpose
            return function(x, *parameters.T[..., None])

    def quantiles(self, method: str, levels: Floats) -> Floats:
        """`ppf` or `isf` of each object (rows) at each level."""
        return self.sign * self._call(method, levels[None], self.parameters)

    def centred(self, rows: Ints, points: Floats) -> tuple[Floats, Floats]:
        """Points (see `mesh`) measured from each row's `loc`, which keeps their precision, and the
        parameters that go with that. The rows share the points, or each has its own."""
        parameters, loc = self.parameters[rows], np.zeros((len(rows), 1))
        if parameters.size:
            loc[:, 0], parameters[:, -2] = parameters[:, -2], 0
        return self.sign * points[..., 0] - loc + self.sign * points[..., 1], parameters

    def log_cdf(self, rows: Ints, points: Floats) -> Floats:
        """log F, accurate also where F is nearly 1."""
        x, parameters = self.centred(rows, points)
        above = self._call("sf", x, parameters)
        values = np.log1p(-np.clip(above, 0, 0.5))
        if (low := (above > 0.5).any(axis=0)).any():
            below = self._call("logcdf", x[:, low], parameters)
            values[:, low] = np.where(above[:, low] > 0.5, below, values[:, low])
        return np.where(np.isnan(values), np.where(above > 0.5, -np.inf, 0), values)

    def log_pdf(self, rows: Ints, points: Floats) -> Floats:
        values = self._call("logpdf", *self.centred(rows, points))
        return np.where(np.isfinite(values), values, -np.inf)


def group(distributions: dict[int, Distribution]) -> tuple[Family, ...]:
    """Sort distributions, given by position, into families."""
    from scipy import stats

    found: dict[object, tuple[Distribution, list[int], list[tuple[float, ...]]]] = {}
    for position, distribution in distributions.items():
        name, parameters = arguments(distribution) or (None, ())
        source = getattr(stats, name) if name else distribution
        _, objects, rows = found.setdefault(id(source), (source, [], []))
        objects.append(position)
        rows.append(parameters)
    return tuple(Family(s, np.array(o), np.array(rows)) for s, o, rows in found.values())


def among(families: Sequence[Family], objects: Ints) -> Iterator[tuple[Family, Ints, Ints]]:
    """Each family that has some of `objects`, with their places in `objects` and its own rows."""
    for family in families:
        rows = np.searchsorted(family.objects, objects).clip(max=len(family.objects) - 1)
        places = np.flatnonzero(family.objects[rows] == objects)
        if len(places):
            yield family, places, rows[places]
