"""From labelled tables to arrays: the graph in compressed rows, and counts by node."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion import limits
from chainlab.inversion.errors import name_some
from chainlab.jit import kernel

# Unsigned, so that kernels skip the test for negative indices.
INDEX = np.uint32


@dataclass(frozen=True)
class Links:
    """Edges sorted by source: node i's are those from `starts[i]` up to `starts[i + 1]`."""

    starts: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.starts, self.targets, self.weights

    def spread(self, by_source: np.ndarray) -> np.ndarray:
        """Each edge's source's value."""
        return np.repeat(by_source, np.diff(self.starts))

    def sources(self) -> np.ndarray:
        return self.spread(np.arange(self.size, dtype=INDEX))

    def sum_in(self, by_edge: np.ndarray) -> np.ndarray:
        return np.bincount(self.targets, by_edge, self.size)

    def sum_out(self, by_edge: np.ndarray) -> np.ndarray:
        return np.bincount(self.sources(), by_edge, self.size)

    def matrix(self, by_edge: np.ndarray) -> Any:
        """A sparse matrix with a row for each source."""
        from scipy import sparse

        return sparse.csr_array((by_edge, self.targets, self.starts), shape=(self.size, self.size))

    def only(self, keep: np.ndarray) -> "Links":
        if keep.all():
            return self
        kept = np.zeros(len(keep) + 1, INDEX)
        np.cumsum(keep, out=kept[1:])
        return Links(kept[self.starts], self.targets[keep], self.weights[keep])


@dataclass(frozen=True)
class Network:
    """A user's graph. `edges` has each edge once; `slots` puts values by link in that order."""

    labels: pd.Index
    links: Links
    edges: pd.DataFrame
    slots: np.ndarray | slice

    def with_loops(self, nodes: np.ndarray) -> "Network":
        """Add a self-loop, as heavy as the node's average edge, to those of `nodes` without one."""
        links, sources = self.links, self.links.sources()
        wanted = nodes.copy()
        wanted[sources[(sources == links.targets) & (links.weights > 0)]] = False
        loops = np.flatnonzero(wanted).astype(INDEX)
        total = links.sum_out(links.weights)[loops]
        weights = np.where(total > 0, total / np.maximum(np.diff(links.starts)[loops], 1), 1.0)
        sources = np.concatenate([sources[self.slots], loops])
        targets = np.concatenate([links.targets[self.slots], loops])
        edges = pd.DataFrame({"source": self.labels[sources], "target": self.labels[targets]})
        weights = np.concatenate([links.weights[self.slots], weights])
        return _assemble(self.labels, edges, sources, targets, weights)


def read_counts(name: str, values: object) -> pd.Series:
    """`values` as finite, non-negative floats under distinct labels."""
    if not pd.api.types.is_list_like(values, allow_sets=False) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} must be a Series or a dict with one number for each node.")
    given = values if isinstance(values, pd.Series) else pd.Series(values)
    if isinstance(given.index, pd.MultiIndex | pd.CategoricalIndex):
        given = given.set_axis(pd.Index(np.asarray(given.index), tupleize_cols=False))
    if given.index.hasnans:
        raise InputError(f"{name}: a node's name is missing. Name it or remove the row.")
    if not given.index.is_unique:
        repeated = given.index[given.index.duplicated()].unique()
        raise InputError(f"{name} lists {name_some(repeated)} more than once. Add the rows up.")
    numbers, bad, fault = _numbers(given)
    if fault:
        raise InputError(f'{name}: the count of "{given.index[bad]}" is {fault}. Give 0 or more.')
    return pd.Series(numbers, given.index, copy=False)


def read_network(edges: pd.DataFrame, counted: dict[str, pd.Index]) -> Network:
    """Number the nodes, those in `counted` first, and merge repeated edges by adding weights."""
    if not isinstance(edges, pd.DataFrame) or not {"source", "target"} <= set(edges.columns):
        raise InputError('edges must be a DataFrame with the columns "source" and "target".')
    for name in ("source", "target", "weight"):
        if list(edges.columns).count(name) > 1:
            raise InputError(f'edges has more than one column "{name}". Keep one.')
    if not 0 < len(edges) <= limits.MAX_EDGES:
        raise InputError(f"edges has {len(edges):,} rows. Give 1 to {limits.MAX_EDGES:,}.")
    labels, *others = counted.values()
    for index in others:
        if not index.equals(labels):
            labels, _ = _extend(labels, index)
    labels, sources = _number(labels, edges["source"])
    labels, targets = _number(labels, edges["target"])
    if labels.dtype == object:
        _check_label_types(counted, edges)
    if len(labels) > limits.MAX_NODES:
        raise InputError(f"There are {len(labels):,} nodes; the limit is {limits.MAX_NODES:,}.")
    weights = np.ones(1)
    if "weight" in edges:
        weights, bad, fault = _numbers(edges["weight"])
        if fault:
            source, target = edges["source"].iloc[bad], edges["target"].iloc[bad]
            raise InputError(
                f'edges: the weight of "{source}" -> "{target}" is {fault}. Give 0 or more.'
            )
    table = edges[["source", "target"]].reset_index(drop=True)
    return _assemble(labels.rename("node"), table, sources, targets, weights)


