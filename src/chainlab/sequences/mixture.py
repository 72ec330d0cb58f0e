"""Maximum-likelihood weights of a mixture."""

import numpy as np

from chainlab.sequences.corpus import Array


def decaying_weights(order: int) -> Array:
    """The authors' initial lag weights, proportional to 0.8^i."""
    weights = 0.8 ** np.arange(order)
    return weights / weights.sum()


def fit_weights(chances: Array, weights: Array, prior: float = 0, sweeps: int = 200) -> Array:
    """EM from `weights` on events x components probabilities, with `prior` events added to each."""
    for _ in range(sweeps):
        shares = weights * ((1 / (chances @ weights)) @ chances) + prior
        previous, weights = weights, shares / shares.sum()
        if np.abs(weights - previous).max() < 1e-5:
            break
    return weights
