"""The state of a chain, and the small operations from which moves are made."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.scores.distributions import Laws, draw

Memory = TypeVar("Memory")


class State(NamedTuple, Generic[Memory]):
    """One chain, as a move sees it. Objects are the numbers 0 to n - 1, in the table's order."""

    ranking: Ints  # the objects from first to last: change it in place
    score: Floats  # by object, the draws that gave the initial ranking; may be changed too
    k: int
    laws: Laws  # has `lower` and `upper` by object, and is what `chainlab.topk.laws.draw` takes
    lot: Floats  # by object, a uniform number that orders equal scores
    chain: int  # which of the run's chains this is, from 0
    memory: Memory  # what the move's `prepare` returned; all chains share it


class States(NamedTuple):
    """The arrays of `State` for all chains, with a row a chain."""

    ranking: Ints
    score: Floats
    lot: Floats


@kernel
def _draw_scores(laws: Laws, score: Floats, rng: np.random.Generator) -> None:
    for chain in range(score.shape[0]):
        for o in range(score.shape[1]):
            score[chain, o] = draw(laws, o, rng)


def initial_states(laws: Laws, chains: int, rng: np.random.Generator) -> States:
    """Start each chain at the ranking of one draw of all scores."""
    lot = rng.random((chains, len(laws.kind)))
    score = np.empty_like(lot)
    _draw_scores(laws, score, rng)
    return States(np.lexsort((-lot, -score)), score, lot)


@inner(forceinline=True)
def pick(count: int, rng: np.random.Generator) -> int:
    """One of the numbers 0 to `count` - 1, each equally likely."""
    return int(rng.random() * count)


@inner(forceinline=True)
def is_among(o: int, objects: Ints) -> bool:
    """Whether object `o` is one of `objects`."""
    found = False
    for other in objects:
        found |= other == o
    return found


@inner(forceinline=True)
def beats(score: float, lot: float, other_score: float, other_lot: float) -> bool:
    """Whether an object ranks above another: by its score, or by its lot if the scores tie."""
    return lot > other_lot if score == other_score else score > other_score


@inner(forceinline=True)
def exchange(ranking: Ints, first: int, second: int) -> None:
    """Let the objects at two ranks change places."""
    ranking[first], ranking[second] = ranking[second], ranking[first]


@inner
def relocate(ranking: Ints, origin: int, goal: int) -> None:
    """Move the object at rank `origin` to rank `goal`; those between close the gap."""
    moved, one = ranking[origin], np.uint64(1)  # unsigned indices let the loops vectorise
    for rank in range(np.uint64(origin), np.uint64(goal)):
        ranking[rank] = ranking[rank + one]
    for back in range(np.uint64(max(origin - goal, 0))):
        ranking[np.uint64(origin) - back] = ranking[np.uint64(origin) - back - one]
    ranking[goal] = moved
