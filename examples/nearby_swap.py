"""A sampler of your own: Swap, but only among the objects that began near the top.

Name it in the config under `topk.own_samplers`. It runs without the decorator too, more slowly.
"""

import numba

POOL = 50


@numba.njit
def propose(state, rng):
    """Exchange one of the top k with one of the first POOL in the ranking."""
    ranking = state.ranking
    first = int(rng.random() * state.k)
    second = int(rng.random() * min(POOL, len(ranking)))
    ranking[first], ranking[second] = ranking[second], ranking[first]
    return 0.0  # log(reverse proposal / forward proposal): the move is symmetric
