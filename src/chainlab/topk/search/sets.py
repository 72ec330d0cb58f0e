"""The most probable top k when their order does not matter.

A set is the top k if its lowest score y is above all the others. So its probability is the integral
of the product of all F(y), times the product of its members' odds (1 - F) / F, times the sum of
their hazards f / (1 - F). Products are kept as logarithms: the best set of 200 may have a
probability of 1e-400.
"""

import math
import time

import numpy as np

from chainlab.topk import limits
from chainlab.topk.arrays import Floats
from chainlab.topk.integration.score_range import sequence_band
from chainlab.topk.scores.draws import Draws
from chainlab.topk.scores.tables import ScoresLike, as_scores
from chainlab.topk.search.clock import GRACE, deadline_after, time_share
from chainlab.topk.search.counting import frequent_set
from chainlab.topk.search.dominance import DOMINATES, Contest, build_contest
from chainlab.topk.search.results import BestSet
from chainlab.topk.search.solve import LOG_LEAK, TIE, ceiling

Rows = tuple[int, ...]
_LOG_IGNORED = -30.0  # a node at which no set reaches this share of a known set is left out


def best_set(scores: ScoresLike, k: int, time_limit: float = 60) -> BestSet:
    """The k objects that are most likely to be the top k, in any order.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        k: The size of the set.
        time_limit: Seconds for the search.

    Returns:
        The best set. If the time does not suffice to prove it, or the draws are too few to tell it
        from the next, `optimal` is False and `upper_bound` bounds the optimum.

    Example:
        >>> from chainlab.topk import Scores
        >>> best = best_set(Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC"), k=2)
        >>> best.members, round(best.probability, 6), best.optimal
        (('B', 'A'), 0.875, True)
    """
    deadline, scores = deadline_after(time_limit), as_scores(scores)
    k = scores.check_k(k)
    if isinstance(scores, Draws):
        return frequent_set(scores, k, max(deadline, time.monotonic() + GRACE))
    log_leak = LOG_LEAK - min(3 * k, math.log(math.comb(len(scores), k)))  # a guess, as in `solve`
    with np.errstate(divide="ignore", invalid="ignore"):
        while True:
            start = time.monotonic()
            band = sequence_band(scores, k, log_leak)
            contest = build_contest(scores, band, k, time_share(0.4, deadline))
            subsets = _Subsets(contest, k)
            needed = LOG_LEAK + max(subsets.value, 4 * log_leak)
            now = time.monotonic()
            if log_leak <= needed + TIE or now + (now - start) * needed / log_leak > deadline:
                break
            log_leak = needed - 1
        untried = subsets.search(deadline)
    untried, value = untried if contest.whole else 0.0, min(subsets.value, 0.0)
    optimal = log_leak <= LOG_LEAK + value + TIE and untried <= value + TIE
    bound = value if optimal else ceiling(max(value, untried), log_leak)
    rows = list(subsets.best)
    strength = contest.grid.log_cdf[rows].clip(min=-40).sum(axis=(1, 2))
    members = contest.grid.members[rows][np.argsort(strength)]
    return BestSet(
        scores.labels(members), log_probability=value, optimal=optimal, log_upper_bound=bound
    )


def _log_dot(logs: Floats, factors: Floats) -> float:
    """The log of the sum of exp(logs) * factors."""
    peak = logs.max()
    total = np.exp(logs - peak) @ factors
    return float(peak) + math.log(total) if total > 0 else -math.inf


def _sum_of_largest(table: Floats, count: int) -> Floats:
    return np.partition(table, -count, axis=0)[len(table) - count :].sum(axis=0)


