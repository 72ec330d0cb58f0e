"""From the arguments of `invert` to a numbered graph and the traffic on it."""

import dataclasses
from collections.abc import Mapping

import pandas as pd

from chainlab.data.graph import Graph
from chainlab.inversion.graph import formats
from chainlab.inversion.graph.network import Network, read_counts, read_network
from chainlab.inversion.graph.traffic import Traffic, read_traffic
from chainlab.inversion.settings import Settings


def read(
    edges: object, given: Mapping[str, object], settings: Settings
) -> tuple[Network, Traffic, pd.Series | None]:
    """The network, its traffic and any labels. `given` has some of `formats.COUNTS`, by name."""
    table, carried = formats.tables(edges)
    formats.check_positions(edges, given)
    columns = formats.columns_by_node(given, carried)
    counts = {name: read_counts(name, columns[name]) for name in formats.COUNTS if name in columns}
    network = read_network(table, {name: series.index for name, series in counts.items()})
    network, traffic = read_traffic(network, counts, settings)
    if isinstance(edges, Graph) and not edges.known:
        once = table.loc[table["count"] == 1, "target"] if "count" in table else pd.Series()
        by_node = once.value_counts().reindex(network.labels, fill_value=0).to_numpy()
        traffic = dataclasses.replace(traffic, followed_once=by_node)
    return network, traffic, pd.Series(columns["label"]) if "label" in columns else None
