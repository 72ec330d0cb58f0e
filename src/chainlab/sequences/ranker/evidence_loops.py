"""Loops that gather evidence for the next item from the items before a position.

`items` and `depth` are the trails being asked about. An unknown item has no neighbours, no vector
and no occurrence in training, so it is evidence for nothing.
"""

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.sequences.arrays import Floats, Integers

PAIR_LAGS = 30  # the history's last so many items vouch for their neighbours
MEMORY = 1024  # the history's last so many items count as seen
ANCHORS = 5  # the history's last so many items are looked up in the training trails
VISITS = (400, 120)  # at most so many places for the last item, and for each other anchor
CROWD = 30  # with so many places, only those more alike than the mean vote for an older anchor
AROUND = 12  # items on each side of such a place are compared, and vote
VOTE_KINDS = 5
NO_SLOT = -1


@kernel
def sum_vectors(
    items: Integers, depth: Integers, positions: Integers, groups: Integers, vectors: Floats,
    out: Floats,
) -> None:  # fmt: skip
    """Positions x groups of lags x dimensions: the history's vectors, weighted by 1 / lag."""
    for row in range(len(positions)):
        now = positions[row]
        for lag in range(min(depth[now], len(groups))):
            total, vector = out[row, groups[lag]], vectors[items[now - 1 - lag]]
            weight = np.float32(1 / (lag + 1))
            for dimension in range(len(total)):
                total[dimension] += weight * vector[dimension]


@kernel
def add_strength(
    items: Integers, depth: Integers, positions: Integers, starts: Integers, neighbours: Integers,
    strength: Floats, scores: Floats,
) -> None:  # fmt: skip
    """Add to each item's score its strength as a neighbour of the history's items, over the lag."""
    for row in range(len(positions)):
        now, out = positions[row], scores[row]
        for lag in range(min(depth[now], PAIR_LAGS)):
            source, weight = items[now - 1 - lag], np.float32(1 / (lag + 1))
            for at in range(np.uint64(starts[source]), np.uint64(starts[source + 1])):
                out[np.uint32(neighbours[at])] += weight * strength[at]


@kernel
def mark_seen(
    items: Integers, depth: Integers, positions: Integers, most: int, mark: float, scores: Floats
) -> None:
    """Set the scores of the history's last `most` different items to `mark`."""
    for row in range(len(positions)):
        now, count = positions[row], 0
        for lag in range(min(depth[now], MEMORY)):
            if count < most and scores[row, items[now - 1 - lag]] != mark:
                scores[row, items[now - 1 - lag]] = mark
                count += 1


@inner
def _place(candidates: Integers, row: int, slots: Integers, on: bool) -> None:
    """Note each of a row's candidates' column in `slots`, or clear them again."""
    for column in range(candidates.shape[1]):
        slots[candidates[row, column]] = column if on else NO_SLOT


@kernel
def sum_pairs(
    items: Integers, depth: Integers, positions: Integers, candidates: Integers, slots: Integers,
    groups: Integers, starts: Integers, neighbours: Integers, kinds: Floats, out: Floats,
) -> None:  # fmt: skip
    """Positions x candidates x groups of lags x kinds: pairs with the history, over the lag."""
    for row in range(len(positions)):
        now = positions[row]
        _place(candidates, row, slots, True)
        for lag in range(min(depth[now], PAIR_LAGS)):
            source, weight = items[now - 1 - lag], np.float32(1 / (lag + 1))
            for at in range(np.uint64(starts[source]), np.uint64(starts[source + 1])):
                column = slots[np.uint32(neighbours[at])]
                if column != NO_SLOT:
                    for kind in range(kinds.shape[1]):
                        out[row, column, groups[lag], kind] += weight * kinds[at, kind]
        _place(candidates, row, slots, False)


