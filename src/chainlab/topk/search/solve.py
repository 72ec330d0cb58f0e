"""The most probable sequence, with a proof, and its runners-up."""

import bisect
import heapq
import math
import time

import numpy as np

from chainlab import checks
from chainlab.topk import limits
from chainlab.topk.integration.adaptive import log_probability
from chainlab.topk.integration.score_range import sequence_band
from chainlab.topk.scores.draws import Draws
from chainlab.topk.scores.objects import Scores
from chainlab.topk.scores.tables import ScoresLike, as_scores
from chainlab.topk.search.bounds import Bounds, build_bounds
from chainlab.topk.search.branch_and_bound import Search
from chainlab.topk.search.clock import GRACE, deadline_after, time_share
from chainlab.topk.search.counting import frequent_sequences
from chainlab.topk.search.dominance import Contest, build_contest
from chainlab.topk.search.local_search import Found, good_sequence
from chainlab.topk.search.results import Solution
from chainlab.topk.search.runners_up import depths_needed, with_runners_up

TIE = 1e-9  # in log Pr: a sequence must beat the best so far by this much
_ROUNDING = 1e-6  # in log Pr: added to a bound, for the error of the integration
LOG_LEAK = math.log(1e-7)  # the share of an answer's Pr that may lie below the band
_LOG_AMPLE = -300.0  # a band with this leak holds any good sequence, though a proof may need more
_LITTLE_WORK = 1e8  # prefixes times table entries: quicker to search than to bound
_NODES_BEFORE_TUNING = 40_000  # these take about as long as tuning the bounds does
_LOG_FAINT = math.log(1e-3)  # below this share of the best, the grid is too coarse to report
_LOG_FAINTEST = math.log(1e-12)  # runners-up below this share of the best are not listed


def ceiling(log_bound: float, log_leak: float) -> float:
    """A bound that holds on the grid, widened by the grid's error and by what lies below it."""
    return min(float(np.logaddexp(log_bound + _ROUNDING, log_leak)), 0.0)


def solve(scores: ScoresLike, k: int, time_limit: float = 60) -> Solution:
    """The sequence that is most likely to be the top k.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        k: The length of the sequence.
        time_limit: Seconds for the search.

    Returns:
        The best sequence. If the time does not suffice to prove it, or the draws are too few to
        tell it from the next, `optimal` is False and `upper_bound` bounds the optimum.

    Example:
        >>> from chainlab.topk import Scores
        >>> best = solve(Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC"), k=2)
        >>> best.sequence, round(best.probability, 6), best.optimal
        (('B', 'A'), 0.5, True)
    """
    return best_sequences(scores, k, 1, time_limit)[0]


def best_sequences(scores: ScoresLike, k: int, m: int, time_limit: float = 60) -> list[Solution]:
    """The m sequences that are most likely to be the top k.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        k: The length of each sequence.
        m: How many to list.
        time_limit: Seconds for the search.

    Returns:
        The sequences as `solve` gives them, best first; fewer if the rest have next to no chance.

    Example:
        >>> from chainlab.topk import Scores
        >>> found = best_sequences(Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC"), k=2, m=2)
        >>> [(one.sequence, round(one.probability, 6)) for one in found]
        [(('B', 'A'), 0.5), (('A', 'B'), 0.375)]
    """
    deadline, scores = deadline_after(time_limit), as_scores(scores)
    k, m = scores.check_k(k), checks.whole("m", m, 1, limits.MAX_SEQUENCES)
    if isinstance(scores, Draws):
        return frequent_sequences(scores, k, m, max(deadline, time.monotonic() + GRACE))
    return _prove(scores, k, m, deadline)


