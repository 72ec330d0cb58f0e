"""Counting a graph's traffic from observed transitions. Nodes are codes into `labels`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from chainlab.data.graph import Graph
from chainlab.data.trails import Integers, Label


def count_clicks(
    sources: Integers,
    targets: Integers,
    labels: Sequence[Label],
    links: tuple[Integers, Integers] | None = None,
) -> Graph:
    """The graph of the distinct clicks, or else of `links`, ignoring the clicks that follow none.

    A node's visits are the clicks that arrive at it, so visits and departures have one total.
    """
    n = len(labels)
    pairs, counts = np.unique(sources.astype(np.int64) * n + targets, return_counts=True)
    if links is not None:
        clicked = pd.Series(counts, pairs)
        pairs = np.unique(links[0].astype(np.int64) * n + links[1])
        counts = clicked.reindex(pairs, fill_value=0).to_numpy()
    source, target = np.divmod(pairs, n)
    names = pd.Index(labels).array
    edges = pd.DataFrame({"source": names[source], "target": names[target], "count": counts})
    nodes = pd.DataFrame(
        {
            "node": names,
            "visits": np.bincount(target, counts, n).astype(np.int64),
            "departures": np.bincount(source, counts, n).astype(np.int64),
        }
    )
    return Graph(edges, nodes, known=links is not None)
