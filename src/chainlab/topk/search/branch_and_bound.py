"""Depth-first branch and bound over the sequences that respect a contest's relations."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Codes, Floats, Ints
from chainlab.topk.integration.grid import LOG_HEADROOM, descend
from chainlab.topk.integration.mesh import ORDER, WEIGHTS
from chainlab.topk.search.bounds import VIEWS, Bounds
from chainlab.topk.search.dominance import DOMINATES, UNRELATED, Contest

_WORK_BETWEEN_CLOCKS = 5_000_000  # objects times integration nodes


class _State(NamedTuple):
    """The contest's tables, and the path from the root, from which the search can be resumed."""

    density: Floats  # object, cell, node
    log_cdf: Floats
    hazard: Floats  # object, cell and node: f / F times the node's weight
    relation: Codes
    sequence: Ints
    above: Floats  # slot, cell, node: A of the objects before the slot, scaled
    log_rest: Floats  # slot, cell, node: the product of F over all but those objects
    log_scale: Floats
    log_bound: Floats  # slot, object: -inf once tried, or if it may not stand there
    closed: Ints  # object: how many of the prefix it is, or would have to precede
    waiting: Ints  # object: how many of its dominators are not in the prefix
    progress: Ints  # the current slot, and the prefixes expanded so far
    weight: Floats  # scratch: A times that product of F, by cell and node
    mass: Floats  # scratch, by stretch
    log_prefix: Floats  # scratch, by view


class Search:
    """Finds every sequence whose log Pr is above `threshold`, which may be raised meanwhile."""

    def __init__(self, contest: Contest, bounds: Bounds | None, k: int, threshold: float) -> None:
        grid = contest.grid
        count, cells, _ = grid.density.shape
        with np.errstate(divide="ignore"):
            hazard = np.exp(np.log(grid.density) - grid.log_cdf) * grid.weight
        self.threshold, self._bounds = threshold, bounds
        self._budget = _WORK_BETWEEN_CLOCKS // hazard.size + 1
        self._state = _State(
            grid.density,
            grid.log_cdf,
            hazard.reshape(count, -1),
            contest.relation,
            sequence=np.zeros(k, dtype=np.int64),
            above=np.ones((k, cells, ORDER)),
            log_rest=np.tile(grid.log_all + LOG_HEADROOM, (k, 1, 1)),
            log_scale=np.zeros(k),
            log_bound=np.full((k, count), -np.inf),
            closed=np.zeros(count, dtype=np.int64),
            waiting=(contest.relation == DOMINATES).sum(axis=0),
            progress=np.zeros(2, dtype=np.int64),
            weight=np.empty(cells * ORDER),
            mass=np.empty(bounds.later.shape[3] if bounds else 0),
            log_prefix=np.empty(len(bounds.later) if bounds else 0),
        )
        self._advance(0)

    def _advance(self, budget: int) -> float:
        return _advance(self._state, self._bounds, float(self.threshold), budget)

    @property
    def finished(self) -> bool:
        return bool(self._state.progress[0] < 0)

    @property
    def nodes(self) -> int:
        return int(self._state.progress[1])

    @property
    def log_bound(self) -> float:
        """No sequence that has not been reported has a higher log Pr."""
        untried = self._state.log_bound[: self._state.progress[0] + 1]
        return float(untried.max(initial=self.threshold))

    def run(
        self, deadline: float, most_nodes: float = math.inf
    ) -> Iterator[tuple[float, tuple[int, ...]]]:
        """Yield log Pr and rows of each sequence above the threshold, until done or out of time
        or nodes."""
        while not self.finished and self.nodes < most_nodes:
            if (found := self._advance(int(min(self._budget, most_nodes - self.nodes)))) > -np.inf:
                yield found, tuple(self._state.sequence.tolist())
            elif time.monotonic() > deadline:
                return


