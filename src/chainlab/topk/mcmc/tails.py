"""Drawing a score that is known to lie between two thresholds."""

import math

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.scores.distributions import UNIFORM, Laws, cdf, draw, pdf


@inner(forceinline=True)
def draw_between(laws: Laws, o: int, low: float, high: float, rng: np.random.Generator) -> float:
    """A score of object `o`, given that it is above `low` and at most `high`, as it can be."""
    if laws.kind[o] == UNIFORM:
        low, high = max(low, laws.lower[o]), min(high, laws.upper[o])
        return high - rng.random() * (high - low)
    return _draw_other_between(laws, o, low, high, rng)


@kernel(_nrt=False)
def _draw_other_between(
    laws: Laws, o: int, low: float, high: float, rng: np.random.Generator
) -> float:
    beyond = 1 - cdf(laws, o, high)
    chance = 1 - cdf(laws, o, low) - beyond
    while chance > 0.1:
        score = draw(laws, o, rng)
        if low < score <= high:
            return score
    # Too rare to wait for: invert the distribution by Newton's method, kept inside a bracket.
    left_above = beyond + chance * (1 - rng.random())
    x, high = low, min(high, laws.upper[o])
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
