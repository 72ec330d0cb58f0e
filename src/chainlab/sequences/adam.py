"""Training a small network in numpy, which takes less time than JAX takes to start."""

from collections.abc import Callable

import numpy as np

from chainlab.sequences.arrays import Integers, State

MIN_STEPS = 200
MOMENTUM = 0.9  # of the mean gradient
SQUARE_MOMENTUM = 0.99  # of its mean square


def descend(
    state: State,
    gradient: Callable[[Integers], State],
    count: int,
    rng: np.random.Generator,
    *,
    epochs: int,
    batch: int,
    rate: float,
) -> None:
    """Improve the arrays of `state` in place by Adam (Kingma and Ba, 2015) on `count` examples.

    `gradient(examples)` gives the loss's slope for each array that is to be trained. The learning
    rate falls from `rate` to zero over the second half of the steps.
    """
    moments = {name: np.zeros((2, *array.shape), array.dtype) for name, array in state.items()}
    steps = max(MIN_STEPS, epochs * count // batch)
    order = np.concatenate([rng.permutation(count) for _ in range(steps * batch // count + 1)])
    for step, examples in enumerate(order[: steps * batch].reshape(steps, batch), 1):
        size = rate * min(1, 2 * (1 - step / (steps + 1)))
        size *= (1 - SQUARE_MOMENTUM**step) ** 0.5 / (1 - MOMENTUM**step)
        for name, slope in gradient(examples).items():
            mean, square = moments[name]
            mean += (1 - MOMENTUM) * (slope - mean)
            square += (1 - SQUARE_MOMENTUM) * (slope * slope + 1e-16 - square)
            state[name] -= size * mean / np.sqrt(square)
