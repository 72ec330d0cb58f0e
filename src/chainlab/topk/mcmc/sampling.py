"""Searching for the most probable top k with the paper's Markov chains."""

import functools
import math
import numbers
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from chainlab import checks
from chainlab.errors import InputError, nearest
from chainlab.seeds import derive
from chainlab.topk import limits
from chainlab.topk.integration.evaluator import build_evaluator, log_pr
from chainlab.topk.mcmc import cache, moves
from chainlab.topk.mcmc.convergence import RunningRhat
from chainlab.topk.mcmc.estimators import build_sampled
from chainlab.topk.mcmc.loop import Target, advance, start
from chainlab.topk.mcmc.methods import EQUATION5, ESTIMATORS, GIVEN, METHODS, RESAMPLE_ALL
from chainlab.topk.mcmc.moments import build_moments
from chainlab.topk.mcmc.plugins import Proposer, Sampler
from chainlab.topk.mcmc.tails import build_tails
from chainlab.topk.scores.objects import Scores

if TYPE_CHECKING:
    import pandas as pd

_BLOCK = 1 << 16  # chain steps a kernel call, which bounds memory and the wait for Ctrl-C


@dataclass(frozen=True)
class Sampling:
    """The best sequence that any chain visited, and how the search went."""

    sequence: tuple[Hashable, ...]
    probability: float
    """The sequence's exact Pr, whatever the estimator."""
    reported: float
    """What the sampler took its Pr to be. Under an estimator, a lucky overestimate as a rule."""
    rhat: float
    evaluations: int
    """Distinct sequences whose Pr was computed."""
    columns: Mapping[str, list[float]] = field(repr=False, compare=False)
    seconds: float = field(repr=False, compare=False)
    """CPU time of the steps alone."""

    @functools.cached_property
    def trace(self) -> "pd.DataFrame":
        """`step, evaluations, probability, reported, rhat, acceptance` at up to 140 steps."""
        import pandas as pd

        return pd.DataFrame(self.columns)


class Chains:
    """Chains that step together and share one cache of probabilities."""

    def __init__(
        self, scores: Scores, k: int, method: str | Sampler, target: Target, chains: int, seed: int
    ) -> None:
        self._laws, self._target = scores.laws, target
        self.walk = start(scores.laws, k, chains, np.random.default_rng(derive(seed, "start")))
        self.evaluations = self.acceptances = 0
        if isinstance(method, Sampler):
            name, self._move = method.name, GIVEN
            self._proposer = Proposer(method, scores.laws, self.walk)
        else:
            name, self._move = method, METHODS[method].move
        self._rng = np.random.default_rng(derive(seed, "steps", name))
        threshold = _threshold(self.walk.states, k) if self._move == RESAMPLE_ALL else math.inf
        self._tails = build_tails(scores.laws, threshold)
        self._pairs = moves.build_pairs(scores.laws)
        self._cache = np.zeros(0, cache.ENTRY)
        self._advance(GIVEN, 1)  # evaluates the initial states
        self.acceptances = 0

    def run(self, steps: int) -> np.ndarray:
        """Take `steps` steps; return log Pr after each, a row a chain."""
        if self._move != GIVEN:
            return self._advance(self._move, steps)
        records = []
        for _ in range(steps):
            self._proposer(self._rng)
            records.append(self._advance(GIVEN, 1))
        return np.hstack(records)

    def _advance(self, move: int, steps: int) -> np.ndarray:
        record = np.empty((len(self.walk.log_p), steps))
        self._cache = cache.with_room(self._cache, self.evaluations + record.size)
        parts = self._laws, self._tails, self._pairs, self._target, self.walk, self._cache
        evaluations, acceptances = advance(move, *parts, record, self._rng)
        self.evaluations += evaluations
        self.acceptances += acceptances
        return record