def _check_label_types(counted: dict[str, pd.Index], edges: pd.DataFrame) -> None:
    """Refuse 7 in a column of integers and "7" in a column of text: one node would become two."""
    columns = counted | {end: edges[end] for end in ("source", "target")}
    kinds = {name: pd.api.types.infer_dtype(column) for name, column in columns.items()}
    integers = [name for name, kind in kinds.items() if kind == "integer"]
    texts = [name for name, kind in kinds.items() if kind == "string"]
    for first, second in itertools.product(integers, texts):
        written = pd.Index(columns[first].unique()).astype(str)
        if len(both := written[written.isin(columns[second])]):
            raise InputError(
                f'{first} names a node {both[0]}, an integer, and {second} names it "{both[0]}", '
                "as text. Use the same labels, of the same type, in both."
            )


def _numbers(column: pd.Series) -> tuple[np.ndarray, int, str]:
    """The column as floats, with the position and the nature of its first fault, if any."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    good = np.isfinite(numbers) & (numbers >= 0)
    if good.all():
        return numbers, 0, ""
    bad = int(good.argmin())
    value = column.iloc[bad]
    kind = "negative" if numbers[bad] < 0 else "not a finite number"
    return numbers, bad, "missing" if pd.isna(value) else f"{kind} ({value})"


def _extend(labels: pd.Index, distinct: pd.Index) -> tuple[pd.Index, np.ndarray]:
    """`labels` with the new ones among `distinct` at the end, and where each of those stands."""
    codes = labels.get_indexer(distinct)
    new = codes < 0
    if new.any():
        codes[new] = len(labels) + np.arange(new.sum())
        labels = labels.append(distinct[new])
    return labels, codes


def _number(labels: pd.Index, column: pd.Series) -> tuple[pd.Index, np.ndarray]:
    if _are_positions(labels, column):
        return labels, column.to_numpy().astype(INDEX)
    codes, distinct = column.factorize()
    if codes.min() < 0:
        row = column.index[codes.argmin()]
        raise InputError(
            f"edges, row {row}: the {column.name} is missing. Name it or drop the row."
        )
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.astype(distinct.categories.dtype)
    labels, positions = _extend(labels, distinct)
    return labels, positions.astype(INDEX)[codes]


def _are_positions(labels: pd.Index, column: pd.Series) -> bool:
    """Whether the nodes are 0..n-1 in order, as in most large graphs, and need no hashing."""
    return (
        isinstance(column.dtype, np.dtype)
        and column.dtype.kind in "iu"
        and labels.dtype.kind in "iu"
        and labels.equals(pd.RangeIndex(len(labels)))
        and 0 <= column.min() <= column.max() < len(labels)
    )


def _assemble(
    labels: pd.Index,
    edges: pd.DataFrame,
    sources: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> Network:
    links, slots, first = compress(len(labels), sources, targets, weights)
    if len(links.targets) < len(edges):
        edges = pd.DataFrame({end: edges[end].array[first] for end in edges}, copy=False)
    in_order = (sources[:-1] <= sources[1:]).all()
    return Network(labels, links, edges, slice(None) if in_order else slots[first])


def compress(
    size: int, sources: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[Links, np.ndarray, np.ndarray]:
    """The links, each given edge's place among them, and whether it was the first to go there.

    A single weight stands for all.
    """
    count = len(sources)
    starts, order = sort_by(sources, size)
    merged_targets, merged_weights = np.empty(count, INDEX), np.zeros(count)
    slots, first = np.empty(count, INDEX), np.zeros(count, bool)
    latest = np.full(size, -1, np.int32)
    _merge(starts, order, targets, weights, latest, merged_targets, merged_weights, slots, first)
    return Links(starts, merged_targets[: starts[-1]], merged_weights[: starts[-1]]), slots, first


def sort_by(nodes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A stable counting sort: where each node's run starts, and the order."""
    starts, order = np.zeros(size + 2, INDEX), np.empty(len(nodes), INDEX)
    _counting_sort(nodes, starts, order)
    return starts[:-1], order


@kernel
def _counting_sort(nodes: np.ndarray, starts: np.ndarray, order: np.ndarray) -> None:
    for row in range(len(nodes)):
        starts[nodes[row] + 2] += 1
    for node in range(2, len(starts)):
        starts[node] += starts[node - 1]
    for row in range(len(nodes)):
        order[starts[nodes[row] + 1]] = row
        starts[nodes[row] + 1] += 1


@kernel
def _merge(
    starts: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    latest: np.ndarray,
    merged_targets: np.ndarray,
    merged_weights: np.ndarray,
    slots: np.ndarray,
    first: np.ndarray,
) -> None:
    used = 0
    for source in range(len(starts) - 1):
        begin, end = starts[source], starts[source + 1]
        starts[source] = used
        for position in range(begin, end):
            row = order[position]
            target = targets[row]
            if latest[target] < starts[source]:
                latest[target] = used
                merged_targets[used] = target
                first[row] = True
                used += 1
            slots[row] = latest[target]
            merged_weights[slots[row]] += weights[row if len(weights) > 1 else 0]
    starts[-1] = used
