"""The most probable top k when their order does not matter.

A set is the top k if its lowest score y is above all the others. At each y that takes the product
of the outsiders' F, and one member's density times the other members' 1 - F.
"""

import math
import time
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from chainlab.topk import limits
from chainlab.topk.integration.score_range import sequence_band
from chainlab.topk.scores.objects import Scores
from chainlab.topk.search.dominance import DOMINATES, Contest, build_contest
from chainlab.topk.search.solve import LOG_LEAK, TIE, ceiling, deadline_after


@dataclass(frozen=True)
class BestSet:
    """A set of objects, strongest first. No set is likelier than `upper_bound`."""

    members: tuple[Hashable, ...]
    probability: float
    optimal: bool
    upper_bound: float


def best_set(scores: Scores, k: int, time_limit: float = 60) -> BestSet:
    """The k objects that are most likely to be the top k, in any order.

    If `time_limit` seconds do not suffice to prove it, the best set found, with `optimal=False`.
    """
    k, deadline = scores.check_k(k), deadline_after(time_limit)
    log_leak = LOG_LEAK - min(3 * k, math.log(math.comb(len(scores), k)))  # a guess, as in `solve`
    while True:
        contest = build_contest(scores, sequence_band(scores, k, log_leak), k)
        value, rows, untried = _Subsets(contest, k).search(deadline)
        deep = value >= math.exp(log_leak - LOG_LEAK - TIE)
        if deep or time.monotonic() > deadline:
            break
        log_leak *= 2
    optimal = deep and untried <= value
    value = min(value, 1.0)
    bound = value if optimal else math.exp(ceiling(math.log(max(value, untried)), log_leak))
    members = contest.grid.members[list(rows)]
    strength = contest.grid.log_cdf[list(rows)].clip(min=-40).sum(axis=(1, 2))
    return BestSet(scores.labels(members[np.argsort(strength)]), value, optimal, bound)


class _Subsets:
    """Branch and bound that takes or leaves each object in turn.

    A state is two rows over the nodes: the chance that all the objects taken are above y and all
    those left are below, and the density with which one of those taken is at y instead.
    """

    def __init__(self, contest: Contest, k: int) -> None:
        grid, self.k = contest.grid, k
        self.count = len(grid.members)
        self.density = grid.density.reshape(self.count, -1)
        log_cdf = grid.log_cdf.reshape(self.count, -1)
        self.under, self.over = np.exp(log_cdf), -np.expm1(log_cdf)
        self.weight = grid.weight.ravel() * np.exp(grid.log_all.ravel() - log_cdf.sum(axis=0))
        self.dominators = [
            frozenset(np.flatnonzero(column == DOMINATES).tolist()) for column in contest.relation.T
        ]
        self.best_rest = self._best_rest()

    def _take(self, o: int, state: np.ndarray) -> np.ndarray:
        taken = state * self.over[o]
        taken[..., 1, :] += state[..., 0, :] * self.density[o]
        return taken

    def _best_rest(self) -> dict[int, np.ndarray]:
        """By first object and number to take: the largest state at each node, weighted and with
        its rows exchanged, so that a bound is one dot product. Kept for as many as memory allows.
        """
        best = np.zeros((self.k + 1, 2, len(self.weight)))
        best[0, 0] = self.weight.clip(min=0)
        stride = 2 * self.count * best.size // limits.MAX_TABLE + 1
        kept = {}
        for o in reversed(range(self.count)):
            taken = self._take(o, best[:-1])
            best = best * self.under[o]
            np.maximum(best[1:], taken, out=best[1:])
            if o % stride == 0:
                kept[o] = best[:, ::-1].copy()
        return kept

    def _value(self, rows: tuple[int, ...]) -> float:
        state = np.stack([self.weight, np.zeros_like(self.weight)])
        for o in range(self.count):
            state = self._take(o, state) if o in rows else state * self.under[o]
        return float(state[1].sum())

    def search(self, deadline: float) -> tuple[float, tuple[int, ...], float]:
        """The best set's probability and rows, and a bound on the sets that were not reached."""
        best = tuple(np.argsort(-self.over.sum(axis=1), kind="stable")[: self.k].tolist())
        value = self._value(best)
        left = np.cumprod(self.under[::-1], axis=0)[::-1] * self.weight
        left = np.vstack([left, self.weight])
        start = np.stack([np.ones_like(self.weight), np.zeros_like(self.weight)])
        stack: list[tuple[float, int, tuple[int, ...], np.ndarray]] = [(1.0, 0, (), start)]
        while stack and time.monotonic() <= deadline:
            bound, o, rows, state = stack.pop()
            if bound <= value * (1 + TIE):
                continue
            if len(rows) == self.k:
                value, best = max((value, best), (float(state[1] @ left[o]), rows))
                continue
            children = (
                [(rows, state * self.under[o])] if self.count - o > self.k - len(rows) else []
            )
            if self.dominators[o].issubset(rows):
                children.append(((*rows, o), self._take(o, state)))
            rest = self.best_rest.get(o + 1)
            bounds = [
                bound if rest is None else float(np.vdot(child, rest[self.k - len(taken)]))
                for taken, child in children
            ]
            ranked = sorted(zip(bounds, children, strict=True), key=lambda pair: pair[0])
            stack += [(min(bound, own), o + 1, *child) for own, child in ranked]
        return value, best, max((entry[0] for entry in stack), default=0.0)
