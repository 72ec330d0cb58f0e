"""The most probable sequence, with a proof, and its runners-up."""

import heapq
import itertools
import math
import numbers
import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from chainlab.errors import InputError
from chainlab.topk import limits
from chainlab.topk.band import sequence_band
from chainlab.topk.bounds import Bounds, build_bounds
from chainlab.topk.dominance import DOMINATES, Contest, build_contest
from chainlab.topk.grid import grid_log_pr
from chainlab.topk.guess import Found, good_sequence
from chainlab.topk.integral import log_probability
from chainlab.topk.scores import Scores
from chainlab.topk.search import Search

TIE = 1e-9  # in log Pr: a sequence must beat the best so far by this much
_ROUNDING = 1e-6  # in log Pr: added to a bound, for the error of the integration
LOG_LEAK = math.log(1e-7)  # the share of an answer's Pr that may lie below the band
_LOG_FAINT = math.log(1e-5)  # below this share of the best, the grid is too coarse to report
_LOG_FAINTEST = math.log(1e-12)  # runners-up below this share of the best are not listed


@dataclass(frozen=True)
class Solution:
    """A sequence. No other (but those listed before it) is likelier than `upper_bound`."""

    sequence: tuple[Hashable, ...]
    log_probability: float
    optimal: bool
    log_upper_bound: float
    nodes: int  # prefixes that the search expanded

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    @property
    def upper_bound(self) -> float:
        return math.exp(self.log_upper_bound)


def deadline_after(time_limit: float) -> float:
    """The clock's reading at which to stop, so as to answer within `time_limit` seconds."""
    if not isinstance(time_limit, numbers.Real) or not float(time_limit) >= 0:
        raise InputError(f"time_limit must be 0 or more seconds, not {time_limit!r}.")
    return time.monotonic() + 0.97 * float(time_limit) - min(0.1 * float(time_limit), 0.05)


def ceiling(log_bound: float, log_leak: float) -> float:
    """A bound that holds on the grid, widened by the grid's error and by what lies below it."""
    return min(float(np.logaddexp(log_bound + _ROUNDING, log_leak)), 0.0)


def solve(scores: Scores, k: int, time_limit: float = 60) -> Solution:
    """The sequence that is most likely to be the top k.

    If `time_limit` seconds do not suffice to prove it, the best one found, with `optimal=False`
    and an `upper_bound` on the optimum.
    """
    return best_sequences(scores, k, 1, time_limit)[0]


def best_sequences(scores: Scores, k: int, m: int, time_limit: float = 60) -> list[Solution]:
    """The m most probable sequences, best first; fewer if the others have next to no chance."""
    k, m = scores.check_k(k), limits.check_count("m", m, limits.MAX_SEQUENCES)
    deadline = deadline_after(time_limit)
    halfway = _share(0.5, deadline)
    # How deep the band must go depends on the answer: guess, and go deeper if that falls short.
    log_leak = LOG_LEAK - k * math.log(min(5 * k, len(scores))) - math.log(m)
    contest, guess, log_leak = _prepare(scores, k, m, log_leak, _share(0.3, deadline))
    while True:
        leaders, log_bound, nodes = _search(contest, guess, m, deadline)
        found, complete = _with_runners_up(contest, leaders, m, deadline)
        faintest = found[-1][0] if len(found) == m else found[0][0] + _LOG_FAINTEST
        if log_leak <= faintest + LOG_LEAK or time.monotonic() > halfway:
            break
        contest, guess, log_leak = _prepare(scores, k, m, faintest + LOG_LEAK - 1, halfway)

    solutions = []
    for rank, (value, rows) in enumerate(found):
        sequence = scores.labels(contest.grid.members[list(rows)])
        deep = log_leak <= value + LOG_LEAK
        optimal = deep and log_bound <= value + 2 * TIE and rank < complete
        bound = max(log_bound, found[min(rank, complete - 1)][0])
        rough = not deep or value < found[0][0] + _LOG_FAINT
        if rough and (rank == 0 or time.monotonic() < deadline):
            value = log_probability(scores, sequence)
        bound = value if optimal else ceiling(max(bound, value), log_leak)
        solutions.append(Solution(sequence, value, optimal, bound, nodes))
    return sorted(solutions, key=lambda solution: -solution.log_probability)


def _share(share: float, deadline: float) -> float:
    """The clock's reading once this share of the remaining time has passed."""
    now = time.monotonic()
    return now + share * (deadline - now)


