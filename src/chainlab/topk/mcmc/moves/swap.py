"""Swap: one of the top k changes places with any object."""

import numpy as np

from chainlab.jit import inner
from chainlab.topk.arrays import Ints
from chainlab.topk.mcmc.state import State, States, exchange, pick
from chainlab.topk.scores.distributions import Laws


def prepare(laws: Laws, k: int, states: States) -> Ints:
    """Room for the two ranks that each chain exchanged last."""
    return np.zeros((len(states.ranking), 2), np.int64)


@inner(forceinline=True)
def propose(state: State[Ints], rng: np.random.Generator) -> float:
    first, second = pick(state.k, rng), pick(len(state.ranking), rng)
    exchange(state.ranking, first, second)
    state.memory[state.chain, 0], state.memory[state.chain, 1] = first, second
    return 0.0


@inner(forceinline=True)
def undo(state: State[Ints]) -> None:
    exchange(state.ranking, state.memory[state.chain, 0], state.memory[state.chain, 1])
