"""The Metropolis-Hastings loop: the paper's Algorithm 1, which is handed a move and a target."""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from chainlab.errors import InputError
from chainlab.jit import by_address, inner, is_compiled, kernel
from chainlab.seeds import derive
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.mcmc import cache
from chainlab.topk.mcmc.estimators import Tables
from chainlab.topk.mcmc.sampler import Propose, Sampler, Undo
from chainlab.topk.mcmc.state import State, States, initial_states
from chainlab.topk.mcmc.target import CHAIN, TOTALS, Judge, Target, Walk
from chainlab.topk.scores.distributions import Laws


@kernel(_nrt=False)
def _copy(ranking: Ints, score: Floats, to_ranking: Ints, to_score: Floats) -> None:
    for i in range(len(ranking)):
        to_ranking[i], to_score[i] = ranking[i], score[i]


def _copies_of(states: States) -> States:
    copies = States(np.empty_like(states.ranking), np.empty_like(states.score), states.lot)
    _copy(
        states.ranking.ravel(), states.score.ravel(), copies.ranking.ravel(), copies.score.ravel()
    )
    return copies


@inner(forceinline=True)
def _do_nothing(state: State[Any]) -> None:
    pass


def _loop(propose: Propose, undo: Undo, by_copy: bool) -> Callable[..., int]:
    """The loop around one move, as plain Python."""

    def advance(
        states: States,
        copies: States,
        memory: object,
        judge: Judge,
        walk: Walk,
        tables: Tables,
        rng: np.random.Generator,
        estimates_rng: np.random.Generator,
        record: Floats,
    ) -> int:
        """Step every chain once for each column of `record`, and note log Pr there.

        Returns a chain whose proposal was faulty, or else -1.
        """
        (ranking, score, lot), laws, k = states, tables.laws, len(walk.best)
        for step in range(record.shape[1]):
            for c in range(len(ranking)):
                state = State(ranking[c], score[c], k, laws, lot[c], c, memory)
                walk.chains["log_ratio"][c] = propose(state, rng)
            faulty = judge(ranking, walk, tables, rng, estimates_rng)
            if faulty >= 0:
                return faulty
            for c in range(len(ranking)):
                record[c, step] = walk.chains["log_p"][c]
                accepted = walk.chains["accepted"][c]
                if by_copy:
                    source, goal = (states, copies) if accepted else (copies, states)
                    _copy(source.ranking[c], source.score[c], goal.ranking[c], goal.score[c])
                elif not accepted:
                    undo(State(ranking[c], score[c], k, laws, lot[c], c, memory))
        return -1

    return advance


@functools.lru_cache(maxsize=32)
def _compiled_loop(propose: Propose, undo: Undo, by_copy: bool) -> Callable[..., int]:
    advance = _loop(propose, undo, by_copy)
    if propose.__module__.startswith("chainlab."):
        return kernel(advance, _nrt=False)
    # A user's function can depend on more than its file, so it is not cached on disk.
    return numba.njit(advance)


def _stream(seed: int, *names: str) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(derive(seed, *names)))


class Chains:
    """Chains that step together and share one cache of probabilities.

    With one `seed`, every sampler gets the same initial states, unless `states` gives others.
    """

    def __init__(
        self,
        sampler: Sampler,
        target: Target,
        k: int,
        chains: int,
        seed: int,
        states: States | None = None,
    ) -> None:
        laws: Laws = target.tables.laws
        if states is None:
            states = initial_states(laws, chains, np.random.default_rng(derive(seed, "start")))
        self.states, self._name, self._tables = states, sampler.name, target.tables
        self._streams = _stream(seed, "steps", self._name), _stream(seed, "estimates", self._name)
        self._memory = sampler.prepare(laws, k, states) if sampler.prepare else None
        by_copy = sampler.undo is None and not sampler.always_accepted
        self._copies = _copies_of(states) if by_copy else states
        undo = sampler.undo or _do_nothing
        compiled = is_compiled(sampler.propose) and is_compiled(undo)
        self._advance = (_compiled_loop if compiled else _loop)(sampler.propose, undo, by_copy)

        walk = Walk(
            np.zeros(chains, CHAIN),
            np.zeros(1, TOTALS),
            best=states.ranking[0, :k].copy(),
            cache=cache.with_room(np.zeros(0, cache.ENTRY), chains),
            beta=target.beta,
            always_accepted=True,  # for the initial states
        )
        walk.chains["log_p"] = walk.totals["best_log_p"] = -np.inf
        self._judge = target.judge
        arguments = states.ranking, walk, target.tables, *self._streams
        self._judge(*arguments)  # evaluates the initial states
        if compiled:
            self._judge = by_address(self._judge, *arguments)
        walk.totals["acceptances"] = 0
        self.walk = walk._replace(always_accepted=sampler.always_accepted)

    @property
    def evaluations(self) -> int:
        return int(self.walk.totals["evaluations"][0])

    @property
    def acceptances(self) -> int:
        return int(self.walk.totals["acceptances"][0])

    @property
    def best_log_p(self) -> float:
        return float(self.walk.totals["best_log_p"][0])

    def run(self, steps: int) -> Floats:
        """Take `steps` steps, and return log Pr after each, with a row a chain."""
        record = np.empty((len(self.walk.chains), steps))
        table = cache.with_room(self.walk.cache, self.evaluations + record.size)
        self.walk = walk = self.walk._replace(cache=table)
        move = self.states, self._copies, self._memory
        faulty = self._advance(*move, self._judge, walk, self._tables, *self._streams, record)
        if faulty >= 0:
            ranking, k = self.states.ranking[faulty], len(walk.best)
            raise InputError(
                f'The sampler "{self._name}" proposed the top {k} {ranking[:k].tolist()} with the '
                f"log ratio {walk.chains['log_ratio'][faulty]}. It must leave different objects "
                f"from 0 to {len(ranking) - 1} there and return a number "
                "(0.0 for a symmetric move)."
            )
        return record