def _prove(scores: Scores, k: int, m: int, deadline: float) -> list[Solution]:
    halfway = time_share(0.5, deadline)
    # How far down the scores and the objects matter depends on the answer: guess, then check.
    log_leak = max(LOG_LEAK - k * math.log(min(5 * k, len(scores))) - math.log(m), _LOG_AMPLE)
    depth = k + min(m - 1, k + 40)
    while True:
        contest, guess, log_leak = _prepare(scores, k, depth, log_leak, time_share(0.3, deadline))
        leaders, log_bound, nodes = _search(contest, guess, m, deadline)
        least = max(leaders)[0] + _LOG_FAINTEST
        found, settled = with_runners_up(contest, leaders, m, least, deadline)
        depths = depths_needed(found)
        wanted_leak = LOG_LEAK + (found[-1][0] if len(found) == m else least)
        wanted_depth = depths[-1] + (len(found) < m)
        if (log_leak <= wanted_leak and depth >= wanted_depth) or time.monotonic() > halfway:
            break
        log_leak = min(log_leak, wanted_leak - 1)
        depth = max(depth, min(2 * wanted_depth, k + m - 1))
    log_bound = log_bound if contest.whole else 0.0
    settled = min(settled, bisect.bisect(depths, depth))

    solutions = []
    for rank, (value, rows) in enumerate(found):
        sequence = scores.labels(contest.grid.members[list(rows)])
        deep = log_leak <= value + LOG_LEAK
        optimal = deep and log_bound <= value + 2 * TIE and rank < settled
        bound = max(log_bound, found[min(rank, settled - 1)][0])
        rough = (not deep and log_leak > max(_LOG_AMPLE, -40 - 4 * k)) or value < found[0][
            0
        ] + _LOG_FAINT
        if rough and (rank == 0 or time.monotonic() < deadline):
            value = log_probability(scores, sequence)
        bound = value if optimal else ceiling(max(bound, value), log_leak)
        solutions.append(
            Solution(sequence, nodes, log_probability=value, optimal=optimal, log_upper_bound=bound)
        )
    return sorted(solutions, key=lambda solution: -solution.log_probability)


def _prepare(
    scores: Scores, k: int, depth: int, log_leak: float, deadline: float
) -> tuple[Contest, Found, float]:
    """The contest and a good sequence, on a band deep enough for it if the time allows."""
    start = time.monotonic()
    contest = build_contest(scores, sequence_band(scores, k, log_leak), depth, deadline)
    seconds = time.monotonic() - start
    guess = good_sequence(contest, k, deadline)
    # The best sequence is no worse than the guess, or than the mean of all sequences.
    needed = LOG_LEAK + max(guess[0], -math.log(math.perm(len(scores), k)))
    if log_leak <= needed or time.monotonic() + seconds * needed / log_leak > deadline:
        return contest, guess, log_leak
    return _prepare(scores, k, depth, needed - math.log(3 * (depth - k + 1)), deadline)


def _search(
    contest: Contest, guess: Found, m: int, deadline: float
) -> tuple[list[Found], float, int]:
    """The m best sequences that respect the relations, a bound on all others, and the work."""
    best, k = [guess], len(guess[1])
    few = math.perm(len(contest.relation), k - 1) * contest.grid.density.size < _LITTLE_WORK
    bounds = None if few else build_bounds(contest, guess[1], time_share(0.6, deadline))
    search = Search(contest, bounds, k, _threshold(best, m))
    _collect(search, best, m, time_share(0.75, deadline), _NODES_BEFORE_TUNING)
    log_bound, nodes = search.log_bound, search.nodes
    if not search.finished and nodes >= _NODES_BEFORE_TUNING:
        tuned = build_bounds(contest, max(best)[1], time_share(0.5, deadline), tuned=True)
        bounds = tuned or bounds
        search = Search(contest, bounds, k, _threshold(best, m))
        _collect(search, best, m, time_share(0.75, deadline))
        log_bound, nodes = min(log_bound, search.log_bound), nodes + search.nodes
    if not search.finished:
        log_bound, more = _tighten(contest, bounds, best, m, log_bound, deadline)
        nodes += more
    return best, log_bound, nodes


def _threshold(best: list[Found], m: int) -> float:
    return best[0][0] + TIE if len(best) == m else max(best)[0] + _LOG_FAINTEST


def _collect(
    search: Search, best: list[Found], m: int, deadline: float, most_nodes: float = math.inf
) -> None:
    """Keep the m best of what the search finds in the heap `best`."""
    known = {rows for _, rows in best}
    for value, rows in search.run(deadline, most_nodes):
        if rows not in known:
            (heapq.heappush if len(best) < m else heapq.heappushpop)(best, (value, rows))
            if len(best) == m:
                search.threshold = max(search.threshold, _threshold(best, m))


def _tighten(
    contest: Contest,
    bounds: Bounds | None,
    best: list[Found],
    m: int,
    log_bound: float,
    deadline: float,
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
