"""Graphs: a table of edges with a table of visits, or trails from which both are counted."""

from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chainlab.data.graph import Graph
from chainlab.datasets.clicks import count_clicks
from chainlab.datasets.readers import trails
from chainlab.datasets.readers.numbers import Decimal, check_amounts, check_no_total, numbers
from chainlab.datasets.readers.table import Separator, Table, column_names, find_header
from chainlab.datasets.readers.text import Encoding
from chainlab.datasets.readers.times import Gap
from chainlab.errors import InputError, nearest

EdgeRole = Literal["source", "target", "weight", "count"]
NodeRole = Literal["node", "visits", "departures", "entrances", "exits", "label"]
Role = Literal[EdgeRole, NodeRole]


def read_graph(
    path: Path,
    *,
    visits: Path,
    columns: dict[Role, str] | None = None,
    separator: Separator | None = None,
    decimal: Decimal | None = None,
    encoding: Encoding = "utf-8",
) -> Graph:
    """The edges in `path` and the traffic at each node in `visits`."""
    chosen = {str(role): name for role, name in (columns or {}).items()}
    column_names(get_args(Role), chosen)

    def read(file: Path, roles: tuple[str, ...]) -> Table:
        named = {role: name for role, name in chosen.items() if role in roles}
        names = column_names(roles, named)
        header = find_header(file, names.values(), separator, encoding)
        return header.read(names, [*roles[:2], *named])

    edges = _edges(read(path, get_args(EdgeRole)), decimal)
    nodes = _nodes(read(visits, get_args(NodeRole)), decimal)
    # pandas' own isin would make a Python object of every node.
    if not pc.any(pc.is_in(pa.array(edges["target"]), pa.array(nodes["node"]))).as_py():
        example = edges["target"].iloc[0]
        raise InputError(
            f'{visits} has none of the targets in {path}, such as "{example}". Both files must '
            f"spell the nodes alike. {nearest(example, nodes['node'].iloc[:1000])}"
        )
    return Graph(edges, nodes, known=True)


def read_clicks(
    path: Path,
    *,
    layout: trails.Layout | None = None,
    columns: dict[trails.Role, str] | None = None,
    gap: Gap | None = None,
    drop_repeats: bool = False,
    time_format: str | None = None,
    separator: Separator | None = None,
    decimal: Decimal | None = None,
    encoding: Encoding = "utf-8",
) -> Graph:
    """An edge for each distinct step in a file of trails, with the traffic that they make."""
    events = trails.read_events(
        path,
        layout=layout,
        columns=columns,
        gap=gap,
        drop_repeats=drop_repeats,
        time_format=time_format,
        separator=separator,
        decimal=decimal,
        encoding=encoding,
    )
    steps = np.flatnonzero(~events.starts)
    return count_clicks(events.codes[steps - 1], events.codes[steps], events.labels)


def _edges(table: Table, decimal: str | None) -> pd.DataFrame:
    ends = {role: table.labels(role).to_pandas() for role in ("source", "target")}
    roles = [role for role in ("weight", "count") if role in table]
    amounts = numbers(table, roles, decimal, counts=roles == ["count"])
    check_amounts(table, amounts)
    return pd.DataFrame(ends | amounts)


def _nodes(table: Table, decimal: str | None) -> pd.DataFrame:
    roles = [role for role in table.cells if role not in ("node", "label")]
    amounts = numbers(table, roles, decimal, counts=True)
    check_no_total(table, "node", amounts)
    check_amounts(table, amounts)
    frame = pd.DataFrame({"node": table.unique_labels("node").to_pandas()} | amounts)
    return frame.assign(label=table.captions("node").to_pandas()) if "label" in table else frame
