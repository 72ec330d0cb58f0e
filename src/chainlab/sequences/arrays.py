"""The kinds of array that the sequence models pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

State = dict[str, NDArray[Any]]
"""Named arrays of any type: all that a model has learned."""


def nest(prefix: str, state: State) -> State:
    """A part's arrays, named so that they can stand beside other parts'."""
    return {f"{prefix}.{name}": array for name, array in state.items()}


def part(prefix: str, state: State) -> State:
    """The inverse of `nest`."""
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in state.items() if name.startswith(start)}
