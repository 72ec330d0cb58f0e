"""A researcher's own sampler: one function, plain Python or numba, that proposes a ranking."""

import os
import sys
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import is_jitted

from chainlab.errors import InputError
from chainlab.jit import kernel
from chainlab.topk.mcmc.loop import Walk
from chainlab.topk.scores.distributions import Laws


class State(NamedTuple):
    """One chain, as a proposal sees it. Objects are the numbers 0..n-1, in the table's order."""

    ranking: np.ndarray  # the objects from first to last: change it in place
    score: np.ndarray  # by object, the draws that gave the initial ranking; may be changed too
    k: int
    laws: Laws  # has `lower` and `upper` by object, and is what `chainlab.topk.laws.draw` takes


@dataclass(frozen=True)
class Sampler:
    """`propose(state, rng)` changes `state` and returns log(reverse proposal / forward proposal).

    A rejected change is undone for it. `weighted` asks for Equation 6's target, exp(beta Pr).
    """

    propose: Callable[[State, np.random.Generator], float]
    weighted: bool = False
    name: str = "custom"


def load_sampler(
    path: str | os.PathLike[str], *, weighted: bool = False, name: str | None = None
) -> Sampler:
    """Run the Python file at `path` and take its function `propose`."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"There is no sampler file {file}. Check the path.")
    # Not imported, because Python's bytecode cache can miss an edit.
    module = types.ModuleType(f"chainlab_sampler_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    if not callable(getattr(module, "propose", None)):
        raise InputError(f"{file} has no function propose(state, rng). Define one.")
    return Sampler(module.propose, weighted, name or file.stem)


@kernel
def _keep_or_undo(walk: Walk, ranking: np.ndarray, score: np.ndarray) -> None:
    """Bring each chain and its copy in step: by the chain if its last proposal was accepted."""
    now = walk.states
    for c in range(len(ranking)):
        if walk.accepted[c]:
            for i in range(ranking.shape[1]):
                ranking[c, i], score[c, i] = now.ranking[c, i], now.score[c, i]
        else:
            for i in range(ranking.shape[1]):
                now.ranking[c, i], now.score[c, i] = ranking[c, i], score[c, i]


@kernel
def _broken_chain(ranking: np.ndarray, k: int, log_ratio: np.ndarray) -> int:
    """A chain whose ratio is NaN or whose top k are not k different objects, or else -1."""
    for c in range(len(ranking)):
        sound = log_ratio[c] == log_ratio[c]
        for rank in range(k):
            sound &= 0 <= ranking[c, rank] < ranking.shape[1]
            for earlier in range(rank):
                sound &= ranking[c, earlier] != ranking[c, rank]
        if not sound:
            return c
    return -1


def _propose_in_each(propose: Any, laws: Laws, walk: Walk, rng: np.random.Generator) -> None:
    ranking, score, k = walk.states.ranking, walk.states.score, len(walk.best)
    for c in range(len(ranking)):
        walk.given_ratio[c] = propose(State(ranking[c], score[c], k, laws), rng)


class Proposer:
    """Makes a user's proposal in every chain, after taking back the last one where it failed."""

    def __init__(self, sampler: Sampler, laws: Laws, walk: Walk) -> None:
        self._sampler, self._laws, self._walk = sampler, laws, walk
        self._kept = walk.states.ranking.copy(), walk.states.score.copy()
        compiled = is_jitted(sampler.propose)
        self._each: Any = numba.njit(_propose_in_each) if compiled else _propose_in_each

    def __call__(self, rng: np.random.Generator) -> None:
        walk, k = self._walk, len(self._walk.best)
        _keep_or_undo(walk, *self._kept)
        self._each(self._sampler.propose, self._laws, walk, rng)
        if (c := _broken_chain(walk.states.ranking, k, walk.given_ratio)) >= 0:
            raise InputError(
                f'The sampler "{self._sampler.name}" proposed the top {k} '
                f"{walk.states.ranking[c, :k].tolist()} with the log ratio {walk.given_ratio[c]}. "
                f"It must leave different objects from 0 to {len(self._laws.kind) - 1} there and "
                "return a number (0.0 for a symmetric move)."
            )
