"""Checks of the arguments that users pass, with one wording for each kind of mistake."""

import math
import numbers
from collections.abc import Iterable

from chainlab.errors import InputError, nearest

MAX_SEED = 2**32 - 1


def whole(name: str, value: object, lowest: int, highest: int) -> int:
    """`value` as an int, if it is a whole number from `lowest` to `highest`."""
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if is_whole and lowest <= (found := int(str(value))) <= highest:
        return found
    shown = value if is_whole else repr(value)
    raise InputError(f"{name} must be a whole number from {lowest} to {highest:,}, not {shown}.")


def number(
    name: str,
    value: object,
    *,
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
    below: float | None = None,
) -> float:
    """`value` as a float, if it is a finite number within the bounds that are given."""
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    found = float(value) if is_real else math.nan  # type: ignore[arg-type]
    bounds = {
        "at least": (least, found.__ge__),
        "above": (above, found.__gt__),
        "at most": (most, found.__le__),
        "below": (below, found.__lt__),
    }
    given = {words: (limit, holds) for words, (limit, holds) in bounds.items() if limit is not None}
    if math.isfinite(found) and all(holds(limit) for limit, holds in given.values()):
        return found
    wanted = " and ".join(f"{words} {limit:g}" for words, (limit, _) in given.items())
    shown = value if is_real else repr(value)
    raise InputError(f"{name} must be a number {wanted or 'that is finite'}, not {shown}.")


def choice(name: str, value: object, choices: Iterable[str]) -> None:
    """Refuse anything but one of `choices`."""
    if value not in (choices := list(choices)):
        raise InputError(f'There is no {name} "{value}". {nearest(value, choices)}')
