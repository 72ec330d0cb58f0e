"""A graph with the traffic at its nodes."""

import dataclasses
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True, eq=False)
class Graph:
    """The input to an inversion, with the truth to judge it by where there is one.

    `edges` has `source`, `target` and optionally `weight` and `count`, the observed transitions.
    `nodes` has `node`, `visits` and optionally `departures`, `entrances`, `exits`, `label` and
    `planted`, a generator's true scores. `known` says that the edges were known beforehand; a
    graph built from the observed transitions gives them away, so none can be held out.
    `description` says what a reader read; the store does not keep it.

    Example:
        >>> import pandas as pd
        >>> edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "a"]})
        >>> Graph(edges, pd.DataFrame({"node": ["a", "b"], "visits": [3, 3]})).known
        True
    """

    edges: "pd.DataFrame"
    nodes: "pd.DataFrame"
    known: bool = True
    description: dict[str, str] = dataclasses.field(default_factory=dict)
