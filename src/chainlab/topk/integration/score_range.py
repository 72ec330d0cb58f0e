"""The band of scores in which the top k are decided."""

import math
from typing import NamedTuple

import numpy as np

from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration import mesh, tabulate
from chainlab.topk.scores.objects import Scores

LOG_TAIL = -40.0  # an object's score is taken never to lie in an upper tail this unlikely


class Band(NamedTuple):
    """The scores from `floor` to `top`, less any that over `crowd` objects are expected to pass."""

    floor: float
    top: float
    crowd: float
    objects: Ints  # those that reach the floor


def _largest(values: Floats, rank: int) -> float:
    return float(np.partition(values, -rank)[-rank])


def _band(scores: Scores, k: int, crowd: float, log_chance: float) -> Band:
    """Down to a score that `crowd` objects are expected to reach, or that k all but surely do."""
    low = _largest(scores.reach(log_chance - math.log(k))[0], k)
    if 2 * crowd <= len(scores):  # each of these objects is at least as likely above as below
        low = max(low, _largest(scores.reach(math.log(0.5))[0], math.ceil(2 * crowd)))
    tops = scores.reach(LOG_TAIL)[1]
    high = float(scores.reach(math.log(crowd / len(scores)))[1].max()) if crowd < len(tops) else low
    objects = np.flatnonzero(tops >= low)
    for _ in range(60):
        middle = low + (high - low) / 2
        if not low < middle < high:
            break
        reached = tabulate.totals(scores, objects, mesh.at(np.array([middle])))[1, 0]
        if reached < crowd:
            high = middle
            continue
        low, objects = middle, objects[tops[objects] >= middle]
        if reached < 1.05 * crowd:
            break
    return Band(low, float(tops.max()), crowd, objects)


def likely_band(scores: Scores, k: int, log_chance: float) -> Band:
    """A band that the k-th largest score falls below with a chance of at most exp(log_chance)."""
    # Chernoff: if m > k objects are expected above, Pr(at most k are) <= exp(k - m) (m / k)^k.
    crowd = k - log_chance
    for _ in range(30):
        crowd = k - log_chance + k * math.log(crowd / k)
    return _band(scores, k, crowd, log_chance)


def sequence_band(scores: Scores, k: int, log_chance: float) -> Band:
    """A band below which any one sequence, or set, has a probability of at most exp(log_chance)."""
    # If m objects are expected above, m - k of them are outside the sequence, and all of those
    # stay below with a chance of at most exp(k - m).
    return _band(scores, k, k - log_chance, log_chance)


def band_floor(scores: Scores, k: int, log_chance: float) -> float:
    """The floor of `likely_band`."""
    return likely_band(scores, k, log_chance).floor
