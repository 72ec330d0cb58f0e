"""From the best sequences that respect dominance to the best of all sequences.

A sequence that breaks a relation is one exchange away from one that is at least as likely, so it is
reached by undoing exchanges, best first, starting from the sequences that break none.
"""

import heapq
import itertools
import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chainlab.topk.arrays import Bools
from chainlab.topk.integration.grid import log_pr_of
from chainlab.topk.search.dominance import DOMINATES, Contest
from chainlab.topk.search.local_search import Found, Rows


def with_runners_up(
    contest: Contest, leaders: list[Found], m: int, least: float, deadline: float
) -> tuple[list[Found], int]:
    """The m best sequences with log Pr of at least `least`, and how many were settled in time."""
    dominates = contest.relation == DOMINATES
    # [a, b]: how many of b's dominators are a or later.
    onwards = np.cumsum(dominates[::-1], axis=0, dtype=np.int16)[::-1]
    queue = sorted((-value, rows) for value, rows in leaders)
    seen = {rows for _, rows in queue}
    found: list[Found] = []
    settled = m
    while queue and len(found) < m and -queue[0][0] >= least:
        value, rows = heapq.heappop(queue)
        found.append((-value, rows))
        if len(found) < settled and time.monotonic() > deadline:
            settled = len(found)
        if len(found) >= settled:
            continue
        for other in itertools.chain(_swaps(contest, rows), _weaker(dominates, onwards, rows)):
            if other not in seen:
                seen.add(other)
                heapq.heappush(queue, (-log_pr_of(contest.grid, other), other))
    return found, settled


def _swaps(contest: Contest, rows: Rows) -> Iterator[Rows]:
    for i, j in itertools.combinations(range(len(rows)), 2):
        if contest.relation[rows[i], rows[j]]:
            yield (*rows[:i], rows[j], *rows[i + 1 : j], rows[i], *rows[j + 1 :])


def _weaker(dominates: Bools, onwards: NDArray[np.int16], rows: Rows) -> Iterator[Rows]:
    """Replace an object by one that it dominates. One way to each sequence is enough, so only by
    those that no later object outside the sequence dominates as well."""
    inside = np.zeros(len(dominates), dtype=np.int16)
    for row in sorted(rows, reverse=True):
        inside += dominates[row]
        slot = rows.index(row)
        for weaker in np.flatnonzero(dominates[row] & (inside == onwards[row])).tolist():
            if weaker not in rows:
                yield (*rows[:slot], weaker, *rows[slot + 1 :])


def depths_needed(found: list[Found]) -> list[int]:
    """For each rank, how many dominators an object must have to be in no sequence up to it.

    Either it can be exchanged for that many better sequences, or for one that is not listed.
    """
    used: set[int] = set()
    depths = []
    for rank, (_, rows) in enumerate(found):
        used.update(rows)
        depths.append(len(rows) + min(rank, len(used)))
    return depths
