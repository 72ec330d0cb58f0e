"""Drawing only the scores that lie above a threshold."""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.scores.distributions import UNIFORM, Laws, cdf, draw, pdf


class Tails(NamedTuple):
    """The objects that can exceed `threshold`, with running sums of -log Pr(they do not)."""

    threshold: float
    objects: np.ndarray
    hazard: np.ndarray


def build_tails(laws: Laws, threshold: float) -> Tails:
    below = _chances_below(laws, threshold)
    objects = np.flatnonzero(below < 1)
    # A certain object needs a finite hazard, and no random double tells 1e-18 from 0.
    hazard = np.cumsum(-np.log(np.maximum(below[objects], 1e-18)))
    return Tails(float(threshold), objects, hazard)


@kernel
def _chances_below(laws: Laws, x: float) -> np.ndarray:
    below = np.empty(len(laws.kind))
    for o in range(len(below)):
        below[o] = cdf(laws, o, x)
    return below


@inner
def draw_above(laws: Laws, o: int, x: float, rng: np.random.Generator) -> float:
    """A score of object `o`, given that it is above `x`, which must be possible."""
    if laws.kind[o] == UNIFORM:
        return laws.upper[o] - rng.random() * (laws.upper[o] - max(x, laws.lower[o]))
    chance = 1 - cdf(laws, o, x)
    while chance > 0.1:
        score = draw(laws, o, rng)
        if score > x:
            return score
    # Too rare to wait for: invert the distribution by Newton's method, kept inside a bracket.
    left_above = chance * (1 - rng.random())
    low, high = x, laws.upper[o]
    for _ in range(100):
        above = 1 - cdf(laws, o, x)
        if abs(above - left_above) <= 1e-9 * left_above + 1e-15:
            break
        low, high = (x, high) if above > left_above else (low, x)
        density = pdf(laws, o, x)
        if above > 0 and density > 0:
            x += math.log(above / left_above) * above / density
        if not low < x < high:
            x = (low + high) / 2 if high < math.inf else low + abs(low) + 1
    return x
