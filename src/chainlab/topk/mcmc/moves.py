"""The paper's four ways to propose a ranking.

Each changes one chain's ranking in place and returns log(reverse proposal / forward proposal).
A move that can be rejected notes in `journal` the ranks that it moved objects from and to.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk.mcmc.tails import Tails, draw_above
from chainlab.topk.scores.distributions import KNOWN, UNIFORM, Laws, cdf, draw, exceeds


class States(NamedTuple):
    """A row a chain: the objects from first to last, and by object the draws that ordered them."""

    ranking: np.ndarray
    score: np.ndarray
    lot: np.ndarray  # uniform numbers that order equal scores


class Pairs(NamedTuple):
    """Pr(a > b) for recent pairs, since neighbours meet often. Key 0 marks a free slot."""

    key: np.ndarray
    chance: np.ndarray


def build_pairs(laws: Laws) -> Pairs:
    # Primes. Few slots stay in the CPU's cache; many pay off when a miss needs a quadrature.
    slots = 65_521 if np.all(laws.kind <= UNIFORM) else 4_194_301
    return Pairs(np.zeros(slots, np.int64), np.zeros(slots))


@inner
def pick(count: int, rng: np.random.Generator) -> int:
    return int(rng.random() * count)


@inner
def relocate(ranking: np.ndarray, c: int, origin: int, goal: int) -> None:
    """Move the object at rank `origin` to rank `goal`; those between close the gap."""
    moved, one = ranking[c, origin], np.uint64(1)  # unsigned indices let the loops vectorise
    for r in range(np.uint64(origin), np.uint64(goal)):
        ranking[c, r] = ranking[c, r + one]
    for back in range(np.uint64(max(origin - goal, 0))):
        ranking[c, np.uint64(origin) - back] = ranking[c, np.uint64(origin) - back - one]
    ranking[c, goal] = moved


@inner
def exchange(ranking: np.ndarray, c: int, first: int, second: int) -> None:
    ranking[c, first], ranking[c, second] = ranking[c, second], ranking[c, first]


@inner
def swap(
    ranking: np.ndarray, c: int, k: int, journal: np.ndarray, rng: np.random.Generator
) -> float:
    """Exchange one of the top k with any object."""
    journal[0, 0], journal[0, 1] = pick(k, rng), pick(ranking.shape[1], rng)
    exchange(ranking, c, journal[0, 0], journal[0, 1])
    return 0.0


@inner
def soliman(
    laws: Laws,
    pairs: Pairs,
    ranking: np.ndarray,
    c: int,
    k: int,
    journal: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """Let up to k objects pass neighbour after neighbour: down from the top k, otherwise up."""
    n, log_ratio = ranking.shape[1], 0.0
    for entry in range(k):
        journal[entry, 0] = journal[entry, 1] = 0
    for entry in range(1 + pick(k, rng)):
        origin = rank = pick(n, rng)
        step, ratio = (1 if origin < k else -1), 1.0
        while 0 <= rank + step < n:
            above = min(rank, rank + step)
            a, b = ranking[c, above + 1], ranking[c, above]
            key = 1 + a * n + b
            slot = key % len(pairs.key)
            if pairs.key[slot] != key:
                pairs.key[slot], pairs.chance[slot] = key, exceeds(laws, a, b)
            chance = pairs.chance[slot]
            if rng.random() >= chance:
                break
            exchange(ranking, c, above, above + 1)
            ratio *= max(1 - chance, 0.0) / chance
            rank += step
        journal[entry, 0], journal[entry, 1] = origin, rank
        if rank != origin:
            log_ratio += math.log(ratio)
    return log_ratio


@inner
def _beats(score: float, lot: float, other_score: float, other_lot: float) -> bool:
    return score > other_score or (score == other_score and lot > other_lot)


@inner
def _mass_between_neighbours(laws: Laws, states: States, c: int, rank: int) -> float:
    """The chance that a fresh score leaves the object at `rank` where it is."""
    o, mass = states.ranking[c, rank], 1.0 if rank == 0 else 0.0
    for side in (-1, 1):
        if 0 <= rank + side < states.ranking.shape[1]:
            neighbour = states.ranking[c, rank + side]
            x = states.score[c, neighbour]
            tied = laws.kind[o] == KNOWN and laws.lower[o] == x
            mass -= side * (states.lot[c, neighbour] if tied else cdf(laws, o, x))
    return mass


@inner
def resample(
    laws: Laws,
    states: States,
    c: int,
    journal: np.ndarray,
    old_draw: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """Draw one object's score again. `old_draw` receives its former score and lot."""
    ranking, score, lot = states
    origin = pick(ranking.shape[1], rng)
    o = ranking[c, origin]
    old_draw[0], old_draw[1] = score[c, o], lot[c, o]
    score[c, o], lot[c, o] = draw(laws, o, rng), rng.random()
    goal, end = 0, ranking.shape[1] - 1
    while goal < end:  # count the other objects that beat it
        middle = (goal + end) >> 1
        other = ranking[c, middle + (middle >= origin)]
        if _beats(score[c, other], lot[c, other], score[c, o], lot[c, o]):
            goal = middle + 1
        else:
            end = middle
    journal[0, 0], journal[0, 1] = origin, goal
    if goal == origin:
        return 0.0
    reverse = _mass_between_neighbours(laws, states, c, origin)
    relocate(ranking, c, origin, goal)
    return math.log(reverse / _mass_between_neighbours(laws, states, c, goal))


@inner
def resample_all(
    laws: Laws, tails: Tails, states: States, c: int, k: int, rng: np.random.Generator
) -> None:
    """Draw the top k of a fresh set of scores; the ranks below k are not kept up.

    Exponential jumps along the summed hazards land on exactly the objects that exceed the
    threshold, so the others cost nothing unless fewer than k do.
    """
    found, i, count = 0, 0, len(tails.objects)
    reach = rng.standard_exponential()
    while count and reach < tails.hazard[count - 1]:
        span = count - i
        while span > 1:
            half = span >> 1
            i += half if tails.hazard[i + half - 1] <= reach else 0
            span -= half
        o = tails.objects[i]
        found = _enter(states, c, k, found, o, draw_above(laws, o, tails.threshold, rng), rng)
        reach = tails.hazard[i] + rng.standard_exponential()
        i += 1
    if found < k:
        above = found  # these keep their ranks, since all further scores are lower
        for o in range(states.ranking.shape[1]):
            placed = False
            for rank in range(above):
                placed |= states.ranking[c, rank] == o
            while not placed:
                score = draw(laws, o, rng)
                if score <= tails.threshold:
                    found, placed = _enter(states, c, k, found, o, score, rng), True


@inner(forceinline=True)
def _enter(
    states: States, c: int, k: int, found: int, o: int, x: float, rng: np.random.Generator
) -> int:
    """Insert `o` with score `x` among the best `found` so far; return how many those now are."""
    ranking, score, lot = states
    tie = rng.random()
    score[c, o], lot[c, o] = x, tie
    rank = found
    while rank > 0:
        other = ranking[c, rank - 1]
        if not _beats(x, tie, score[c, other], lot[c, other]):
            break
        if rank < k:
            ranking[c, rank] = other
        rank -= 1
    if rank < k:
        ranking[c, rank] = o
    return min(found + 1, k)
