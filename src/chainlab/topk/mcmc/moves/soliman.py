"""Soliman and Ilyas's move: up to k objects each pass one neighbour after another.

An object in the top k moves down and any other moves up. It stops at the first neighbour with
which it does not change places, by the chance that the lower of the two outscores the higher.
"""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc.state import State, States, exchange, pick, relocate
from chainlab.topk.scores.distributions import UNIFORM, Laws, exceeds


class Memory(NamedTuple):
    """Each chain's last move, and Pr(a > b) for recent pairs, since neighbours meet often."""

    moved: Ints  # by chain, how many objects
    ranks: Ints  # by chain and moved object, where it began and where it ended
    pair: Ints  # by slot, 1 + a n + b; 0 if the slot is free
    chance: Floats  # by slot


def prepare(laws: Laws, k: int, states: States) -> Memory:
    slots = 1 if np.all(laws.kind <= UNIFORM) else 4_194_301  # a prime
    chains = len(states.ranking)
    moved, ranks = np.zeros(chains, np.int64), np.zeros((chains, k, 2), np.int64)
    return Memory(moved, ranks, np.zeros(slots, np.int64), np.zeros(slots))


@inner(forceinline=True)
def _exceeds(laws: Laws, memory: Memory, a: int, b: int) -> float:
    if len(memory.pair) == 1:  # a formula is faster than memory; other scores need a quadrature
        return exceeds(laws, a, b)
    pair = 1 + a * len(laws.kind) + b
    slot = pair % len(memory.pair)
    if memory.pair[slot] != pair:
        memory.pair[slot], memory.chance[slot] = pair, exceeds(laws, a, b)
    return memory.chance[slot]


@inner(forceinline=True)
def propose(state: State[Memory], rng: np.random.Generator) -> float:
    ranking, memory, log_ratio = state.ranking, state.memory, 0.0
    memory.moved[state.chain] = 1 + pick(state.k, rng)
    for turn in range(memory.moved[state.chain]):
        origin = rank = pick(len(ranking), rng)
        step, ratio = (1 if origin < state.k else -1), 1.0
        while 0 <= rank + step < len(ranking):
            higher = min(rank, rank + step)
            chance = _exceeds(state.laws, memory, ranking[higher + 1], ranking[higher])
            if rng.random() >= chance:
                break
            exchange(ranking, higher, higher + 1)
            ratio *= max(1 - chance, 0.0) / chance
            rank += step
        memory.ranks[state.chain, turn, 0], memory.ranks[state.chain, turn, 1] = origin, rank
        if rank != origin:
            log_ratio += math.log(ratio)
    return log_ratio


@inner(forceinline=True)
def undo(state: State[Memory]) -> None:
    ranks = state.memory.ranks
    for turn in range(state.memory.moved[state.chain] - 1, -1, -1):
        relocate(state.ranking, ranks[state.chain, turn, 1], ranks[state.chain, turn, 0])
