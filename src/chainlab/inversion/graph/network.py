"""From a user's labelled tables to numbered nodes and links, with every fault named."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion import limits
from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.errors import name_some
from chainlab.inversion.graph.links import INDEX, Links, compress


@dataclass(frozen=True)
class Network:
    """A user's graph. `edges` has each edge once; `slots` puts values by link in that order."""

    labels: pd.Index
    links: Links
    edges: pd.DataFrame
    slots: Integers | slice

    def with_loops(self, nodes: Mask) -> "Network":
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


def read_counts(name: str, values: object, noun: str = "count") -> pd.Series:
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
        raise InputError(f'{name}: the {noun} of "{given.index[bad]}" is {fault}. Give 0 or more.')
    return pd.Series(numbers, given.index, copy=False)


def read_network(edges: pd.DataFrame, counted: dict[str, pd.Index]) -> Network:
    """Number the nodes, those in `counted` first, and merge repeated edges by adding weights."""
    check_columns("edges", edges)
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
    weights = read_weights("edges", edges)
    table = edges[["source", "target"]].reset_index(drop=True)
    return _assemble(labels.rename("node"), table, sources, targets, weights)


def check_columns(name: str, edges: pd.DataFrame) -> None:
    """Refuse anything but a table of edges."""
    if not isinstance(edges, pd.DataFrame) or not {"source", "target"} <= set(edges.columns):
        raise InputError(f'{name} must be a DataFrame with the columns "source" and "target".')
    for column in ("source", "target", "weight"):
        if list(edges.columns).count(column) > 1:
            raise InputError(f'{name} has more than one column "{column}". Keep one.')


def read_weights(name: str, edges: pd.DataFrame) -> Floats:
    """Each edge's weight, or a single 1 that stands for all."""
    if "weight" not in edges:
        return np.ones(1)
    weights, bad, fault = _numbers(edges["weight"])
    if fault:
        source, target = edges["source"].iloc[bad], edges["target"].iloc[bad]
        raise InputError(
            f'{name}: the weight of "{source}" -> "{target}" is {fault}. Give 0 or more.'
        )
    return weights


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


def _numbers(column: pd.Series) -> tuple[Floats, int, str]:
    """The column as floats, with the position and the nature of its first fault, if any."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan, copy=True)
    good = np.isfinite(numbers) & (numbers >= 0)
    if good.all():
        return numbers, 0, ""
    bad = int(good.argmin())
    value = column.iloc[bad]
    kind = "negative" if numbers[bad] < 0 else "not a finite number"
    return numbers, bad, "missing" if pd.isna(value) else f"{kind} ({value})"


def _extend(labels: pd.Index, distinct: pd.Index) -> tuple[pd.Index, Integers]:
    """`labels` with the new ones among `distinct` at the end, and where each of those stands."""
    codes = labels.get_indexer(distinct)
    new = codes < 0
    if new.any():
        codes[new] = len(labels) + np.arange(new.sum())
        labels = labels.append(distinct[new])
    return labels, codes


def _number(labels: pd.Index, column: pd.Series) -> tuple[pd.Index, Integers]:
    if _are_positions(labels, column):
        return labels, column.to_numpy().astype(INDEX)
    codes, distinct = column.factorize()
    if codes.min() < 0:
        row = column.index[int(codes.argmin())]
        raise InputError(
            f"edges, row {row}: the {column.name} is missing. Name it or drop the row."
        )
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.astype(distinct.categories.dtype)
    labels, positions = _extend(labels, pd.Index(distinct))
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
    sources: Integers,
    targets: Integers,
    weights: Floats,
) -> Network:
    links, slots, first = compress(len(labels), sources, targets, weights)
    if len(links.targets) < len(edges):
        edges = pd.DataFrame({end: edges[end].array[first] for end in edges}, copy=False)
    in_order = (sources[:-1] <= sources[1:]).all()
    return Network(labels, links, edges, slice(None) if in_order else slots[first])
