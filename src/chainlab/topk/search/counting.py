"""The most frequent sequences and set among joint draws.

A draw with ties allows several answers, each with the same chance: the draw's weight. An answer's
probability is the mean weight of the draws that allow it, and the draws that allow a prefix bound
all its completions. So a best-first search over prefixes meets the answers in order.
"""

import heapq
import itertools
import math
import time
from abc import ABC, abstractmethod
from typing import NamedTuple, TypedDict

import numpy as np

from chainlab.topk.arrays import Bools, Floats, Ints
from chainlab.topk.scores.draws import Draws
from chainlab.topk.search.results import BestSet, Solution

_CLEAR_LEAD = 3.0  # standard errors


class _Estimate(TypedDict):
    log_probability: float
    optimal: bool
    log_upper_bound: float
    error: float


class _Found(NamedTuple):
    objects: tuple[int, ...]
    draws: Ints  # those that allow it
    weight: float  # of those draws together


def frequent_sequences(draws: Draws, k: int, m: int, deadline: float) -> list[Solution]:
    """The m sequences that most draws have at the top; fewer if the draws hold no more."""
    search = _Sequences(draws, k)
    estimates = search.estimates(m, deadline)
    return [Solution(draws.labels(found), search.nodes, **rest) for found, rest in estimates]


def frequent_set(draws: Draws, k: int, deadline: float) -> BestSet:
    """The k objects that most draws have at the top, in any order."""
    ((found, estimate),) = _Sets(draws, k).estimates(1, deadline)
    places = (side.take(found, axis=1).mean(axis=0) for side in (draws.first, draws.last))
    by_place = np.argsort(sum(places), kind="stable")
    return BestSet(draws.labels(np.array(found)[by_place]), **estimate)


