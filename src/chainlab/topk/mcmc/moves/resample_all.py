"""ReSampleAll: all scores are drawn again. That is a draw from Pr, so it is always accepted.

Only the top k of the ranking are kept up. Exponential jumps along the objects' summed hazards land
on exactly those whose scores exceed a threshold, so the others cost nothing unless fewer than k do.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc.state import State, States, beats, is_among
from chainlab.topk.mcmc.tails import draw_above
from chainlab.topk.scores.distributions import Laws, cdf, draw

ALWAYS_ACCEPTED = True


class Memory(NamedTuple):
    """The objects that can exceed `threshold`, and the best k so far in a proposal."""

    threshold: float
    objects: Ints
    hazard: Floats  # running sums of -log Pr(an object does not exceed the threshold)
    guide: Ints  # entry i is the first place in `hazard` that is above i / `guide_scale`
    guide_scale: float
    top_score: Floats
    top_lot: Floats


def _threshold(states: States, k: int) -> float:
    """A score that k objects nearly always exceed. Any value gives the same distribution."""
    n = states.ranking.shape[1]
    rank = int(k + 2 * math.sqrt(k) + max(math.log(n) - 3, 2))
    if rank >= n:
        return -math.inf
    at_rank = np.take_along_axis(states.score, states.ranking[:, [rank]], axis=1)
    return math.nextafter(np.median(at_rank), -math.inf)


@kernel
def _chances_below(laws: Laws, x: float, out: Floats) -> None:
    for o in range(len(out)):
        out[o] = cdf(laws, o, x)


def prepare(laws: Laws, k: int, states: States) -> Memory:
    threshold, below = _threshold(states, k), np.empty(len(laws.kind))
    _chances_below(laws, threshold, below)
    objects = np.flatnonzero(below < 1)
    objects = objects[np.argsort(-laws.upper[objects], kind="stable")]  # likely winners come first
    # A certain object needs a finite hazard, and no random double tells 1e-18 from 0.
    hazard = np.cumsum(-np.log(np.maximum(below[objects], 1e-18)))
    scale = 8 * len(objects) / hazard[-1]
    guide = np.searchsorted(hazard, np.arange(8 * len(objects) + 1) / scale)
    return Memory(threshold, objects, hazard, guide, scale, np.zeros(k + 1), np.zeros(k + 1))


@inner(forceinline=True)
def _enter(ranking: Ints, memory: Memory, found: int, o: int, x: float, lot: float) -> int:
    """Insert `o` with score `x` among the best `found` so far; return how many those now are."""
    scores, lots, k = memory.top_score, memory.top_lot, len(memory.top_score) - 1
    if found == k and not beats(x, lot, scores[k - 1], lots[k - 1]):
        return k
    rank = min(found, k - 1)
    while rank > 0 and beats(x, lot, scores[rank - 1], lots[rank - 1]):
        ranking[rank], scores[rank], lots[rank] = (
            ranking[rank - 1],
            scores[rank - 1],
            lots[rank - 1],
        )
        rank -= 1
    ranking[rank], scores[rank], lots[rank] = o, x, lot
    return min(found + 1, k)


@inner
def _fill_from_below(state: State[Memory], above: int, rng: np.random.Generator) -> None:
    """Complete a top k of which only the first `above` exceed the threshold."""
    found = above
    for o in range(len(state.ranking)):
        placed = is_among(o, state.ranking[:above])
        while not placed:
            score = draw(state.laws, o, rng)
            if score <= state.memory.threshold:
                found = _enter(state.ranking, state.memory, found, o, score, rng.random())
                placed = True


@inner(forceinline=True)
def propose(state: State[Memory], rng: np.random.Generator) -> float:
    memory, found = state.memory, 0
    reach = rng.standard_exponential()
    while reach < memory.hazard[-1]:
        place = memory.guide[int(reach * memory.guide_scale)]
        while memory.hazard[place] <= reach:
            place += 1
        o = memory.objects[place]
        score = draw_above(state.laws, o, memory.threshold, rng)
        found = _enter(state.ranking, memory, found, o, score, rng.random())
        reach = memory.hazard[place] + rng.standard_exponential()
    if found < state.k:
        _fill_from_below(state, found, rng)
    return 0.0