@kernel(_nrt=False, fastmath={"contract", "reassoc"})
def _advance(state: _State, bounds: Bounds | None, threshold: float, budget: int) -> float:
    """Search on to the next sequence above the threshold and return its log Pr; -inf if there is
    none, or after expanding `budget` prefixes. Without `bounds`, their code is not compiled."""
    slot, found = state.progress[0], -math.inf
    fresh, count = state.progress[1] == 0, len(state.closed)
    while slot >= 0:
        log_bound = state.log_bound[slot]
        if fresh:
            _bound_by_prefix(state, slot)
            if bounds is not None:  # noqa: SIM102 (numba drops only a test that stands alone)
                if slot + 1 < len(state.sequence):
                    _bound_later_slots(state, bounds, slot, threshold)
            state.progress[1] += 1
            budget -= 1
            if budget < 0:
                break
        o = 0
        for other in range(count):
            if log_bound[other] > log_bound[o]:
                o = other
        value, log_bound[o] = log_bound[o], -math.inf
        fresh, step = value > threshold, 1
        state.sequence[slot] = o
        if not fresh:
            o, step = state.sequence[slot - 1], -1
        elif slot + 1 == len(state.sequence):
            found = value
            break
        else:
            log_scale = descend(state.density[o], state.above[slot], state.above[slot + 1])
            state.log_scale[slot + 1] = state.log_scale[slot] + log_scale
            rest, fewer, log_cdf = state.log_rest[slot], state.log_rest[slot + 1], state.log_cdf[o]
            for c in range(len(rest)):
                for i in range(ORDER):
                    fewer[c, i] = rest[c, i] - log_cdf[c, i]
        slot += step
        for other in range(count):
            state.closed[other] += step * ((other == o) | (state.relation[other, o] != UNRELATED))
            state.waiting[other] -= step * (state.relation[o, other] == DOMINATES)
    state.progress[0] = slot
    return found


@inner(fastmath={"contract", "reassoc"})
def _bound_by_prefix(state: _State, slot: int) -> None:
    """The paper's bound, the prefix's own Pr, for each object that may stand in `slot`."""
    above, log_rest, weight = state.above[slot], state.log_rest[slot], state.weight
    for node in range(len(weight)):
        c, i = node // ORDER, node % ORDER
        weight[node] = above[c, i] * math.exp(log_rest[c, i])
    for o in range(len(state.closed)):
        own = 0.0
        if state.closed[o] + state.waiting[o] == 0:
            for node in range(len(weight)):
                own += weight[node] * state.hazard[o, node]
        log_own = math.log(own) if own > 0 else -math.inf
        state.log_bound[slot, o] = state.log_scale[slot] + log_own - LOG_HEADROOM


@inner(fastmath={"contract", "reassoc"})
def _bound_later_slots(state: _State, bounds: Bounds, slot: int, threshold: float) -> None:
    """Lower each object's bound by what the slots after `slot` can contribute at most."""
    above, log_bound, mass, log_prefix = (
        state.above[slot],
        state.log_bound[slot],
        state.mass,
        state.log_prefix,
    )
    for view in range(len(log_prefix)):
        log_prefix[view] = state.log_scale[slot] + bounds.log_scale[view, slot]
        for j in range(slot):
            log_prefix[view] += bounds.log_factor[view, state.sequence[j]]
    for o in range(len(log_bound)):
        if log_bound[o] <= threshold:
            continue
        for s in range(len(mass)):
            mass[s] = 0.0
        for c in range(len(above)):
            value = 0.0
            for i in range(ORDER):
                value += state.density[o, c, i] * above[c, i] * WEIGHTS[i]
            mass[bounds.stretch[c]] += value
        share, least = 0.0, math.inf  # the share is of the paper's bound
        for view in range(len(log_prefix)):
            log_part = log_prefix[view] + bounds.log_factor[view, o]
            left = len(state.sequence) - 1 - slot
            for place in range(bounds.strongest.shape[1]):
                other = bounds.strongest[view, place]
                if left == 0 or bounds.log_excess[view, other] == 0:
                    break
                if (
                    (other != o)
                    & (state.closed[other] == 0)
                    & (state.relation[other, o] == UNRELATED)
                ):
                    log_part += bounds.log_excess[view, other]
                    left -= 1
            part = 1e-280
            for s in range(len(mass)):
                part += mass[s] * bounds.later[view, slot, o, s]
            least = min(least, log_part + math.log(part))
            if view % VIEWS == VIEWS - 1:
                share, least = share + math.exp(least - log_bound[o]), math.inf
        if share < 1:
            log_bound[o] += math.log(share)
