"""The experts that look at a trail's own past: repeats and echoes.

Neither votes for an unknown item or takes two unknown items for the same.
"""

from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.sequences.arrays import Floats, Integers
from chainlab.sequences.corpus import Corpus
from chainlab.sequences.lags import bucket_of_lags


class Echo(NamedTuple):
    """The items near the earlier occurrences of a recent item, the cue, vote for the next."""

    cue: int = 1  # its lag
    matching: int = 1  # how many items, up to and with the cue, must match
    first: int = 1  # the voters' offsets from a match
    last: int = 1
    fade: float = 0.8  # each older match counts so much; 0 keeps the latest alone


# A saved gate has a weight for each of these, so changing them changes the file format.
ECHOES = [
    # What followed the current item.
    Echo(fade=1.0),
    Echo(),
    Echo(fade=0.0),
    # What followed the last few items.
    Echo(matching=2, fade=0.9),
    Echo(matching=3, fade=0.7),
    Echo(matching=5, fade=0.5),
    # What preceded the current item, came two steps after it, or surrounded it.
    Echo(first=-1, last=-1, fade=0.0),
    Echo(first=-1, last=-1, fade=0.9),
    Echo(first=2, last=2),
    Echo(first=-6, last=6, fade=0.9),
    # What followed the item before, came two steps after it, or surrounded it.
    Echo(cue=2),
    Echo(cue=2, first=2, last=2),
    Echo(cue=2, first=-6, last=6, fade=0.9),
]
LONGEST_REPEAT = 4096  # steps back
OCCURRENCES = 64  # of a cue, at most
FADED = 1e-3  # a match that counts for less is the last

_BUCKETS = bucket_of_lags(LONGEST_REPEAT)
_REPEATS = int(_BUCKETS[-1]) + 1
_SHAPES = np.array([echo[:-1] for echo in ECHOES])
_FADES = np.array([echo.fade for echo in ECHOES])
_MOST_VOTERS = OCCURRENCES * max(echo.last - echo.first + 1 for echo in ECHOES)
EXPERTS = _REPEATS + len(ECHOES)  # one for each bucket of lags, then one for each echo


class OwnPast:
    """A corpus with each item linked to its last occurrence."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        # For each position, the last earlier one with the same item, and with an unknown item.
        self.previous, self.last_unknown = np.full((2, len(corpus.items)), -1)
        self._latest = np.full(corpus.size, -1)
        self._trails = corpus.items, corpus.depth, self.previous, corpus.unknown
        self._voters = np.empty(_MOST_VOTERS, np.int32), np.empty(_MOST_VOTERS)

    def link(self, start: int, stop: int) -> None:
        """Take in the items from `start` to `stop`, which follow those taken in before."""
        _link(self.corpus.items, start, stop, self._latest, self.previous, self.last_unknown)

    def votes(self, events: Integers) -> tuple[Floats, Floats]:
        """Events x experts: the votes for each event's item, and for all items."""
        votes, totals = np.zeros((2, len(events), EXPERTS))
        _count_repeats(*self._trails, self.last_unknown, _BUCKETS, events, votes, totals)
        _count_echoes(*self._trails, _SHAPES, _FADES, *self._voters, events, votes, totals)
        return votes, totals

    def add_rows(self, events: Integers, worth: Floats, rows: Floats) -> None:
        """Add every item's votes to `rows`. `worth` (events x experts) is that of one vote."""
        _add_votes(*self._trails, _BUCKETS, _SHAPES, _FADES, *self._voters, events, worth, rows)


@kernel
def _link(
    items: Integers, start: int, stop: int, latest: Integers, previous: Integers,
    last_unknown: Integers,
) -> None:  # fmt: skip
    for position in range(start, stop):
        previous[position], last_unknown[position] = latest[items[position]], latest[-1]
        latest[items[position]] = position


@kernel
def _count_repeats(
    items: Integers, depth: Integers, previous: Integers, unknown: int, last_unknown: Integers,
    buckets: Integers, events: Integers, votes: Floats, totals: Floats,
) -> None:  # fmt: skip
    """Each earlier item votes in its lag's bucket. The current item votes only at lag 1."""
    widths, reach = np.zeros(_REPEATS), 0
    for row in range(len(events)):
        now = events[row]
        while reach < min(depth[now], len(buckets)):
            widths[buckets[reach]] += 1
            reach += 1
        while reach > depth[now]:
            reach -= 1
            widths[buckets[reach]] -= 1
        for bucket in range(_REPEATS):
            totals[row, bucket] = widths[bucket]
        current = items[now - 1]
        for then in last_unknown[now], -1 if current == unknown else previous[now - 1]:
            while then >= now - reach:
                totals[row, buckets[now - then - 1]] -= 1
                then = previous[then]
        then = -1 if items[now] == unknown else previous[now]
        while then >= now - reach:
            votes[row, buckets[now - then - 1]] += 1
            then = -1 if items[now] == current else previous[then]


@inner
def _find_voters(
    items: Integers, depth: Integers, previous: Integers, unknown: int, shapes: Integers,
    echo: int, fade: float, now: int, voters: Integers, weights: Floats,
) -> int:  # fmt: skip
    """List the items that one echo votes for at `now`, with their weights; return how many."""
    start, cue, matching = now - depth[now], now - shapes[echo, 0], shapes[echo, 1]
    then = previous[cue] if cue >= start and items[cue] != unknown else -1
    weight, count = 1.0, 0
    for _ in range(OCCURRENCES):
        if then - matching + 1 < start or weight < FADED:
            break
        matched = 1
        while matched < matching and items[then - matched] == items[cue - matched] != unknown:
            matched += 1
        if matched == matching:
            first, last = then + shapes[echo, 2], then + shapes[echo, 3]
            for voter in range(max(first, start), min(last + 1, now)):
                if items[voter] != unknown and (first == last or items[voter] != items[now - 1]):
                    voters[count], weights[count] = items[voter], weight
                    count += 1
            weight *= fade
        then = previous[then]
    return count


@kernel
def _count_echoes(
    items: Integers, depth: Integers, previous: Integers, unknown: int, shapes: Integers,
    fades: Floats, voters: Integers, weights: Floats, events: Integers, votes: Floats,
    totals: Floats,
) -> None:  # fmt: skip
    for row in range(len(events)):
        now = events[row]
        for echo in range(len(fades)):
            count = _find_voters(
                items, depth, previous, unknown, shapes, echo, fades[echo], now, voters, weights
            )
            own = total = 0.0
            for voter in range(count):
                total += weights[voter]
                own += weights[voter] if voters[voter] == items[now] else 0.0
            votes[row, _REPEATS + echo], totals[row, _REPEATS + echo] = own, total


@kernel
def _add_votes(
    items: Integers, depth: Integers, previous: Integers, unknown: int, buckets: Integers,
    shapes: Integers, fades: Floats, voters: Integers, weights: Floats, events: Integers,
    worth: Floats, rows: Floats,
) -> None:  # fmt: skip
    for row in range(len(events)):
        now = events[row]
        for lag in range(min(depth[now], len(buckets))):
            item = items[now - 1 - lag]
            if item != unknown and (lag == 0 or item != items[now - 1]):
                rows[row, item] += worth[row, buckets[lag]]
        for echo in range(len(fades)):
            count = _find_voters(
                items, depth, previous, unknown, shapes, echo, fades[echo], now, voters, weights
            )
            for voter in range(count):
                rows[row, voters[voter]] += worth[row, _REPEATS + echo] * weights[voter]
