"""Bounds of the models' settings. Light, so that a config can be checked quickly."""

import numbers
from collections.abc import Sequence

from chainlab.errors import InputError, nearest

MAX_ORDER = 256
MAX_NGRAM_ORDER = 32
MAX_ITERATIONS = 100
MAX_LSTM_STEPS = 10_000_000
MAX_LSTM_UNITS = 4096
MAX_SAMPLE_LENGTH = 100_000_000
MAX_THEORY_WINDOWS = 4096  # states ^ order
MAX_THEORY_STEPS = 20_000_000  # steps x walks
MAX_SEED = 2**32 - 1
MAX_LAGGED_EVENTS = 2_000_000_000  # events x order; pairs are numbered in 32 bits


def check_range(name: str, value: object, lowest: int, highest: int) -> None:
    """Refuse anything but a whole number from `lowest` to `highest`."""
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not whole or not lowest <= int(value) <= highest:  # type: ignore[call-overload]
        raise InputError(
            f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r}."
        )


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse anything but one of `choices`."""
    if value not in choices:
        raise InputError(f'There is no {name} "{value}". {nearest(value, choices)}')