def _threshold(states: moves.States, k: int) -> float:
    """A score that enough objects exceed for ReSampleAll to seldom need the rest.

    Any value gives the same distribution; it decides only the speed.
    """
    n = states.ranking.shape[1]
    rank = int(k + 2 * math.sqrt(k) + max(math.log(n) - 3, 2))
    if rank >= n:
        return -math.inf
    at_rank = np.take_along_axis(states.score, states.ranking[:, [rank]], axis=1)
    return math.nextafter(np.median(at_rank), -math.inf)


def build_target(
    scores: Scores, k: int, estimator: str = "exact", samples: int = 1, beta: float = 0.0
) -> Target:
    code = ESTIMATORS[estimator]
    sampled = build_sampled(scores, k, needed=code == EQUATION5)
    evaluator = build_evaluator(scores, k)
    moments = build_moments(evaluator.pieces, k)
    return Target(code, samples, float(beta), evaluator, moments, sampled)


def checkpoints(steps: int) -> list[int]:
    """The steps at which a trace has a row: even on a linear axis and on a logarithmic one."""
    spread = np.concatenate([np.linspace(0, steps, 101), np.geomspace(1, steps, 39)])
    return sorted({round(step) for step in spread})


def sample(
    scores: Scores,
    k: int,
    method: str | Sampler = "resample_all",
    chains: int = 10,
    steps: int = 100_000,
    seed: int = 0,
    *,
    estimator: str = "exact",
    samples: int = 1_000_000,
    beta: float = 1e10,
) -> Sampling:
    """Run the paper's Algorithm 1 and return the most probable sequence that it visited.

    `method` is soliman, swap, swap_exp, resample, resample_exp, resample_all or a `Sampler`. With
    one `seed`, all start from the same states. `estimator` is exact, equation3 or equation5, the
    last two with S = `samples`. `beta` is that of Equation 6, for the _exp methods.
    """
    k = scores.check_k(k)
    chains = checks.whole("chains", chains, 1, limits.MAX_CHAINS)
    steps = checks.whole("steps", steps, 1, limits.MAX_STEPS)
    samples = checks.whole("samples", samples, 1, limits.MAX_SAMPLES)
    checks.whole("chains x steps", chains * steps, 1, limits.MAX_STEPS)
    checks.whole("chains x objects", chains * len(scores), 1, limits.MAX_CHAIN_OBJECTS)
    _check_choices(method, estimator, beta, seed)
    weighted = (method if isinstance(method, Sampler) else METHODS[method]).weighted
    target = build_target(scores, k, estimator, samples, beta if weighted else 0.0)
    group, rhat = Chains(scores, k, method, target, chains, seed), RunningRhat(chains)

    rows, done, seconds = [], 0, 0.0
    for step in checkpoints(steps):
        while done < step:
            begun = time.process_time()
            record = group.run(min(step - done, _BLOCK // chains))
            seconds += time.process_time() - begun
            rhat.add(record)
            done += record.shape[1]
        rows.append(
            {
                "step": step,
                "evaluations": group.evaluations,
                "probability": math.exp(log_pr(target.evaluator, group.walk.best)),
                "reported": math.exp(group.walk.best_log_p[0]),
                "rhat": rhat.value,
                "acceptance": group.acceptances / (step * chains) if step else math.nan,
            }
        )
    last = rows[-1]
    return Sampling(
        scores.labels(group.walk.best),
        last["probability"],
        last["reported"],
        last["rhat"],
        group.evaluations,
        {name: [row[name] for row in rows] for name in last},
        seconds,
    )


def _check_choices(method: object, estimator: object, beta: object, seed: object) -> None:
    if not isinstance(method, Sampler) and method not in METHODS:
        hint = "Wrap it in topk.Sampler." if callable(method) else nearest(method, METHODS)
        raise InputError(f'There is no method "{method}". {hint}')
    if estimator not in ESTIMATORS:
        hint = nearest(estimator, ESTIMATORS)
        raise InputError(f'There is no estimator "{estimator}". {hint}')
    if not (isinstance(beta, numbers.Real) and 0 < float(beta) < math.inf):
        raise InputError(f"beta is {beta!r}, but must be a finite number above 0.")
    if not isinstance(seed, numbers.Integral):
        raise InputError(f"seed is {seed!r}, but must be a whole number.")
