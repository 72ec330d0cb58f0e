"""A good sequence, by local search: the first threshold, and the answer if time runs out."""

import bisect
import time
from collections.abc import Iterator

import numpy as np

from chainlab.topk.integration.grid import log_pr_of
from chainlab.topk.search.dominance import DOMINATES, UNRELATED, Contest

Rows = tuple[int, ...]
Found = tuple[float, Rows]  # log Pr, and rows of the grid


def good_sequence(contest: Contest, k: int, deadline: float) -> Found:
    """Improve the likelier of two obvious sequences by one move at a time."""

    def valued(rows: Rows) -> Found:
        return log_pr_of(contest.grid, rows), rows

    likeliest = np.argsort(contest.grid.log_cdf.clip(min=-3).sum(axis=(1, 2)), kind="stable")
    best = max(valued(tuple(range(k))), valued(tuple(sorted(likeliest[:k].tolist()))))
    improved = True
    while improved:
        improved = False
        for slot in reversed(range(k)):
            for rows in _moves(contest, best[1], slot):
                if time.monotonic() > deadline:
                    return best
                if (moved := valued(rows))[0] > best[0] + 1e-9:
                    best, improved = moved, True
    return best


def _moves(contest: Contest, rows: Rows, slot: int) -> Iterator[Rows]:
    """Move the object in `slot` a little, or drop it for another, where no relation forbids it."""
    o, others = rows[slot], rows[:slot] + rows[slot + 1 :]
    for place in range(max(slot - 3, 0), min(slot + 4, len(rows))):
        first, second = sorted([slot, place])
        if place != slot and contest.relation[rows[first], rows[second]] == UNRELATED:
            yield (*others[:place], o, *others[place:])
    if (contest.relation[o, list(others)] == DOMINATES).any():
        return
    outside = np.ones(len(contest.relation), dtype=bool)
    outside[list(others)] = False
    free = outside & ~(contest.relation[outside] == DOMINATES).any(axis=0)
    for new in np.flatnonzero(free).tolist():
        place = bisect.bisect(sorted(others), new)
        yield (*others[:place], new, *others[place:])
