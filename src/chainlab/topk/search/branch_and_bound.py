"""Depth-first branch and bound over the sequences that respect a contest's relations."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from chainlab.jit import kernel
from chainlab.topk.integration.grid import LOG_HEADROOM, Grid, descend
from chainlab.topk.integration.mesh import ORDER, WEIGHTS
from chainlab.topk.search.bounds import VIEWS, Bounds
from chainlab.topk.search.dominance import DOMINATES, UNRELATED, Contest

_WORK_BETWEEN_CLOCKS = 5_000_000  # objects times integration nodes


class _Stack(NamedTuple):
    """The path from the root, by slot. It is all here so that the search can be resumed."""

    sequence: np.ndarray
    above: np.ndarray  # slot, cell, node: A of the objects before the slot, scaled
    log_rest: np.ndarray  # slot, cell, node: the product of F over all but those objects
    log_scale: np.ndarray
    log_bound: np.ndarray  # slot, object: -inf once tried, or if it may not stand there
    closed: np.ndarray  # object: how many of the prefix it is, or would have to precede
    waiting: np.ndarray  # object: how many of its dominators are not in the prefix
    progress: np.ndarray  # the current slot, and the prefixes expanded so far


class Search:
    """Finds every sequence whose log Pr is above `threshold`, which may be raised meanwhile."""

    def __init__(self, contest: Contest, bounds: Bounds, k: int, threshold: float) -> None:
        grid = contest.grid
        count, cells, _ = grid.density.shape
        with np.errstate(divide="ignore"):
            hazard = np.exp(np.log(grid.density) - grid.log_cdf)
        self.threshold = threshold
        self._tables = grid, hazard, contest.relation, bounds
        self._budget = _WORK_BETWEEN_CLOCKS // hazard.size + 1
        self._stack = _Stack(
            sequence=np.zeros(k, dtype=np.int64),
            above=np.ones((k, cells, ORDER)),
            log_rest=np.tile(grid.log_all + LOG_HEADROOM, (k, 1, 1)),
            log_scale=np.zeros(k),
            log_bound=np.full((k, count), -np.inf),
            closed=np.zeros(count, dtype=np.int64),
            waiting=(contest.relation == DOMINATES).sum(axis=0),
            progress=np.zeros(2, dtype=np.int64),
        )
        self._advance(0)

    def _advance(self, budget: int) -> float:
        return _advance(*self._tables, self._stack, float(self.threshold), budget)

    @property
    def finished(self) -> bool:
        return bool(self._stack.progress[0] < 0)

    @property
    def nodes(self) -> int:
        return int(self._stack.progress[1])

    @property
    def log_bound(self) -> float:
        """No sequence that has not been reported has a higher log Pr."""
        untried = self._stack.log_bound[: self._stack.progress[0] + 1]
        return float(untried.max(initial=self.threshold))

    def run(self, deadline: float) -> Iterator[tuple[float, tuple[int, ...]]]:
        """Yield log Pr and rows of each sequence above the threshold, until done or late."""
        while not self.finished:
            if (found := self._advance(self._budget)) > -math.inf:
                yield found, tuple(self._stack.sequence.tolist())
            elif time.monotonic() > deadline:
                return


@kernel
def _advance(
    grid: Grid,
    hazard: np.ndarray,
    relation: np.ndarray,
    bounds: Bounds,
    stack: _Stack,
    threshold: float,
    budget: int,
) -> float:
    """Search on to the next sequence above the threshold and return its log Pr; -inf if there is
    none, or after expanding `budget` prefixes."""
    slot, found = stack.progress[0], -math.inf
    fresh = stack.progress[1] == 0
    while slot >= 0:
        if fresh:
            _expand(grid, hazard, relation, bounds, stack, slot, threshold)
            stack.progress[1] += 1
            budget -= 1
            if budget < 0:
                break
        log_bound, o = stack.log_bound[slot], 0
        for other in range(len(log_bound)):
            if log_bound[other] > log_bound[o]:
                o = other
        value, log_bound[o] = log_bound[o], -math.inf
        fresh = value > threshold
        stack.sequence[slot] = o
        if fresh and slot == len(stack.sequence) - 1:
            found = value
            break
        if fresh:
            log_scale = descend(grid.density[o], stack.above[slot], stack.above[slot + 1])
            stack.log_scale[slot + 1] = stack.log_scale[slot] + log_scale
            for c in range(len(grid.weight)):
                for i in range(ORDER):
                    stack.log_rest[slot + 1, c, i] = (
                        stack.log_rest[slot, c, i] - grid.log_cdf[o, c, i]
                    )
        step = 1 if fresh else -1
        if fresh or slot > 0:
            o = o if fresh else stack.sequence[slot - 1]
            for other in range(len(log_bound)):
                stack.closed[other] += step * (other == o or relation[other, o] != UNRELATED)
                stack.waiting[other] -= step * (relation[o, other] == DOMINATES)
        slot += step
    stack.progress[0] = slot
    return found


@kernel(fastmath={"contract", "reassoc"})
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel(fastmath={"contract", "reassoc"})
def _expand(
    grid: Grid,
    hazard: np.ndarray,
    relation: np.ndarray,
    bounds: Bounds,
    stack: _Stack,
    slot: int,
    threshold: float,
) -> None:
    """Bound each object that may stand in `slot`. In the last slot the bound is Pr itself."""
    cells, remaining = len(grid.weight), len(stack.sequence) - 1 - slot
    above, log_bound = stack.above[slot], stack.log_bound[slot]
    weight, mass = np.empty(cells * ORDER), np.empty(bounds.later.shape[3])
    log_prefix = np.empty(len(bounds.later))
    for c in range(cells):
        for i in range(ORDER):
            value = above[c, i] * grid.weight[c, i]
            weight[c * ORDER + i] = value * math.exp(stack.log_rest[slot, c, i]) if value else 0.0
    for view in range(len(log_prefix)):
        log_prefix[view] = stack.log_scale[slot] + bounds.log_scale[view, slot]
        for j in range(slot):
            log_prefix[view] += bounds.log_factor[view, stack.sequence[j]]

    for o in range(len(log_bound)):
        log_bound[o] = -math.inf
        if stack.closed[o] or stack.waiting[o]:
            continue
        # The paper's bound: no sequence is likelier than its prefix.
        own = _dot(weight, hazard[o].reshape(-1))
        if own > 0:
            log_bound[o] = stack.log_scale[slot] + math.log(own) - LOG_HEADROOM
        if log_bound[o] <= threshold or remaining == 0 or len(log_prefix) == 0:
            continue
        mass.fill(0.0)
        for c in range(cells):
            value = 0.0
            for i in range(ORDER):
                value += grid.density[o, c, i] * above[c, i] * WEIGHTS[i]
            mass[bounds.stretch[c]] += value
        share = 0.0  # of the paper's bound
        for block in range(0, len(log_prefix), VIEWS):
            least = math.inf
            for view in range(block, block + VIEWS):
                log_part, left = log_prefix[view] + bounds.log_factor[view, o], remaining
                for other in bounds.strongest[view]:
                    if left == 0 or bounds.log_excess[view, other] == 0:
                        break
                    if other != o and not stack.closed[other] and relation[other, o] == UNRELATED:
                        log_part += bounds.log_excess[view, other]
                        left -= 1
                part = _dot(mass, bounds.later[view, slot, o])
                least = min(least, log_part + math.log(part + 1e-280))
            share += math.exp(least - log_bound[o])
        log_bound[o] += math.log(min(share, 1.0))
