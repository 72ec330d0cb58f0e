"""ReSampleAll: all scores are drawn again. That is a draw from Pr, so it is always accepted.

Only the top k of the ranking are kept up, so few scores are really drawn. A few thresholds cut the
highest scores into bands. Exponential jumps along the objects' summed hazards land on exactly
those whose scores fall in a band, and the bands are visited from the top until k are found.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc.state import State, States, beats, is_among
from chainlab.topk.mcmc.tails import draw_between
from chainlab.topk.scores.distributions import Laws, cdf, draw

ALWAYS_ACCEPTED = True


class Memory(NamedTuple):
    """The objects that can fall in each band, band after band, and a proposal's best k so far."""

    thresholds: Floats  # band b reaches from entry b down to entry b + 1
    objects: Ints
    hazard: Floats  # running sums of -log Pr(an object is below the band, if it is not above it)
    band_ends: Floats  # where each band ends in those sums
    guide: Ints  # entry i is the first place in `hazard` that reaches i / `guide_scale`
    guide_scale: float
    top_score: Floats
    top_lot: Floats


def _thresholds(states: States, k: int) -> Floats:
    """Scores that about k objects exceed, and then more. Any values give the same distribution."""
    n, spread = states.ranking.shape[1], math.sqrt(k)
    ranks = np.minimum([k - 1, k + spread, k + 2 * spread + 1, k + 5 * spread + math.log(n)], n - 1)
    at_ranks = np.take_along_axis(states.score, states.ranking[:, ranks.astype(int)], axis=1)
    return np.append(np.inf, np.nextafter(np.median(at_ranks, axis=0), -np.inf))


@kernel
def _fill_cdf(laws: Laws, x: float, out: Floats) -> None:
    for o in range(len(out)):
        out[o] = cdf(laws, o, x)


def prepare(laws: Laws, k: int, states: States) -> Memory:
    thresholds, below = _thresholds(states, k), np.ones(len(laws.kind))
    objects, hazards = [], []
    for threshold in thresholds[1:]:
        not_above = below.copy()
        _fill_cdf(laws, threshold, below)
        inside = np.flatnonzero(below < not_above)
        objects.append(inside[np.argsort(-laws.upper[inside], kind="stable")])
        # A certain object needs a finite hazard, and no random double tells 1e-18 from 0.
        hazards.append(-np.log(np.maximum(below[objects[-1]] / not_above[objects[-1]], 1e-18)))
    hazard = np.cumsum(np.concatenate(hazards))
    band_ends = np.append(0, hazard)[np.cumsum([len(band) for band in objects])]
    entries = max(len(hazard), 4096)
    scale = entries / hazard[-1] if hazard.any() else 1.0
    guide = np.searchsorted(hazard, np.arange(entries + 1) / scale)
    bands = thresholds, np.concatenate(objects), hazard, band_ends
    return Memory(*bands, guide, scale, *np.zeros((2, k)))


@inner(forceinline=True)
def _enter(state: State[Memory], above: int, found: int, o: int, x: float, lot: float) -> int:
    """Insert `o` with score `x` among the best `found` so far; return how many those now are.

    The first `above` came from higher bands, and keep their ranks.
    """
    ranking, scores, lots, k = state.ranking, state.memory.top_score, state.memory.top_lot, state.k
    if found == k and not beats(x, lot, scores[k - 1], lots[k - 1]):
        return k
    rank = min(found, k - 1)
    while rank > above and beats(x, lot, scores[rank - 1], lots[rank - 1]):
        ranking[rank] = ranking[rank - 1]
        scores[rank], lots[rank] = scores[rank - 1], lots[rank - 1]
        rank -= 1
    ranking[rank], scores[rank], lots[rank] = o, x, lot
    return min(found + 1, k)


@inner
def _fill_from_below(state: State[Memory], above: int, rng: np.random.Generator) -> None:
    """Complete a top k of which only the first `above` lie in the bands."""
    found = above
    for o in range(len(state.ranking)):
        placed = is_among(o, state.ranking[:above])
        while not placed:
            score = draw(state.laws, o, rng)
            if score <= state.memory.thresholds[-1]:
                found = _enter(state, above, found, o, score, rng.random())
                placed = True


@inner(forceinline=True)
def propose(state: State[Memory], rng: np.random.Generator) -> float:
    memory, found = state.memory, 0
    reach = rng.standard_exponential()
    for band in range(len(memory.band_ends)):
        top, bottom = memory.thresholds[band], memory.thresholds[band + 1]
        above = found
        while reach < memory.band_ends[band]:
            place = memory.guide[int(reach * memory.guide_scale)]
            while memory.hazard[place] <= reach:
                place += 1
            o, reach = memory.objects[place], memory.hazard[place] + rng.standard_exponential()
            if not is_among(o, state.ranking[:above]):
                score = draw_between(state.laws, o, bottom, top, rng)
                found = _enter(state, above, found, o, score, rng.random())
        if found == state.k:
            return 0.0
    _fill_from_below(state, found, rng)
    return 0.0
