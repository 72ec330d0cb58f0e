"""Distribution functions of many objects at many points of a mesh (see `mesh`)."""

import math

import numpy as np
from numpy.polynomial import chebyshev

from chainlab.jit import kernel
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration import mesh
from chainlab.topk.scores import scipy_families
from chainlab.topk.scores.distributions import (
    BETA,
    KNOWN,
    OTHER,
    UNIFORM,
    Laws,
    curved_log_cdf,
    curved_log_pdf,
)
from chainlab.topk.scores.objects import Scores

_CHUNK = 2_000_000  # entries of a table that is only summed
_PROBES = (chebyshev.chebpts2(25) + 1) / 2
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(2 * _PROBES - 1, len(_PROBES) - 1)).T


@kernel(inline="always")
def _flat_shares(
    lower: float, upper: float, x: float, dx: float, tie: float
) -> tuple[float, float]:
    """F and 1 - F of a uniform or known score."""
    above, below = x - lower + dx, upper - x - dx
    if above == 0 and below == 0:
        return tie, 1 - tie
    if above <= 0:
        return 0.0, 1.0
    if below <= 0:
        return 1.0, 0.0
    rate = 1 / (upper - lower)
    return above * rate, below * rate


@kernel(_nrt=False)
def _log_cdf(laws: Laws, objects: Ints, points: Floats, groups: Ints, out: Floats) -> None:
    for row in range(len(objects)):
        o, group = objects[row], groups[row]
        kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
        a, b, peak = laws.first[o], laws.second[o], laws.log_peak[o]
        for i in range(out.shape[1] if kind != OTHER else 0):
            x, dx = points[group, i, 0], points[group, i, 1]
            if kind <= UNIFORM:
                under, over = _flat_shares(lower, upper, x, dx, points[group, i, 2])
                out[row, i] = math.log(under) if under < 0.5 else math.log1p(-over)
            else:
                out[row, i] = curved_log_cdf(kind, lower, upper, a, b, peak, x, dx)


@kernel
def _log_pdf(laws: Laws, objects: np.ndarray, points: np.ndarray, out: np.ndarray) -> None:
    for row, o in enumerate(objects):
        kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
        a, b, peak = laws.first[o], laws.second[o], laws.log_peak[o]
        level = -math.log(upper - lower)
        for i in range(len(points) if kind != OTHER else 0):
            x, dx = points[i, 0], points[i, 1]
            if kind <= UNIFORM:
                out[row, i] = level if x - lower + dx > 0 and upper - x - dx > 0 else -math.inf
            else:
                out[row, i] = curved_log_pdf(kind, lower, upper, a, b, peak, x, dx)


@kernel
def _add_totals(laws: Laws, objects: np.ndarray, points: np.ndarray, out: np.ndarray) -> None:
    product = np.ones(len(points))  # saves a logarithm for each uniform score
    copies = 0
    for place, o in enumerate(objects):
        kind, lower, upper = laws.kind[o], laws.lower[o], laws.upper[o]
        a, b, peak = laws.first[o], laws.second[o], laws.log_peak[o]
        copies += 1
        if place + 1 < len(objects):  # equal neighbours are evaluated once
            p = objects[place + 1]
            same = laws.lower[p] == lower and laws.upper[p] == upper and laws.kind[p] == kind
            if same and (kind <= UNIFORM or (laws.first[p] == a and laws.second[p] == b)):
                continue
        for i in range(len(points) if kind != OTHER else 0):
            x, dx = points[i, 0], points[i, 1]
            if x > upper:
                break
            if kind <= UNIFORM:
                under, over = _flat_shares(lower, upper, x, dx, points[i, 2])
                if copies > 1:
                    out[0, i] += copies * math.log(under)
                elif product[i] > 1e-100:
                    product[i] *= under
                elif product[i] > 0:
                    out[0, i] += math.log(product[i])
                    product[i] = under
            else:
                log_under = curved_log_cdf(kind, lower, upper, a, b, peak, x, dx)
                if log_under > -1e-17:
                    break
                out[0, i] += copies * log_under
                over = -log_under if log_under > -1e-4 else -math.expm1(log_under)
            out[1, i] += copies * over
        copies = 0
    for i in range(len(points)):
        out[0, i] += math.log(product[i])


def log_cdf(scores: Scores, objects: Ints, points: Floats) -> Floats:
    """log F of each object (first axis) at each point."""
    table = paired_log_cdf(scores, objects, points.reshape(1, -1, 3), np.zeros_like(objects))
    return table.reshape(len(objects), *points.shape[:-1])


def paired_log_cdf(scores: Scores, objects: Ints, points: Floats, groups: Ints) -> Floats:
    """log F of each object (rows) at the points of its own group: points[groups[row]]."""
    table = np.empty((len(objects), points.shape[1]))
    _log_cdf(scores.laws, objects, np.ascontiguousarray(points), groups, table)
    for family, places, rows in scipy_families.among(scores.families, objects):
        table[places] = family.log_cdf(rows, points[groups[places] if len(points) > 1 else 0])
    return table


