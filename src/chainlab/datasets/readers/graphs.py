"""Graphs: edges with visits, the results of matches, or trails from which both are counted."""

import dataclasses
from collections.abc import Mapping
from typing import Literal, Unpack, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chainlab.data.graph import Graph
from chainlab.datasets.clicks import count_clicks
from chainlab.datasets.description import some
from chainlab.datasets.labels import encode, look_alikes
from chainlab.datasets.readers.header import column_names, find_header
from chainlab.datasets.readers.numbers import check_amounts, check_no_total, numbers
from chainlab.datasets.readers.options import (
    Encoding,
    EventOptions,
    FileOptions,
    Source,
    SourceOption,
    check_settings,
)
from chainlab.datasets.readers.table import Table
from chainlab.datasets.readers.trails import read_events
from chainlab.errors import InputError, nearest

EdgeRole = Literal["source", "target", "weight", "count", "type"]
NodeRole = Literal["node", "visits", "departures", "entrances", "exits", "label"]
MatchRole = Literal["winner", "loser", "count"]
Role = Literal[EdgeRole, NodeRole, MatchRole]

_ENDS = ("source", "target")


def read_graph(
    path: Source,
    *,
    visits: SourceOption | None = None,
    columns: dict[Role, str] | None = None,
    undirected: bool = False,
    visits_encoding: Encoding | None = None,
    visits_sheet: str | None = None,
    **options: Unpack[FileOptions],
) -> Graph:
    """Read a graph's edges and the traffic at its nodes, or the results of matches.

    Args:
        path: A file or frame of `source, target` or, without `visits`, of `winner, loser`.
        visits: A file or frame of `node, visits`.
        columns: The name or the position, from 1, of each role's column in either table.
        undirected: Every edge runs both ways.
        visits_encoding: The encoding of `visits`, if it is not `encoding`.
        visits_sheet: The sheet, if `visits` is a workbook of several.
        **options: How the files are written. docs/data.md lists the settings.

    Returns:
        The graph, which `invert` takes as it is. For matches, each distinct pair is a node with an
        edge to both its players, and a player's visits are her wins.

    Example:
        >>> import pandas as pd
        >>> graph = read_graph(pd.DataFrame({"winner": ["a", "b", "a"], "loser": ["b", "a", "b"]}))
        >>> graph.edges.to_numpy().tolist()
        [['a v b', 'a', 2], ['a v b', 'b', 1]]
    """
    check_settings(options, FileOptions.__annotations__)
    chosen = {str(role): str(name) for role, name in (columns or {}).items()}
    column_names(get_args(Role), chosen)
    if visits is None:
        if kind_of_table(path, chosen, **options) == "edges":
            raise InputError("A table of edges needs a second table: give the `visits`.")
        return _matches(_read(path, get_args(MatchRole), chosen, options))
    links = _read(path, get_args(EdgeRole), chosen, options)
    own = options | FileOptions(sheet=visits_sheet, skip_rows=None)
    own["encoding"] = visits_encoding or options.get("encoding")
    try:
        counts = _read(visits, get_args(NodeRole), chosen, own)
    except InputError as error:
        message = str(error).replace("`encoding`", "`visits_encoding`")
        raise InputError(message.replace("`sheet`", "`visits_sheet`")) from None
    if not (links.integers >= set(_ENDS) and "node" in counts.integers):
        links, counts = (dataclasses.replace(t, integers=frozenset()) for t in (links, counts))
    edges, nodes = _edges(links, undirected), _nodes(counts)
    description = {
        "edges": links.describe(*edges.columns),
        "visits": counts.describe(*counts.cells),
    }
    if added := len(edges) - len(links.rows):
        description["edges"] += f"; {added:,} undirected edges also run the other way"
    return Graph(edges, nodes, True, description | _compare_nodes(links, counts))


def read_clicks(path: Source, **options: Unpack[EventOptions]) -> Graph:
    """Read trails as a graph: an edge for each distinct step, with the traffic that they make.

    Args:
        path: A file or frame, as for `read_trails`.
        **options: How it is laid out and cut into trails. docs/data.md lists the settings.

    Returns:
        The graph, which `invert` takes as it is.

    Example:
        >>> import pandas as pd
        >>> graph = read_clicks(pd.DataFrame({"trail": "t", "item": ["a", "b", "a", "b"]}))
        >>> graph.edges.to_numpy().tolist()
        [['a', 'b', 2], ['b', 'a', 1]]
    """
    events, description = read_events(path, options)
    steps = np.flatnonzero(~events.starts)
    graph = count_clicks(events.codes[steps - 1], events.codes[steps], events.labels)
    return dataclasses.replace(graph, description=description)


def kind_of_table(
    source: Source, columns: Mapping[str, str] | None = None, **options: Unpack[FileOptions]
) -> Literal["edges", "matches"] | None:
    """What a source lists, by the roles that the user named or else by its header."""
    roles = set(columns or ())
    if roles <= {"count"}:
        names = [*_ENDS, "winner", "loser"]
        found = set(filter(find_header(source, names, {}, options).has, names))
        roles = found if found >= set(_ENDS) or found >= {"winner", "loser"} else set()
    return "matches" if roles & {"winner", "loser"} else "edges" if roles & set(_ENDS) else None


