"""The target of the chains: it evaluates each proposal, and accepts or rejects it.

CPUs round differently, and a seed must give one result on all of them. So every decision takes
one random number, whether or not it needs it; estimates have a random stream of their own; and
probabilities that differ only by rounding count as equal.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainlab.jit import inner, kernel, prefetch
from chainlab.topk.arrays import Ints
from chainlab.topk.mcmc.cache import Table, find, fingerprint
from chainlab.topk.mcmc.estimators import Estimate, Tables, build_estimator
from chainlab.topk.scores.objects import Scores

TIE = 1e-9
"""Two values of log Pr that are this close are equal: far above rounding, far below any gain."""

CHAIN = np.dtype(
    [
        ("key", np.uint64),  # the fingerprint of the chain's sequence; 0 before the first step
        ("log_p", np.float64),
        ("proposed_key", np.uint64),
        ("log_ratio", np.float64),  # log(reverse proposal / forward proposal)
        ("accepted", np.bool_),
    ],
    align=True,
)
TOTALS = np.dtype(
    [("evaluations", np.int64), ("acceptances", np.int64), ("best_log_p", np.float64)]
)


class Walk(NamedTuple):
    """Where the chains stand, what they have learned, and the rule by which they move."""

    chains: NDArray[np.void]  # of CHAIN
    totals: NDArray[np.void]  # one entry of TOTALS
    best: Ints  # the most probable sequence that any chain has visited
    cache: Table  # must have room for every sequence that is proposed
    beta: float
    always_accepted: bool


Judge = Callable[[Ints, Walk, Tables, np.random.Generator, np.random.Generator], int]


class Target(NamedTuple):
    """Pr under some estimator; or with `beta` above 0, exp(beta Pr) as in Equation 6."""

    judge: Judge
    tables: Tables
    beta: float


@inner(forceinline=True)
def _is_sequence(sequence: Ints, objects: int) -> bool:
    sound = True
    for rank in range(len(sequence)):
        sound &= (sequence[rank] >= 0) & (sequence[rank] < objects)
        for earlier in range(rank):
            sound &= sequence[earlier] != sequence[rank]
    return sound


@inner(forceinline=True)
def _log_gain(log_old: float, log_new: float, beta: float) -> float:
    """log(target at the new sequence / target at the old); NaN, which is refused, for 0 / 0."""
    if beta == 0:
        return log_new - log_old
    return 0.0 if log_new == log_old else beta * (math.exp(log_new) - math.exp(log_old))


@functools.cache
def _judge_by(estimate: Estimate) -> Judge:
    """The kernel that accepts or rejects the top k of each chain's ranking, under this estimator.

    It returns a chain whose proposal is not k different objects with a ratio, or else -1.
    """

    @kernel(_nrt=False, no_cfunc_wrapper=False)
    def judge(
        ranking: Ints,
        walk: Walk,
        tables: Tables,
        rng: np.random.Generator,
        estimates_rng: np.random.Generator,
    ) -> int:
        k, totals, cache = len(walk.best), walk.totals[0], walk.cache
        for c in range(len(ranking)):
            walk.chains[c]["proposed_key"] = key = fingerprint(ranking[c, :k])
            prefetch(cache, key & np.uint64(len(cache) - 1))
        for c in range(len(ranking)):
            chain, sequence = walk.chains[c], ranking[c, :k]
            key, log_p = chain["proposed_key"], chain["log_p"]
            if math.isnan(chain["log_ratio"]):
                return c
            if key != chain["key"]:
                entry = cache[find(cache, key)]
                if entry["key"] == 0:
                    if not _is_sequence(sequence, ranking.shape[1]):
                        return c
                    entry["key"], entry["value"] = key, estimate(tables, sequence, estimates_rng)
                    totals["evaluations"] += 1
                if not abs(entry["value"] - log_p) <= TIE:
                    log_p = entry["value"]

            accepted = walk.always_accepted
            if not accepted:
                gain = _log_gain(chain["log_p"], log_p, walk.beta)
                accepted = chain["log_ratio"] + gain >= -rng.standard_exponential()
            chain["accepted"] = accepted
            if accepted:
                totals["acceptances"] += 1
                chain["key"], chain["log_p"] = key, log_p
                if log_p > totals["best_log_p"] + TIE:
                    totals["best_log_p"] = log_p
                    for rank in range(k):
                        walk.best[rank] = sequence[rank]
        return -1

    return judge


def build_target(
    scores: Scores, k: int, estimator: str = "exact", samples: int = 1, beta: float = 0.0
) -> Target:
    """The target for sequences of k objects, under this estimator with S = `samples`."""
    estimate, tables = build_estimator(scores, k, estimator, samples)
    return Target(_judge_by(estimate), tables, float(beta))
