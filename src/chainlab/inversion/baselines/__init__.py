"""The slides' baselines, one a module. Transitions follow weight times the score that it gives.

A module here is a baseline by that name. It defines `scores(links, visits, in_graph)`, which gets
the numbered graph, each node's visits and a mask of the nodes that have an edge, and returns a
score of 0 or more for each node.
"""

import importlib
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chainlab.inversion.arrays import Floats, Mask
    from chainlab.inversion.graph.links import Links


def names() -> list[str]:
    """The baselines that `invert(method=...)` takes."""
    return [module.name for module in pkgutil.iter_modules(__path__)]


def load(name: str) -> "Callable[[Links, Floats, Mask], Floats]":
    """The `scores` of one baseline. No other is imported, so none can make its results stale."""
    return importlib.import_module(f"{__name__}.{name}").scores