def _read(
    source: Source, roles: tuple[str, ...], chosen: Mapping[str, str], options: FileOptions
) -> Table:
    """The table of one source. The first two `roles` are needed; without a header they lead."""
    named = {role: name for role, name in chosen.items() if role in roles}
    names = column_names(roles, named)
    header = find_header(source, names.values(), named, options)
    usual = {roles[0]: 0, roles[1]: 1} if len(header.names) > 1 else {}
    if options.get("no_header") and not header.present and not named.keys() & usual.keys():
        names |= {role: str(place + 1) for role, place in usual.items()}
    if "node" in roles:
        names = header.with_index("node", names)
    return header.read(names, [*roles[:2], *named], **({} if header.present else usual))


def _edges(table: Table, undirected: bool) -> pd.DataFrame:
    roles = [role for role in ("weight", "count") if role in table]
    amounts = numbers(table, roles, counts=roles == ["count"])
    check_amounts(table, amounts)
    edges = pd.DataFrame({role: table.series(role) for role in _ENDS} | amounts)
    if not undirected and "type" not in table:
        return edges
    both = edges if undirected else edges[table.matches("type", "(?i)^(undirected|mutual)$")]
    if both.empty:
        return edges
    back = both.rename(columns={"source": "target", "target": "source"})
    listed = pd.MultiIndex.from_frame(edges[list(_ENDS)])
    back = back[~pd.MultiIndex.from_frame(back[list(_ENDS)]).isin(listed)]
    if len(back) and "count" in roles:  # It does not say how many went each way.
        del edges["count"]
    return pd.concat([edges, back[edges.columns]], ignore_index=True)


def _nodes(table: Table) -> pd.DataFrame:
    table.labels("node")
    roles = [role for role in table.cells if role not in ("node", "label")]
    amounts = numbers(table, roles, counts=True)
    check_no_total(table, "node", amounts)
    check_amounts(table, amounts)
    table.unique_labels("node")
    frame = pd.DataFrame({"node": table.series("node")} | amounts)
    return frame.assign(label=table.captions("node").to_pandas()) if "label" in table else frame


def _compare_nodes(links: Table, counts: Table) -> dict[str, str]:
    """Name the nodes that only the edges have, and refuse what is plainly a second spelling."""
    nodes = counts.cells["node"].combine_chunks()
    ends = pa.chunked_array([*links.cells["source"].chunks, *links.cells["target"].chunks])
    listed = pc.is_in(ends, nodes).to_numpy()
    if not listed[len(links.rows) :].any():
        example = links.cells["target"][0].as_py()
        raise InputError(
            f"{counts.grid.name} has none of the targets in {links.grid.name}, such as "
            f'"{example}". Both must spell the nodes alike. '
            + nearest(example, nodes[:1000].to_pylist())
        )
    strays = ends.filter(~listed)
    whole = pc.replace_substring_regex(
        strays.filter(pc.ends_with(strays, ".0")), r"^(-?\d+)\.0$", r"\1"
    )
    if twins := whole.filter(pc.is_in(whole, nodes))[:1].to_pylist():
        raise InputError(
            f'{links.grid.name}: "{twins[0]}.0" is a node that only the edges have, while '
            f'{counts.grid.name} has "{twins[0]}". Write the nodes alike in both.'
        )
    examples = some(dict.fromkeys(strays[:1000].to_pylist()), 5)
    return {"nodes that only the edges have": examples} if examples else {}


def _matches(table: Table) -> Graph:
    winners, losers = table.labels("winner"), table.labels("loser")
    table.check(pc.equal(winners, losers).to_numpy(), "loser", "as is the winner. Correct the row.")
    amounts = numbers(table, [role for role in ["count"] if role in table], counts=True)
    check_amounts(table, amounts)
    codes, players = encode(pa.chunked_array([*winners.chunks, *losers.chunks]))
    sides, n = codes.reshape(2, -1).astype(np.int64), len(players)
    pairs, pair = np.unique(sides.min(axis=0) * n + sides.max(axis=0), return_inverse=True)
    ends = np.column_stack(np.divmod(pairs, n))
    names = pa.array(players)
    titles = pc.binary_join_element_wise(names.take(ends[:, 0]), names.take(ends[:, 1]), " v ")
    labels = pd.Index(pa.concat_arrays([names, titles]).to_pandas())
    if not labels.is_unique:
        twice = labels[labels.duplicated()][0]
        raise InputError(f'{table.grid.name}: "{twice}" also names a pair. Rename the player.')
    sources = n + np.arange(len(pairs)).repeat(2)
    wins = np.bincount(2 * pair + (sides[0] > sides[1]), amounts.get("count"), len(sources))
    edges = pd.DataFrame({"source": labels[sources], "target": labels[ends.ravel()], "count": wins})
    nodes = pd.DataFrame(
        {
            "node": labels,
            "visits": np.bincount(ends.ravel(), wins, len(labels)),
            "departures": np.bincount(sources, wins, len(labels)),
        }
    )
    return Graph(
        edges, nodes, True, {"matches": table.describe(*table.cells)} | look_alikes(players)
    )