@kernel
def sum_repeats(
    items: Integers, depth: Integers, positions: Integers, candidates: Integers, slots: Integers,
    out: Floats,
) -> None:  # fmt: skip
    """Positions x candidates x 3: how the candidate has occurred in the history itself.

    That is 1 / its last lag, a fading count, and a fading count of its following the current item.
    """
    for row in range(len(positions)):
        now = positions[row]
        _place(candidates, row, slots, True)
        for lag in range(min(depth[now], MEMORY), 0, -1):
            column = slots[items[now - lag]]
            if column != NO_SLOT:
                out[row, column, 0] = 1 / lag
                out[row, column, 1] += 1 / np.sqrt(lag)
                if lag < depth[now] and items[now - lag - 1] == items[now - 1] != len(slots) - 1:
                    out[row, column, 2] += 1 / np.sqrt(lag)
        _place(candidates, row, slots, False)


@kernel
def sum_votes(
    items: Integers, depth: Integers, positions: Integers, candidates: Integers, slots: Integers,
    trained: Integers, places: Integers, reach: Integers, first: Integers, rarity: Floats,
    out: Floats,
) -> None:  # fmt: skip
    """Positions x candidates x (the last item, other anchors) x VOTE_KINDS: similar trails' votes.

    Item i is at `places[first[i]:first[i + 1]]` of the `trained` trails, with `reach` items before
    and after each. Those around an anchor are compared with the history, in which rare and recent
    items weigh most. The ones that the history lacks then vote, the nearest most.
    """
    weights, alike = np.zeros(len(slots), np.float32), np.empty(max(VISITS), np.float32)
    for row in range(len(positions)):
        now = positions[row]
        _place(candidates, row, slots, True)
        for lag in range(min(depth[now], MEMORY), 0, -1):
            weights[items[now - lag]] = rarity[items[now - lag]] / np.sqrt(lag)
            slots[items[now - lag]] = NO_SLOT
        for lag in range(min(depth[now], ANCHORS)):
            anchor, group = items[now - 1 - lag], min(lag, 1)
            count = first[anchor + 1] - first[anchor]
            visits, mean = min(count, VISITS[group]), 0.0
            stride = count / max(visits, 1)
            for visit in range(visits):
                at = first[anchor] + int(visit * stride)
                low, high = places[at] - reach[at, 0], places[at] + reach[at, 1] + 1
                overlap = -weights[anchor]
                for place in range(np.uint64(low), np.uint64(high)):
                    overlap += weights[np.uint32(trained[place])]
                alike[visit] = overlap * overlap / (high - low + 2)
                mean += alike[visit] / visits
            share = (visits + 2) ** -0.6 / (lag + 1)
            for visit in range(visits):
                if group == 0 or visits < CROWD or alike[visit] > mean:
                    at, votes = first[anchor] + int(visit * stride), out[row, :, group]
                    around = trained, places[at], reach[at, 0], reach[at, 1]
                    _vote(*around, weights, slots, share, alike[visit], votes)
        for lag in range(min(depth[now], MEMORY), 0, -1):
            weights[items[now - lag]] = 0
        _place(candidates, row, slots, False)


@inner
def _vote(
    trained: Integers, place: int, before: int, after: int, weights: Floats, slots: Integers,
    share: float, alike: float, votes: Floats,
) -> None:  # fmt: skip
    """Let the items around one place vote. Only items new to the history count as distance."""
    distance = 0
    for gap in range(1, after + 1):
        item = np.uint32(trained[np.uint64(place + gap)])
        distance += weights[item] == 0
        column = slots[item]
        if column != NO_SLOT:
            near = 1 / distance
            votes[column, 0] += share * near * near
            votes[column, 1] += share * alike * near * near
            votes[column, 2] += share * alike * np.sqrt(near)
            votes[column, 4] += share * alike * alike * near
    distance = 0
    for gap in range(1, before + 1):
        item = np.uint32(trained[np.uint64(place - gap)])
        distance += weights[item] == 0
        column = slots[item]
        if column != NO_SLOT:
            votes[column, 3] += share * alike / distance
            votes[column, 4] += share * alike * alike / distance / 2
