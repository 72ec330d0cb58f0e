"""What follows from a given w and W, with no data and no fitting."""

from collections.abc import Callable

import numpy as np

from chainlab.sequences.arrays import Floats, Integers


def walk(
    weights: Floats,
    cumulative: Callable[[int], Floats],
    first: int,
    length: int,
    rng: np.random.Generator,
) -> Integers:
    """A LAMP trail. `cumulative(i)` is the running sum of W's row i, and ends at exactly 1."""
    trail, lags = [first], 1 + rng.choice(len(weights), length, p=weights)
    for lag, draw in zip(lags.tolist(), rng.random(length).tolist(), strict=True):
        trail.append(int(cumulative(trail[-min(lag, len(trail))]).searchsorted(draw, "right")))
    return np.array(trail[:length], np.int32)


def steady_state(matrix: Floats) -> Floats:
    """The stationary distribution of a small, irreducible chain."""
    return np.linalg.solve(np.eye(len(matrix)) - matrix.T + 1, np.ones(len(matrix)))


def window_distribution(weights: Floats, matrix: Floats) -> Floats:
    """The long-run distribution of k + 1 consecutive items, one axis each, oldest first.

    It comes from LAMP written as a first-order chain on windows of k items.
    """
    states, order = len(matrix), len(weights)
    windows = np.indices((states,) * order).reshape(order, -1)
    following = np.tensordot(weights[::-1], matrix[windows], 1)
    number = np.arange(len(following))[:, None]
    chain = np.zeros((len(following), len(following)))
    chain[number, (number * states + np.arange(states)) % len(following)] = following
    return (steady_state(chain)[:, None] * following).reshape((states,) * (order + 1))


def conditional_entropy(window: Floats, order: int) -> float:
    """The loss, in bits per item, of the best chain of that order."""
    joint = window.sum(axis=tuple(range(window.ndim - order - 1)))
    return float(-(joint * np.log2(joint / joint.sum(axis=-1, keepdims=True))).sum())


def evolve(weights: Floats, matrix: Floats, start: Floats, steps: int) -> Floats:
    """The distribution of the item at each time from 0 to `steps`."""
    shares = np.tile(start, (steps + 1, 1))
    for time in range(1, steps + 1):
        shares[time] = weights @ shares[np.maximum(time - 1 - np.arange(len(weights)), 0)] @ matrix
    return shares


def exponents(weights: Floats, steps: int, walks: int, rng: np.random.Generator) -> Integers:
    """e_t, times x walks: how often W has been applied on the way to the item at time t.

    It is also H(t), the number of hops back from t to the start.
    """
    counts, every = np.zeros((steps + 1, walks), np.int32), np.arange(walks)
    for time, lags in enumerate(1 + rng.choice(len(weights), (steps, walks), p=weights), 1):
        counts[time] = counts[np.maximum(time - lags, 0), every] + 1
    return counts
