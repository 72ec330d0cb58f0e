"""Fading means along each trail, carried from one block of events to the next."""

import numpy as np

from chainlab.jit import kernel
from chainlab.sequences.arrays import Flags, Floats

OFFSET = 1e-12  # keeps a mean of zeros from fading into slow, subnormal numbers


class RunningMeans:
    """Means of `width` numbers at several `rates`. Older rows count 1 - rate times as much.

    A row's mean is of the earlier rows of its trail, and with `inclusive` of itself too.
    """

    def __init__(self, rates: tuple[float, ...], width: int, inclusive: bool) -> None:
        self.rates, self.inclusive = np.array(rates), inclusive
        self.carried = np.zeros((len(rates), width), np.float32), np.zeros(len(rates))

    def follow(self, values: Floats, restart: Flags, counted: Flags, settled: int) -> Floats:
        """Rows x rates x width. Only `counted` rows count; the next call follows row `settled`."""
        out = np.empty((len(values), *self.carried[0].shape), np.float32)
        values = values.astype(np.float32)
        _follow(values, restart, counted, settled, self.rates, self.inclusive, *self.carried, out)
        return out


@kernel
def _follow(
    values: Floats, restart: Flags, counted: Flags, settled: int, rates: Floats, inclusive: bool,
    means: Floats, weights: Floats, out: Floats,
) -> None:  # fmt: skip
    width = values.shape[1]
    mean = np.empty(width, np.float32)
    for rate in range(len(rates)):
        weight = weights[rate]
        for column in range(width):
            mean[column] = means[rate, column]
        for row in range(len(values)):
            kept, step = np.float32(not restart[row]), np.float32(0)
            weight *= kept
            if counted[row]:
                weight = weight * (1 - rates[rate]) + 1
                step = np.float32(1 / weight)
            for column in range(width):
                before = mean[column] * kept
                after = before + (values[row, column] + np.float32(OFFSET) - before) * step
                mean[column], out[row, rate, column] = after, after if inclusive else before
            if row + 1 == settled:
                weights[rate] = weight
                for column in range(width):
                    means[rate, column] = mean[column]
