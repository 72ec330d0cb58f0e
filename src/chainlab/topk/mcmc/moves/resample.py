"""ReSample: one object's score is drawn again, and the object moves to the rank that it earns."""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc.state import State, States, beats, pick, relocate
from chainlab.topk.scores.distributions import KNOWN, Laws, cdf, draw


class Memory(NamedTuple):
    """By chain, what its last proposal changed."""

    origin: Ints
    goal: Ints
    old_score: Floats
    old_lot: Floats


def prepare(laws: Laws, k: int, states: States) -> Memory:
    chains = len(states.ranking)
    return Memory(*np.zeros((2, chains), np.int64), *np.zeros((2, chains)))


@inner(forceinline=True)
def _below(state: State[Memory], o: int, rank: int) -> float:
    """The chance that a fresh score of `o` ranks below the object at `rank`."""
    if not 0 <= rank < len(state.ranking):
        return 1.0 if rank < 0 else 0.0
    neighbour = state.ranking[rank]
    x = state.score[neighbour]
    tied = state.laws.kind[o] == KNOWN and state.laws.lower[o] == x
    return state.lot[neighbour] if tied else cdf(state.laws, o, x)


@inner(forceinline=True)
def _count_above(ranking: Ints, score: Floats, x: float) -> int:
    """How many objects score above x. Three probes a round wait for memory at the same time."""
    count, stride = 0, 1
    while 4 * stride <= len(ranking):
        stride *= 4
    while stride:
        passed = 0
        for probe in (count + stride, count + 2 * stride, count + 3 * stride):
            o = ranking[np.uint64(min(probe, len(ranking)) - 1)]
            passed += score[np.uint64(o)] > x
        count, stride = count + passed * stride, stride >> 2
    return min(count, len(ranking))


@inner(forceinline=True)
def propose(state: State[Memory], rng: np.random.Generator) -> float:
    ranking, score, lot, memory = state.ranking, state.score, state.lot, state.memory
    origin = pick(len(ranking), rng)
    o = ranking[origin]
    memory.old_score[state.chain], memory.old_lot[state.chain] = score[o], lot[o]
    new_score, new_lot = draw(state.laws, o, rng), rng.random()
    above = _count_above(ranking, score, new_score)
    while above < len(ranking) and beats(
        score[ranking[above]], lot[ranking[above]], new_score, new_lot
    ):
        above += 1  # past equal scores with higher lots
    goal = above - (origin < above)
    score[o], lot[o] = new_score, new_lot
    memory.origin[state.chain], memory.goal[state.chain] = origin, goal
    if goal == origin:
        return 0.0
    reverse = _below(state, o, origin - 1) - _below(state, o, origin + 1)
    relocate(ranking, origin, goal)
    forward = _below(state, o, goal - 1) - _below(state, o, goal + 1)
    return math.log(reverse / max(forward, 5e-324)) if reverse > 0 else -math.inf


@inner(forceinline=True)
def undo(state: State[Memory]) -> None:
    memory, chain = state.memory, state.chain
    relocate(state.ranking, memory.goal[chain], memory.origin[chain])
    o = state.ranking[memory.origin[chain]]
    state.score[o], state.lot[o] = memory.old_score[chain], memory.old_lot[chain]
