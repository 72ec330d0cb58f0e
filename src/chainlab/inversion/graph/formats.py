"""The forms in which a graph may be given, as pandas tables."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from chainlab.data.graph import Graph
from chainlab.errors import InputError


@runtime_checkable
class ArrowFrame(Protocol):
    """A pandas, polars or Arrow table."""

    def __arrow_c_stream__(self) -> object: ...


@runtime_checkable
class SparseMatrix(Protocol):
    """A scipy sparse matrix or array, with a row for each source."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def tocoo(self) -> object: ...


@runtime_checkable
class NetworkxGraph(Protocol):
    def is_directed(self) -> bool: ...
    def adjacency(self) -> Iterable[tuple[object, object]]: ...


Counts = pd.Series | Mapping[Any, float] | np.ndarray
COUNTS = ("visits", "departures", "entrances", "exits")


def as_frame(table: object) -> object:
    """A polars or Arrow table as a pandas one. Anything else comes back as it is."""
    if isinstance(table, ArrowFrame) and not isinstance(table, pd.DataFrame | pd.Series):
        import pyarrow as pa

        stream = pa.chunked_array(table)
        if pa.types.is_struct(stream.type):
            return pa.Table.from_struct_array(stream).to_pandas()
        return stream.to_pandas()
    return table


def tables(graph: object, name: str = "edges") -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The table of edges, and that of nodes if the graph carries its own counts."""
    if isinstance(graph, Graph):
        return graph.edges, graph.nodes
    if isinstance(graph, NetworkxGraph):
        return _from_networkx(graph)
    if isinstance(graph, SparseMatrix):
        return _from_matrix(graph), None
    if isinstance(edges := as_frame(graph), pd.DataFrame):
        return edges, None
    raise InputError(
        f'{name} must be a DataFrame with the columns "source" and "target", a networkx graph, a '
        f"scipy sparse matrix or what read_graph returns, not {type(graph).__name__}."
    )


def check_positions(graph: object, given: Mapping[str, object]) -> None:
    """Refuse counts without labels, such as an array, unless they line up with the nodes."""
    if isinstance(graph, NetworkxGraph):
        nodes: Sequence[object] = [node for node, _ in graph.adjacency()]
    elif isinstance(graph, SparseMatrix):
        nodes = range(graph.shape[0])
    else:
        return
    for name, values in given.items():
        is_table = isinstance(as_frame(values), pd.DataFrame)
        if is_table or isinstance(values, pd.Series | Mapping) or not isinstance(values, Sized):
            continue
        if getattr(values, "ndim", 1) == 1 and list(nodes) != list(range(len(values))):
            raise InputError(
                f"{name} has {len(values):,} entries without labels, but the graph's "
                f"{len(nodes):,} nodes are not 0 to {len(values) - 1} in that order. Give a dict "
                "or a Series by node."
            )


def columns_by_node(given: Mapping[str, object], carried: pd.DataFrame | None) -> dict[str, object]:
    """The counts and labels by node: those `given`, then those in a table of nodes.

    The table is the one given as visits, or, without visits, the one that the graph `carried`.
    """
    columns = {name: as_frame(values) for name, values in given.items() if values is not None}
    nodes = columns.get("visits", carried)
    if nodes is None:
        raise InputError("visits are missing. Give a Series with one number for each node.")
    if not isinstance(nodes, pd.DataFrame):
        return columns
    if not {"node", "visits"} <= set(nodes.columns):
        raise InputError(
            'visits must be a Series, or a table with the columns "node" and "visits".'
        )
    columns.pop("visits", None)
    by_node = nodes.set_index("node")
    return {name: by_node[name] for name in [*COUNTS, "label"] if name in by_node} | columns


def _from_networkx(graph: NetworkxGraph) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    import networkx as nx

    given: nx.Graph = graph  # type: ignore[assignment, unused-ignore]
    rows = list(given.to_directed(as_view=True).edges(data="weight", default=1.0))
    edges = pd.DataFrame(rows, columns=["source", "target", "weight"])
    # A node that lacks a count which others have is like one that a dict does not list.
    zeros = {name: 0 for name in COUNTS if any(name in facts for facts in given.nodes.values())}
    nodes = pd.DataFrame([{**zeros, **facts, "node": node} for node, facts in given.nodes.items()])
    return edges, nodes if "visits" in nodes else None


def _from_matrix(matrix: SparseMatrix) -> pd.DataFrame:
    from scipy import sparse

    entries = sparse.coo_array(matrix)
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
        raise InputError(f"A matrix of edges must be square, but its shape is {entries.shape}.")
    return pd.DataFrame({"source": entries.row, "target": entries.col, "weight": entries.data})