class _Search(ABC):
    """For each draw (row), the objects that can be in its top k, ascending and padded with n."""

    def __init__(self, draws: Draws, k: int) -> None:
        self.draws, self.k, self.nodes = draws, k, 0
        inside = np.flatnonzero(draws.first < k)
        counts = np.bincount(inside // len(draws))
        self.real = np.arange(counts.max()) < counts[:, None]
        self.objects = np.full(self.real.shape, len(draws), dtype=draws.first.dtype)
        self.first, self.last = np.full((2, *self.real.shape), k, dtype=draws.first.dtype)
        self.objects[self.real] = inside % len(draws)
        self.first[self.real] = draws.first.take(inside)
        self.last[self.real] = draws.last.take(inside)
        log_weights = self._log_weights()
        self.certain = log_weights == 0
        self.log_unit = float(log_weights.max()) - math.log(len(counts))
        self.weights = np.exp(log_weights - log_weights.max())

    @abstractmethod
    def _log_weights(self) -> Floats:
        """The log of each draw's weight."""

    @abstractmethod
    def _allowed(self, prefix: tuple[int, ...], rows: Ints) -> Bools:
        """Which of the objects in these rows may follow `prefix`."""

    @abstractmethod
    def _one_answer(self, row: int) -> tuple[int, ...]:
        """An answer that this draw allows."""

    def _top(self, row: int) -> Ints:
        return self.objects[row, np.argsort(self.first[row], kind="stable")[: self.k]]

    def _found(self, objects: tuple[int, ...], rows: Ints) -> _Found:
        return _Found(objects, rows, float(self.weights[rows].sum()))

    @abstractmethod
    def _allowing(self, objects: tuple[int, ...]) -> Ints:
        """The draws that allow a whole answer."""

    def _best(self, count: int, deadline: float) -> tuple[list[_Found], float]:
        """Up to `count` answers, best first, and a bound on the weight of any other."""
        everything = np.flatnonzero(self.weights > 0)
        # Of equal bounds the longest prefix goes first. Rows are narrowed only when it is its turn.
        queue: list[tuple[float, int, tuple[int, ...], Ints, Bools | None]]
        queue = [(-math.inf, 0, (), everything, None)]
        found: list[_Found] = []
        while queue and len(found) < count and (self.nodes == 0 or time.monotonic() < deadline):
            _, _, prefix, rows, allowed = heapq.heappop(queue)
            if allowed is not None:
                rows = rows[(allowed & (self.objects[rows] == prefix[-1])).any(axis=1)]
            if len(rows) == 1 and self.certain[rows[0]]:
                prefix = self._one_answer(rows[0])
            if len(prefix) == self.k:
                found.append(self._found(prefix, rows))
                continue
            self.nodes += 1
            allowed = self._allowed(prefix, rows)
            weights = np.repeat(self.weights[rows], np.count_nonzero(allowed, axis=1))
            bounds = np.bincount(self.objects[rows][allowed], weights)
            for o in np.flatnonzero(bounds).tolist():
                heapq.heappush(queue, (-bounds[o], -len(prefix), (*prefix, o), rows, allowed))
        return found, -queue[0][0] if queue else 0.0

    def estimates(self, m: int, deadline: float) -> list[tuple[tuple[int, ...], _Estimate]]:
        """The m best answers. One is optimal if it and all before it clearly lead their next."""
        found, bound = self._best(m + 1, deadline)
        if not found:
            guess = self._one_answer(int(self.weights.argmax()))
            found = [self._found(guess, self._allowing(guess))]
        nothing = _Found((), np.empty(0, dtype=np.int64), 0.0)
        estimates, optimal = [], True
        for one, following in itertools.islice(itertools.pairwise([*found, nothing]), m):
            optimal &= (following is not nothing or bound == 0) and self._leads(one, following)
            value = min(self.log_unit + math.log(one.weight), 0.0)
            most = math.exp(self.log_unit + math.log(max(one.weight, bound)))
            most = min(most + _CLEAR_LEAD * self.draws.standard_error(min(most, 1.0)), 1.0)
            estimate = _Estimate(
                log_probability=value,
                optimal=optimal,
                log_upper_bound=value if optimal else math.log(most),
                error=self.draws.standard_error(math.exp(value)),
            )
            estimates.append((one.objects, estimate))
        return estimates

    def _leads(self, one: _Found, other: _Found) -> bool:
        """A sign test on the draws that allow only one of the two."""
        differing = self.weights[np.setxor1d(one.draws, other.draws, assume_unique=True)]
        variance = differing @ differing * len(self.weights) / self.draws.effective
        return bool(variance > 0 and one.weight - other.weight >= _CLEAR_LEAD * math.sqrt(variance))


class _Sequences(_Search):
    def _log_weights(self) -> Floats:
        choices = np.sort(np.where(self.real, self.last, len(self.draws)))[:, : self.k]
        return -np.log(choices - np.arange(self.k) + 1).sum(axis=1)

    def _allowed(self, prefix: tuple[int, ...], rows: Ints) -> Bools:
        unused = np.ones(len(self.draws) + 1, dtype=bool)
        unused[list(prefix)] = False
        fits = (self.first[rows] <= len(prefix)) & (len(prefix) <= self.last[rows])
        return fits & unused[self.objects[rows]]

    def _one_answer(self, row: int) -> tuple[int, ...]:
        return tuple(self._top(row).tolist())

    def _allowing(self, objects: tuple[int, ...]) -> Ints:
        return np.flatnonzero(self.draws.log_chances(np.array(objects)) > -np.inf)


class _Sets(_Search):
    """A set is built in ascending order of its objects."""

    def _log_weights(self) -> Floats:
        sure = np.count_nonzero(self.last < self.k, axis=1)
        pairs = zip((self.real.sum(axis=1) - sure).tolist(), (self.k - sure).tolist(), strict=True)
        return -np.array([math.log(math.comb(tied, places)) for tied, places in pairs])

    def _allowed(self, prefix: tuple[int, ...], rows: Ints) -> Bools:
        later = self.real[rows] & (self.objects[rows] > (prefix[-1] if prefix else -1))
        sure = later & (self.last[rows] < self.k)
        sure_so_far, so_far = sure.cumsum(axis=1), later.cumsum(axis=1)
        left = self.k - len(prefix) - 1
        # No sure member may be passed over, and those after must fit in, and fill, the places left.
        fits = (sure_so_far[:, -1:] - sure_so_far <= left) & (left <= so_far[:, -1:] - so_far)
        return later & (sure_so_far == sure) & fits

    def _one_answer(self, row: int) -> tuple[int, ...]:
        return tuple(np.sort(self._top(row)).tolist())

    def _allowing(self, objects: tuple[int, ...]) -> Ints:
        member = np.isin(self.objects, objects)
        passed_over = (~member & (self.last < self.k)).any(axis=1)
        return np.flatnonzero((member.sum(axis=1) == self.k) & ~passed_over)
