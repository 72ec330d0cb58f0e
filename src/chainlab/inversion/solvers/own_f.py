"""A user's f(score, weight): calling it safely, and inverting what it drives."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats
from chainlab.inversion.settings import OwnF

Response = Callable[[Floats, Floats], Floats]

HIGHEST_LOG_SCORE = 700.0
RULE = "f(s, w) must be positive, continuous, increasing and unbounded in s."


def checked(f: OwnF) -> Response:
    """`f` as a function of arrays, whether it was written for arrays or for single numbers."""

    def one(score: float, weight: float) -> ArrayLike:
        try:
            return f(score, weight)
        except OverflowError:
            return np.inf

    on_arrays: OwnF = f
    try:
        with np.errstate(all="ignore"):
            np.broadcast_to(f(np.ones(2), np.ones(2)), 2)
    except (TypeError, ValueError):
        on_arrays = np.vectorize(one, otypes=[float])

    def response(scores: Floats, weights: Floats) -> Floats:
        with np.errstate(all="ignore"):
            values = np.broadcast_to(np.asarray(on_arrays(scores, weights), float), scores.shape)
        if not (values > 0).all():
            bad = np.argmin(values > 0)
            raise InputError(f"f({scores[bad]:.6g}, {weights[bad]:.6g}) is {values[bad]}. {RULE}")
        return np.minimum(values, 1e300)

    return response


def raise_until(
    gap: Callable[[Floats], Floats], low: Floats, below: Floats, precision: float
) -> Floats:
    """For each element, the log score from `low` up at which the increasing `gap` is zero.

    `below` is `gap(low)`. Secant steps, with bisection whenever they leave the bracket or dawdle.
    """
    low, high = low.copy(), np.full_like(low, np.inf)
    point, value, step = low.copy(), below, -below
    for attempt in range(400):
        active = (np.abs(value) > precision) & (high - low > 1e-15 * (1 + np.abs(low)))
        if not active.any():
            break
        guess = point + step
        inside = (low < guess) & (guess < high) & (attempt < 8 or attempt % 2 == 0)
        fallback = np.where(np.isinf(high), low + 1 + attempt, (low + high) / 2)
        guess = np.where(inside, np.minimum(guess, low + 2.0 ** (attempt + 2)), fallback)
        guess = np.where(active, np.minimum(guess, HIGHEST_LOG_SCORE), point)
        reached = gap(guess)
        if (reached < below - precision - 1e-9).any():
            raise InputError(f"f falls as the score rises. {RULE}")
        if (active & (guess >= HIGHEST_LOG_SCORE) & (reached < -precision)).any():
            raise InputError(f"f grows too slowly: no score up to 1e300 is high enough. {RULE}")
        with np.errstate(all="ignore"):
            step = -reached * (guess - point) / (reached - value)
        point, value = guess, reached
        low, high = np.where(value < 0, point, low), np.where(value < 0, high, point)
    return point
