"""The error for anything the user can put right."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the cure, and needs no traceback."""


def nearest(name: object, valid: Iterable[object]) -> str:
    """A sentence that offers the valid name closest to `name`, or else lists the valid ones."""
    names = [str(option) for option in valid]
    if close := difflib.get_close_matches(str(name), names, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
