"""A graph on the nodes 0 to n - 1, in compressed rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.jit import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Unsigned, so that kernels skip the test for negative indices.
INDEX = np.uint32

Kind = TypeVar("Kind", bound=np.generic)


@dataclass(frozen=True)
class Links:
    """Edges sorted by source: node i's are those from `starts[i]` up to `starts[i + 1]`."""

    starts: Integers
    targets: Integers
    weights: Floats

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def arrays(self) -> tuple[Integers, Integers, Floats]:
        return self.starts, self.targets, self.weights

    def spread(self, by_source: NDArray[Kind]) -> NDArray[Kind]:
        """Each edge's source's value."""
        return np.repeat(by_source, np.diff(self.starts))

    def sources(self) -> Integers:
        return self.spread(np.arange(self.size, dtype=INDEX))

    def sum_in(self, by_edge: Floats) -> Floats:
        return np.bincount(self.targets, by_edge, self.size).astype(float, copy=False)

    def sum_out(self, by_edge: Floats) -> Floats:
        return np.bincount(self.sources(), by_edge, self.size).astype(float, copy=False)

    def matrix(self, by_edge: Floats) -> "csr_array":
        """A sparse matrix with a row for each source."""
        from scipy import sparse

        targets, starts = self.targets.astype(np.int32), self.starts.astype(np.int32)
        return sparse.csr_array((by_edge, targets, starts), shape=(self.size, self.size))

    def only(self, keep: Mask) -> "Links":
        if keep.all():
            return self
        kept = np.zeros(len(keep) + 1, INDEX)
        np.cumsum(keep, out=kept[1:])
        return Links(kept[self.starts], self.targets[keep], self.weights[keep])


def compress(
    size: int, sources: Integers, targets: Integers, weights: Floats
) -> tuple[Links, Integers, Mask]:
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


def sort_by(nodes: Integers, size: int) -> tuple[Integers, Integers]:
    """A stable counting sort: where each node's run starts, and the order."""
    starts, order = np.zeros(size + 2, INDEX), np.empty(len(nodes), INDEX)
    _counting_sort(nodes, starts, order)
    return starts[:-1], order


@kernel
def _counting_sort(nodes: Integers, starts: Integers, order: Integers) -> None:
    for row in range(len(nodes)):
        starts[nodes[row] + 2] += 1
    for node in range(2, len(starts)):
        starts[node] += starts[node - 1]
    for row in range(len(nodes)):
        order[starts[nodes[row] + 1]] = row
        starts[nodes[row] + 1] += 1


@kernel
def _merge(
    starts: Integers,
    order: Integers,
    targets: Integers,
    weights: Floats,
    latest: Integers,
    merged_targets: Integers,
    merged_weights: Floats,
    slots: Integers,
    first: Mask,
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