def log_density(scores: Scores, objects: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The log of each object's density per unit of a cell's own extent: (object, cell, node)."""
    flat = mesh.points(cells, mesh.NODES).reshape(-1, 3)
    log_pdf = np.empty((len(objects), len(flat)))
    _log_pdf(scores.laws, objects, flat, log_pdf)
    for family, places, rows in scipy_families.among(scores.families, objects):
        log_pdf[places] = family.log_pdf(rows, flat)
    table = log_pdf.reshape(len(objects), len(cells), mesh.ORDER)
    widths = mesh.widths(cells)
    with np.errstate(divide="ignore"):
        table += np.log(widths)[:, None]
    for family, places, rows in scipy_families.among(scores.families, objects):
        # scipy cannot tell the nodes of so fine a cell apart, so its chance is spread evenly.
        fine = widths < 1e-11 * np.abs(family.centred(rows, cells[:, 0])[0])
        if (some := np.flatnonzero(fine.any(axis=0))).size:
            even = cell_masses(log_cdf(scores, objects[places], cells[some]))[..., None]
            block = np.ix_(places, some)
            table[block] = np.where(fine[:, some, None], even, table[block])
    ties = np.flatnonzero(widths == 0)
    values = np.where(scores.laws.kind[objects] == KNOWN, scores.lower[objects], np.nan)
    rows, found = np.nonzero(values[:, None] == cells[ties, 0, 0])
    table[rows, ties[found]] = np.log(cells[ties[found], 1, 2:] - cells[ties[found], 0, 2:])
    return table


def totals(scores: Scores, objects: np.ndarray, points: np.ndarray) -> np.ndarray:
    """At ascending points: log Pr(all the objects are below), and about how many are above."""
    flat = np.ascontiguousarray(points).reshape(-1, 3)
    laws = scores.laws
    if len(flat) > 1 and (laws.kind[objects] == BETA).any():  # vote counts repeat
        objects = objects[np.lexsort([laws.first[objects], laws.second[objects]])]
    return _totals(scores, objects, flat).reshape(2, *points.shape[:-1])


def _totals(scores: Scores, objects: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Objects whose log F is a polynomial across the points, to within rounding, are summed at a
    few points and interpolated. The others are tried again on each half of the points."""
    curved = (scores.laws.kind[objects] > UNIFORM).any()
    few_points, few_entries = (50, 300_000) if curved else (2_000, 10_000_000)
    span = points[None, [0, -1]] if len(points) > few_points else np.zeros((1, 2, 3))
    if len(points) * len(objects) < few_entries or mesh.widths(span)[0] == 0:
        return _summed(scores, objects, points)
    probes, at_probes, others = mesh.points(span, _PROBES)[0], np.zeros((2, len(_PROBES))), []
    for chunk in chunks(objects, len(_PROBES)):
        table = log_cdf(scores, chunk, probes)
        with np.errstate(invalid="ignore"):
            smooth = np.abs(table @ _TO_CHEBYSHEV[:, -3:]).max(axis=1) < 1e-13
        at_probes += table[smooth].sum(axis=0), -np.expm1(table[smooth]).sum(axis=0)
        others.append(chunk[~smooth])
    halves = [_totals(scores, np.concatenate(others), half) for half in np.array_split(points, 2)]
    across = 2 * mesh.fraction(span, points[None])[0] - 1
    return np.hstack(halves) + chebyshev.chebval(across, (at_probes @ _TO_CHEBYSHEV).T)


def _summed(scores: Scores, objects: np.ndarray, points: np.ndarray) -> np.ndarray:
    sums = np.zeros((2, len(points)))
    _add_totals(scores.laws, objects, points, sums)
    for family, _, rows in scipy_families.among(scores.families, objects):
        for chunk in chunks(rows, len(points)):
            table = family.log_cdf(chunk, points)
            sums += table.sum(axis=0), -np.expm1(table).sum(axis=0)
    return sums


def chunks(objects: np.ndarray, columns: int) -> list[np.ndarray]:
    """Objects in groups whose tables stay small."""
    size = max(_CHUNK // max(columns, 1), 1)
    return [objects[start : start + size] for start in range(0, len(objects), size)]


def breakpoints(scores: Scores, objects: np.ndarray, low: float, high: float) -> np.ndarray:
    """The points from `low` to `high` where one of the objects' supports begins or ends."""
    ends = np.unique(np.concatenate([scores.lower[objects], scores.upper[objects]]))
    known = np.unique(scores.lower[objects[scores.laws.kind[objects] == KNOWN]])
    edges = np.concatenate([mesh.at(ends), mesh.at(known, 1.0)])
    return edges[(edges[:, 0] >= low) & (edges[:, 0] <= high)]


def cell_masses(log_cdf_at_edges: np.ndarray) -> np.ndarray:
    """The log of the chance of falling in a cell, from log F at its two edges (last axis)."""
    lower, upper = log_cdf_at_edges[..., 0], log_cdf_at_edges[..., -1]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(upper > lower, upper + np.log(-np.expm1(lower - upper)), -np.inf)
