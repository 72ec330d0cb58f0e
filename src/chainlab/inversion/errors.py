"""The two ways in which well-formed input can have no answer."""

import itertools
from collections.abc import Collection, Hashable, Sequence

from chainlab.errors import InputError


class InfeasibleError(InputError):
    """No chain on this graph gives these visits.

    Together, `nodes` need `shortfall` more visits than all the nodes that link to them send, and
    the `blocked` nodes send that much more than all the nodes that they link to get.
    """

    def __init__(
        self,
        message: str,
        nodes: Sequence[Hashable] = (),
        shortfall: float = 0.0,
        blocked: Sequence[Hashable] = (),
    ):
        super().__init__(message)
        self.nodes = list(nodes)
        self.blocked = list(blocked)
        self.shortfall = shortfall


class ConvergenceError(InputError):
    """A solver stopped before it reached the accuracy asked for. `trace` is how far it got."""

    def __init__(self, message: str, trace: Sequence[tuple[int, float, float, float]] = ()):
        super().__init__(message)
        self.trace = list(trace)


def name_some(labels: Collection[Hashable], shown: int = 5) -> str:
    """The first few labels, quoted, and how many are left."""
    names = ", ".join(f'"{label}"' for label in itertools.islice(labels, shown))
    return f"{names} and {len(labels) - shown:,} more" if len(labels) > shown else names
