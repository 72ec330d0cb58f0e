"""Distribution functions of many objects at many points of a mesh (see `mesh`)."""

import numpy as np
from numpy.polynomial import chebyshev

from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration import by_kind, mesh
from chainlab.topk.scores import scipy_families
from chainlab.topk.scores.distributions import (
    BETA,
    KNOWN,
    UNIFORM,
)
from chainlab.topk.scores.objects import Scores

_CHUNK = 2_000_000  # entries of a table that is only summed
_PROBES = (chebyshev.chebpts2(25) + 1) / 2
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(2 * _PROBES - 1, len(_PROBES) - 1)).T


def log_cdf(scores: Scores, objects: Ints, points: Floats) -> Floats:
    """log F of each object (first axis) at each point."""
    table = paired_log_cdf(scores, objects, points.reshape(1, -1, 3), np.zeros_like(objects))
    return table.reshape(len(objects), *points.shape[:-1])


def paired_log_cdf(scores: Scores, objects: Ints, points: Floats, groups: Ints) -> Floats:
    """log F of each object (rows) at the points of its own group: points[groups[row]]."""
    table = np.empty((len(objects), points.shape[1]))
    by_kind.fill_log_cdf(scores.laws, objects, np.ascontiguousarray(points), groups, table)
    for family, places, rows in scipy_families.among(scores.families, objects):
        table[places] = family.log_cdf(rows, points[groups[places] if len(points) > 1 else 0])
    return table


def log_density(scores: Scores, objects: Ints, cells: Floats) -> Floats:
    """The log of each object's density per unit of a cell's own extent: (object, cell, node)."""
    flat = mesh.points(cells, mesh.NODES).reshape(-1, 3)
    log_pdf = np.empty((len(objects), len(flat)))
    by_kind.fill_log_pdf(scores.laws, objects, flat, log_pdf)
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


def totals(scores: Scores, objects: Ints, points: Floats) -> Floats:
    """At ascending points: log Pr(all the objects are below), and about how many are above."""
    flat = np.ascontiguousarray(points).reshape(-1, 3)
    laws = scores.laws
    if len(flat) > 1 and (laws.kind[objects] == BETA).any():  # vote counts repeat
        objects = objects[np.lexsort([laws.first[objects], laws.second[objects]])]
    return _totals(scores, objects, flat).reshape(2, *points.shape[:-1])


def _totals(scores: Scores, objects: Ints, points: Floats) -> Floats:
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


def _summed(scores: Scores, objects: Ints, points: Floats) -> Floats:
    sums = by_kind.totals(scores.laws, objects, points)
    for family, _, rows in scipy_families.among(scores.families, objects):
        for chunk in chunks(rows, len(points)):
            table = family.log_cdf(chunk, points)
            sums += table.sum(axis=0), -np.expm1(table).sum(axis=0)
    return sums


def chunks(objects: Ints, columns: int) -> list[Ints]:
    """Objects in groups whose tables stay small."""
    size = max(_CHUNK // max(columns, 1), 1)
    return [objects[start : start + size] for start in range(0, len(objects), size)]


def breakpoints(scores: Scores, objects: Ints, low: float, high: float) -> Floats:
    """The points from `low` to `high` where one of the objects' supports begins or ends."""
    ends = np.unique(np.concatenate([scores.lower[objects], scores.upper[objects]]))
    known = np.unique(scores.lower[objects[scores.laws.kind[objects] == KNOWN]])
    edges = np.concatenate([mesh.at(ends), mesh.at(known, 1.0)])
    return edges[(edges[:, 0] >= low) & (edges[:, 0] <= high)]


def cell_masses(log_cdf_at_edges: Floats) -> Floats:
    """The log of the chance of falling in a cell, from log F at its two edges (last axis)."""
    lower, upper = log_cdf_at_edges[..., 0], log_cdf_at_edges[..., -1]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(upper > lower, upper + np.log(-np.expm1(lower - upper)), -np.inf)
