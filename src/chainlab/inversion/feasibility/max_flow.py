"""Maximum flow from departures to arrivals, by push and relabel, in exact 64-bit integers.

scipy's maximum flow has 32-bit capacities, too coarse for shares. Here what is pushed is unmet
demand: a receiver passes it to a node that links to it, which meets it from its spare departures
or by taking flow back from another receiver. Vertex i is node i as a receiver, and vertex size + i
is node i as a sender.
"""

from typing import NamedTuple

import numpy as np

from chainlab.inversion.arrays import Integers, Mask
from chainlab.inversion.graph.links import Links, sort_by
from chainlab.jit import kernel


class Side(NamedTuple):
    """One side of a minimum cut, as masks of the nodes."""

    receivers: Mask
    senders: Mask


class Flow:
    """A flow on `links`. `excess` is unmet demand or, where negative, spare departures."""

    def __init__(self, links: Links, supply: Integers) -> None:
        self.links = links
        self.sources = links.sources()
        self.flows = np.zeros(len(links.targets), np.int64)
        self.excess = np.concatenate([np.zeros(links.size, np.int64), -supply])
        in_starts, in_edges = sort_by(links.targets, links.size)
        count = len(in_edges)
        self._starts = np.concatenate([in_starts[:-1], links.starts + count]).astype(np.int64)
        self._edges = np.concatenate([in_edges, np.arange(count, dtype=in_edges.dtype)])
        self._ends = np.concatenate([self.sources[in_edges] + links.size, links.targets])

    def meet(self, demand: Integers) -> None:
        """Add `demand` and meet as much of it as can be met."""
        self.excess[: len(demand)] += demand
        while True:
            heights = self._distances(self.excess < 0, backwards=True)
            active = np.flatnonzero((self.excess > 0) & (heights < len(heights)))
            arcs = self._starts, self._edges, self._ends
            if _push(*arcs, self.flows, self.excess, heights, active):
                return

    def starved(self) -> Side:
        """The smallest set of receivers with the largest shortfall, and the senders to it."""
        return self._side(self.excess > 0, backwards=False)

    def blocked(self, noise: float) -> Side:
        """The senders that cannot place more than `noise`, and the receivers that they link to."""
        return self._side(self.excess < -noise, backwards=True)

    def _side(self, seeds: Mask, backwards: bool) -> Side:
        reached = self._distances(seeds, backwards) < len(seeds)
        return Side(reached[: self.links.size], reached[self.links.size :])

    def _distances(self, seeds: Mask, backwards: bool) -> Integers:
        distances = np.where(seeds, 0, len(seeds)).astype(np.int32)
        queue = np.empty(len(seeds), np.uint32)
        _search(self._starts, self._edges, self._ends, self.flows, backwards, distances, queue)
        return distances


@kernel
def _search(
    starts: Integers,
    edges: Integers,
    ends: Integers,
    flows: Integers,
    backwards: bool,
    distances: Integers,
    queue: Integers,
) -> None:
    """Breadth first from the vertices at distance 0, along or against the way demand can go."""
    far, head, tail = len(distances), 0, 0
    for vertex in range(far):
        if distances[vertex] == 0:
            queue[tail] = vertex
            tail += 1
    while head < tail:
        vertex = queue[head]
        head += 1
        unlimited = (2 * vertex < far) != backwards
        for arc in range(starts[vertex], starts[vertex + 1]):
            if distances[ends[arc]] == far and (unlimited or flows[edges[arc]] > 0):
                distances[ends[arc]] = distances[vertex] + 1
                queue[tail] = ends[arc]
                tail += 1


@kernel
def _push(
    starts: Integers,
    edges: Integers,
    ends: Integers,
    flows: Integers,
    excess: Integers,
    heights: Integers,
    active: Integers,
) -> bool:
    """Push demand downhill in waves. False when the heights are due to be remade.

    A wave runs from the highest vertex with demand to the lowest, so demand that goes one way
    gathers and moves as one amount. What is pushed back up waits for the next wave.
    """
    far, waiting = len(excess), len(active)
    # The waiting vertices of each height, as linked lists.
    first, behind = np.full(far, -1, np.int32), np.empty(far, np.int32)
    current, level, top = starts[:far].copy(), -1, -1
    for vertex in active:
        behind[vertex], first[heights[vertex]] = first[heights[vertex]], vertex
        top = max(top, heights[vertex])
    effort, later = len(edges) + far, waiting
    while waiting > 0 and effort > 0:
        if later == waiting:
            level, top, later = top, -1, 0
        while first[level] < 0:
            level, effort = level - 1, effort - 1
        vertex = first[level]
        first[level], waiting = behind[vertex], waiting - 1
        receiver = 2 * vertex < far
        while excess[vertex] > 0 and heights[vertex] < far:
            arc = current[vertex]
            if arc == starts[vertex + 1]:
                lowest = far - 1
                for arc in range(starts[vertex], starts[vertex + 1]):
                    if heights[ends[arc]] < lowest and (receiver or flows[edges[arc]] > 0):
                        lowest = heights[ends[arc]]
                heights[vertex], current[vertex] = lowest + 1, starts[vertex]
                effort -= 4 + starts[vertex + 1] - starts[vertex]
                continue
            other, amount = ends[arc], excess[vertex]
            if heights[other] >= heights[vertex]:
                amount = 0
            elif not receiver and flows[edges[arc]] < amount:
                amount = flows[edges[arc]]
            if amount == 0:
                current[vertex] += 1
                continue
            flows[edges[arc]] += amount if receiver else -amount
            excess[vertex] -= amount
            excess[other] += amount
            if 0 < excess[other] <= amount:
                height = heights[other]
                behind[other], first[height] = first[height], other
                waiting += 1
                if height > level:
                    top, later = max(top, height), later + 1
    return waiting == 0
