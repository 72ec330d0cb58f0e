"""G(x) of Equation 5 for uniform scores: the chance that all other objects score below x.

G is a product over hundreds of objects, needed for every sample. So the product of all objects' F
is kept as a short polynomial in each of many narrow cells, and the sequence's own F's are divided
out. Where that would err by more than about 1e-11, the product is multiplied out.
"""

from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc.state import is_among
from chainlab.topk.scores.distributions import Laws

_CELLS = 4096
_TERMS = 8
_STEEPEST = 0.3  # the most that the product's log may change across a cell with a polynomial
_NOT_FILLED, _NO_POLYNOMIAL = -1, -2


class Rivals(NamedTuple):
    """Objects by falling upper end, and cells from the highest upper end to the highest lower."""

    objects: Ints
    place: Ints  # of each object in `objects`
    upper: Floats
    slope: Floats  # 1 / width
    by_lower: Ints  # the k + 1 objects with the highest lower ends, highest first
    cells_per_unit: float
    covered: Ints  # by cell, how many objects its polynomial covers; it is filled when first needed
    polynomial: Floats  # by cell, in the distance below the cell's centre, measured in cells


def build_rivals(laws: Laws, k: int) -> Rivals:
    objects = np.argsort(-laws.upper, kind="stable")
    with np.errstate(all="ignore"):  # only uniform scores use the slopes and the cells
        slope = 1 / (laws.upper - laws.lower)[objects]
        cells_per_unit = _CELLS / (laws.upper.max() - laws.lower.max())
    cells = np.full(_CELLS, _NOT_FILLED), np.zeros((_CELLS, _TERMS))
    by_upper = objects, np.argsort(objects), laws.upper[objects], slope
    return Rivals(*by_upper, np.argsort(-laws.lower)[: k + 1].copy(), cells_per_unit, *cells)


@inner(forceinline=True)
def highest_lower_outside(laws: Laws, rivals: Rivals, sequence: Ints) -> float:
    """The score below which G is 0."""
    for o in rivals.by_lower:
        if not is_among(o, sequence):
            return laws.lower[o]
    return -np.inf


@inner
def _fill(upper: Floats, slope: Floats, cells_per_unit: float, cell: int, terms: Floats) -> int:
    """Multiply up the F's of the objects that reach above the cell; return how many those are."""
    terms[0] = 1.0
    for count in range(len(upper)):
        below_top = (upper[0] - upper[count]) * cells_per_unit
        if below_top > cell:
            return count
        fall = slope[count] / cells_per_unit
        at_centre = 1 - (cell + 0.5 - below_top) * fall
        for power in range(_TERMS - 1, 0, -1):
            terms[power] = terms[power] * at_centre - terms[power - 1] * fall
        terms[0] *= at_centre
        if terms[0] < 1e-250 or -terms[1] > _STEEPEST * terms[0]:
            return _NO_POLYNOMIAL
    return len(upper)


@inner(fastmath={"reassoc", "contract", "nnan", "nsz"})
def _product(upper: Floats, slope: Floats, start: int, end: int, x: float) -> float:
    product = 1.0
    for i in range(np.uint64(start), np.uint64(end)):  # unsigned indices let the loop vectorise
        product *= max(1 - (upper[i] - x) * slope[i], 0.0)
    return product


@inner
def _multiplied_out(upper: Floats, slope: Floats, place: Ints, sequence: Ints, x: float) -> float:
    reaching, span = 0, len(upper) + 1
    while span > 1:  # count the upper ends above x, by bisection
        half = span >> 1
        reaching += half * (upper[reaching + half - 1] > x)
        span -= half
    product, start = 1.0, 0
    while start < reaching and product > 0:  # in runs between the sequence's own objects
        end = reaching
        for o in sequence:
            end = min(end, place[o]) if place[o] >= start else end
        product *= _product(upper, slope, start, end, x)
        start = end + 1
    return product


@inner(forceinline=True, fastmath={"contract"})
def all_below(laws: Laws, rivals: Rivals, sequence: Ints, x: float) -> float:
    """G(x), for an x that is not above any upper end of the sequence."""
    upper, slope = rivals.upper, rivals.slope
    position = (upper[0] - x) * rivals.cells_per_unit
    cell = int(min(position, _CELLS - 1))
    terms = rivals.polynomial[cell]
    if rivals.covered[cell] == _NOT_FILLED:
        rivals.covered[cell] = _fill(upper, slope, rivals.cells_per_unit, cell, terms)
    place = rivals.covered[cell]
    if place == _NO_POLYNOMIAL or cell == _CELLS - 1:
        return _multiplied_out(upper, slope, rivals.place, sequence, x)
    product, own = 0.0, 1.0
    for power in range(_TERMS - 1, -1, -1):
        product = product * (position - cell - 0.5) + terms[power]
    while place < len(upper) and upper[place] > x:  # the objects that begin inside the cell
        product *= 1 - (upper[place] - x) * slope[place]
        place += 1
    for o in sequence:
        own *= 1 - (laws.upper[o] - x) * slope[rivals.place[o]]
    return product / own if product > 0 else 0.0
