"""Drawing a score that is known to lie above a threshold."""

import math

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.scores.distributions import UNIFORM, Laws, cdf, draw, pdf


@inner(forceinline=True)
def draw_above(laws: Laws, o: int, x: float, rng: np.random.Generator) -> float:
    """A score of object `o`, given that it is above `x`, which must be possible."""
    if laws.kind[o] == UNIFORM:
        return laws.upper[o] - rng.random() * (laws.upper[o] - max(x, laws.lower[o]))
    return _draw_curved_above(laws, o, x, rng)


@kernel(_nrt=False)
def _draw_curved_above(laws: Laws, o: int, x: float, rng: np.random.Generator) -> float:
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