class _Subsets:
    """Branch and bound that takes or leaves each object in turn, starting from a good set.

    `best` holds the rows of the best set so far, and `value` the log of its probability.
    """

    def __init__(self, contest: Contest, k: int) -> None:
        grid, self.k, self.count = contest.grid, k, len(contest.grid.members)
        self.dominates = contest.relation == DOMINATES
        log_cdf = grid.log_cdf.reshape(self.count, -1)
        over = (-np.expm1(log_cdf)).clip(min=1e-280)
        self.log_odds = np.log(over) - log_cdf
        self.hazard = grid.density.reshape(self.count, -1) / over
        self.log_all, self.weight = grid.log_all.ravel(), grid.weight.ravel()
        self.value, self.best = self._good_set(-over.sum(axis=1))

        most = self.log_all + _sum_of_largest(self.log_odds, k)
        most += np.log(_sum_of_largest(self.hazard, k))
        self.log_bound = _log_dot(most, self.weight.clip(min=0))
        nodes = most >= self.value + _LOG_IGNORED
        self.log_all, self.weight = self.log_all[nodes], self.weight[nodes]
        self.log_odds = np.ascontiguousarray(self.log_odds[:, nodes])
        self.hazard = np.ascontiguousarray(self.hazard[:, nodes])

    def _good_set(self, weakness: Floats) -> tuple[float, Rows]:
        """Take the k objects with the best odds where the last set's lowest score lay; repeat."""
        best: tuple[float, Rows] = (-math.inf, ())
        for _ in range(10):
            rows = np.sort(np.argsort(weakness, kind="stable")[: self.k])
            logs = self.log_all + self.log_odds[rows].sum(axis=0)
            logs += np.log(self.hazard[rows].sum(axis=0))
            found = _log_dot(logs, self.weight), tuple(rows.tolist())
            if best[1] and found[0] <= best[0] + TIE:
                break
            best = found
            weakness = -self.log_odds @ (np.exp(logs - logs.max()) * self.weight)
        return best

    def _best_rest(self, deadline: float) -> dict[int, Floats]:
        """By first object: for each number to take, at each node, the largest log of the odds'
        product, and the largest such product times the hazards' sum, divided by the former. Kept
        for as many objects as memory and time allow."""
        best = np.zeros((2, self.k + 1, len(self.weight)))
        log_odds, hazards = best
        log_odds[1:] = -np.inf
        stride = 2 * self.count * best.size // limits.MAX_TABLE + 1
        kept = {}
        for o in reversed(range(self.count)):
            if time.monotonic() > deadline:
                break
            least, most = max(self.k - o, 1), min(self.count - o, self.k)
            left, taken = slice(least, most + 1), slice(least - 1, most)
            with_o = log_odds[taken] + self.log_odds[o]
            gain = with_o - log_odds[left]
            smaller = np.exp(-np.abs(gain))
            hazards[left] = np.maximum(
                hazards[left] * np.where(gain > 0, smaller, 1),
                (hazards[taken] + self.hazard[o]) * np.where(gain > 0, 1, smaller),
            )
            np.maximum(log_odds[left], with_o, out=log_odds[left])
            if o % stride == 0:
                kept[o] = best.copy()
        return kept

    def search(self, deadline: float) -> float:
        """Improve `best`, and return the log of a bound on the sets that were not reached."""
        best_rest, positive = self._best_rest(deadline), self.weight.clip(min=0)
        stack: list[tuple[float, int, Rows, Floats, Floats]]
        stack = [(self.log_bound, 0, (), self.log_all, np.zeros_like(self.weight))]
        while stack and time.monotonic() <= deadline:
            bound, o, rows, logs, hazards = stack.pop()
            if bound <= self.value + TIE:
                continue
            if len(rows) == self.k:
                value = _log_dot(logs + np.log(hazards), self.weight)
                self.value, self.best = max((self.value, self.best), (value, rows))
                continue
            children = [(rows, logs, hazards)] if self.count - o > self.k - len(rows) else []
            if self.dominates[rows, o].sum() == self.dominates[:o, o].sum():
                children.append(((*rows, o), logs + self.log_odds[o], hazards + self.hazard[o]))
            bounded = []
            for taken, logs, hazards in children:
                own = bound
                if o + 1 in best_rest:
                    more_logs, more_hazards = best_rest[o + 1][:, self.k - len(taken)]
                    own = _log_dot(logs + more_logs + np.log(hazards + more_hazards), positive)
                bounded.append((min(bound, own), o + 1, taken, logs, hazards))
            stack += sorted(bounded, key=lambda entry: entry[0])
        return max((entry[0] for entry in stack), default=-math.inf)
