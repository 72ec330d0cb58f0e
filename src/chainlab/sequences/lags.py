"""Weights over lags: where they start, which lags share one, and how they are fitted."""

import numpy as np

from chainlab.sequences.arrays import Floats, Integers


def decaying_weights(order: int) -> Floats:
    """The authors' initial lag weights, proportional to 0.8^i."""
    weights = 0.8 ** np.arange(order)
    return weights / weights.sum()


def bucket_of_lags(longest: int) -> Integers:
    """A bucket for each lag from 1: 1, 2, 3 and 4 have their own, then there are two an octave."""
    skipped = np.arange(longest)
    return np.unique(np.frexp(skipped**2)[1], return_inverse=True)[1]


def fit_weights(chances: Floats, weights: Floats, prior: float = 0, sweeps: int = 200) -> Floats:
    """EM from `weights` on events x components probabilities, with `prior` events added to each."""
    for _ in range(sweeps):
        shares = weights * ((1 / (chances @ weights)) @ chances) + prior
        previous, weights = weights, shares / shares.sum()
        if np.abs(weights - previous).max() < 1e-5:
            break
    return weights