def _prepare(
    scores: Scores, k: int, m: int, log_leak: float, deadline: float
) -> tuple[Contest, Found, float]:
    """The contest and a good sequence, on a band that is deep enough for that sequence."""
    contest = build_contest(scores, sequence_band(scores, k, log_leak), k + m - 1)
    guess = good_sequence(contest, k, deadline)
    # The best sequence is no worse than the guess, or than the mean of all sequences.
    needed = LOG_LEAK + max(guess[0], -math.log(math.perm(len(scores), k))) - math.log(m)
    if log_leak <= needed or time.monotonic() > deadline:
        return contest, guess, log_leak
    return _prepare(scores, k, m, needed - 1, deadline)


def _search(
    contest: Contest, guess: Found, m: int, deadline: float
) -> tuple[list[Found], float, int]:
    """The m best sequences that respect the relations, a bound on all others, and the work."""
    bounds = build_bounds(contest, guess[1], _share(0.6, deadline))
    best = [guess]
    search = Search(contest, bounds, len(guess[1]), _threshold(best, m))
    _collect(search, best, m, _share(0.75, deadline))
    log_bound, nodes = search.log_bound, search.nodes
    if not search.finished:
        log_bound, more = _tighten(contest, bounds, best, m, log_bound, deadline)
        nodes += more
    return best, log_bound, nodes


def _threshold(best: list[Found], m: int) -> float:
    return best[0][0] + TIE if len(best) == m else max(best)[0] + _LOG_FAINTEST


def _collect(search: Search, best: list[Found], m: int, deadline: float) -> None:
    """Keep the m best of what the search finds in the heap `best`."""
    known = {rows for _, rows in best}
    for value, rows in search.run(deadline):
        if rows not in known:
            (heapq.heappush if len(best) < m else heapq.heappushpop)(best, (value, rows))
            if len(best) == m:
                search.threshold = max(search.threshold, _threshold(best, m))


def _tighten(
    contest: Contest, bounds: Bounds, best: list[Found], m: int, log_bound: float, deadline: float
) -> tuple[float, int]:
    """Lower the bound by ruling out ever lower levels of Pr, while there is time.

    A depth-first search that is cut short has not yet looked at most branches near the root.
    """
    nodes, step, before = 0, 0.5, 1
    while time.monotonic() < deadline and log_bound > _threshold(best, m):
        search = Search(
            contest, bounds, len(best[0][1]), max(log_bound - step, _threshold(best, m))
        )
        _collect(search, best, m, deadline)
        log_bound, nodes = min(log_bound, search.log_bound), nodes + search.nodes
        step *= 1.5 if search.nodes < 2 * before else 0.6 if search.nodes > 4 * before else 1
        before = search.nodes
    return log_bound, nodes


def _with_runners_up(
    contest: Contest, leaders: list[Found], m: int, deadline: float
) -> tuple[list[Found], int]:
    """The m best of all sequences, and how many of them were settled in time.

    A sequence that breaks a relation is one exchange away from one that is at least as likely, so
    it is reached by undoing exchanges, starting from the sequences that break none.
    """
    queue = sorted((-value, rows) for value, rows in leaders)
    seen = {rows for _, rows in queue}
    found: list[Found] = []
    complete, faintest = m, max(leaders)[0] + _LOG_FAINTEST
    while queue and len(found) < m and -queue[0][0] >= faintest:
        value, rows = heapq.heappop(queue)
        found.append((-value, rows))
        if len(found) < complete and time.monotonic() > deadline:
            complete = len(found)
        for other in _undone(contest, rows) if len(found) < complete else ():
            if other not in seen:
                seen.add(other)
                heapq.heappush(queue, (-grid_log_pr(contest.grid, np.array(other)), other))
    return found, complete


def _undone(contest: Contest, rows: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The sequences from which one exchange leads to `rows`."""
    for i, j in itertools.combinations(range(len(rows)), 2):
        if contest.relation[rows[i], rows[j]]:
            yield (*rows[:i], rows[j], *rows[i + 1 : j], rows[i], *rows[j + 1 :])
    for i, row in enumerate(rows):
        for weaker in np.flatnonzero(contest.relation[row] == DOMINATES).tolist():
            if weaker not in rows:
                yield (*rows[:i], weaker, *rows[i + 1 :])
