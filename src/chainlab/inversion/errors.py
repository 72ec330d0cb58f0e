"""The two ways in which well-formed input can have no answer."""

from collections.abc import Hashable, Sequence

from chainlab.errors import InputError


class InfeasibleError(InputError):
    """No chain on this graph gives these visits.

    Together, `nodes` need `shortfall` more visits than all the nodes that link to them send.
    """

    def __init__(self, message: str, nodes: Sequence[Hashable] = (), shortfall: float = 0.0):
        super().__init__(message)
        self.nodes = list(nodes)
        self.shortfall = shortfall


class ConvergenceError(InputError):
    """A solver stopped before it reached the accuracy asked for. `trace` is how far it got."""

    def __init__(self, message: str, trace: Sequence[tuple[int, float, float]] = ()):
        super().__init__(message)
        self.trace = list(trace)


def name_some(labels: Sequence[Hashable], shown: int = 5) -> str:
    """The first few labels, quoted, and how many are left."""
    names = ", ".join(f'"{label}"' for label in labels[:shown])
    return f"{names} and {len(labels) - shown:,} more" if len(labels) > shown else names
