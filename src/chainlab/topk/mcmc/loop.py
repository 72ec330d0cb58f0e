"""The Metropolis-Hastings loop: the paper's Algorithm 1, with a move and a target plugged in."""

import math
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner, kernel
from chainlab.topk.integration.evaluator import Evaluator, log_pr
from chainlab.topk.mcmc import moves
from chainlab.topk.mcmc.cache import find, fingerprint
from chainlab.topk.mcmc.estimators import Sampled, count_hits, equation5
from chainlab.topk.mcmc.methods import (
    EQUATION3,
    EQUATION5,
    FLAT,
    GIVEN,
    RESAMPLE,
    RESAMPLE_ALL,
    SOLIMAN,
    SWAP,
)
from chainlab.topk.mcmc.moments import Moments, quick_log_pr
from chainlab.topk.mcmc.moves import Pairs, States
from chainlab.topk.mcmc.tails import Tails
from chainlab.topk.scores.distributions import Laws, draw


class Target(NamedTuple):
    """Pr as `estimator` gives it; or with `beta` above 0, exp(beta Pr) as in Equation 6."""

    estimator: int
    samples: int
    beta: float
    evaluator: Evaluator
    moments: Moments
    sampled: Sampled


class Walk(NamedTuple):
    """Where the chains stand, and the best that any has visited."""

    states: States
    sequence: np.ndarray  # a row a chain
    log_p: np.ndarray
    given_ratio: np.ndarray  # for the move GIVEN, as are the verdicts in `accepted`
    accepted: np.ndarray
    best: np.ndarray
    best_log_p: np.ndarray  # one number


@kernel
def _draw_scores(laws: Laws, score: np.ndarray, rng: np.random.Generator) -> None:
    for c in range(score.shape[0]):
        for o in range(score.shape[1]):
            score[c, o] = draw(laws, o, rng)


def start(laws: Laws, k: int, chains: int, rng: np.random.Generator) -> Walk:
    """Chains that each begin at the ranking of one draw of all scores, not yet evaluated."""
    lot = rng.random((chains, len(laws.kind)))
    score = np.empty_like(lot)
    _draw_scores(laws, score, rng)
    ranking = np.lexsort((-lot, -score))
    return Walk(
        States(ranking, score, lot),
        sequence=np.full((chains, k), -1),
        log_p=np.full(chains, np.nan),
        given_ratio=np.zeros(chains),
        accepted=np.zeros(chains, bool),
        best=ranking[0, :k].copy(),
        best_log_p=np.full(1, -np.inf),
    )


@kernel
def advance(
    move: int,
    laws: Laws,
    tails: Tails,
    pairs: Pairs,
    target: Target,
    walk: Walk,
    cache: np.ndarray,
    record: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, int]:
    """Take a step in every chain for each column of `record`, and note log Pr there.

    Returns how many sequences were evaluated and how many proposals accepted. `cache` must have
    room for a new sequence a step.
    """
    states, ranking, current = walk.states, walk.states.ranking, walk.sequence
    k = len(walk.best)
    candidate, journal, old_draw = np.empty(k, np.int64), np.empty((k, 2), np.int64), np.empty(2)
    evaluations = acceptances = 0
    for step in range(record.shape[1]):
        for c in range(len(record)):
            if move == SWAP:
                log_ratio = moves.swap(ranking, c, k, journal, rng)
            elif move == SOLIMAN:
                log_ratio = moves.soliman(laws, pairs, ranking, c, k, journal, rng)
            elif move == RESAMPLE:
                log_ratio = moves.resample(laws, states, c, journal, old_draw, rng)
            elif move == RESAMPLE_ALL:
                moves.resample_all(laws, tails, states, c, k, rng)
                log_ratio = 0.0
            else:
                log_ratio = walk.given_ratio[c]

            changed = False
            for rank in range(k):
                candidate[rank] = ranking[c, rank]
                changed |= candidate[rank] != current[c, rank]
            log_p = walk.log_p[c]
            if target.estimator == FLAT:
                log_p = -math.inf
            elif changed:
                key = fingerprint(candidate)
                entry = cache[find(cache, key)]
                if entry["key"] == 0:
                    entry["key"], entry["value"] = key, evaluate(laws, target, candidate, rng)
                    evaluations += 1
                log_p = entry["value"]

            # ReSampleAll proposes from Pr itself, so its ratio is 1; NaN marks an initial state.
            accept = move == RESAMPLE_ALL or math.isnan(walk.log_p[c])
            accept = accept or _accepts(walk.log_p[c], log_p, log_ratio, target.beta, rng)
            walk.accepted[c] = accept
            if accept:
                acceptances += 1
                walk.log_p[c] = log_p
                for rank in range(k):
                    current[c, rank] = candidate[rank]
                if log_p > walk.best_log_p[0]:
                    walk.best_log_p[0] = log_p
                    for rank in range(k):
                        walk.best[rank] = candidate[rank]
            elif move == SWAP:
                moves.exchange(ranking, c, journal[0, 0], journal[0, 1])
            elif move != GIVEN:
                for undone in range(k - 1 if move == SOLIMAN else 0, -1, -1):
                    moves.relocate(ranking, c, journal[undone, 1], journal[undone, 0])
                if move == RESAMPLE:
                    o = ranking[c, journal[0, 0]]
                    states.score[c, o], states.lot[c, o] = old_draw[0], old_draw[1]
            record[c, step] = walk.log_p[c]
    return evaluations, acceptances


@kernel(inline="always")
def evaluate(laws: Laws, target: Target, sequence: np.ndarray, rng: np.random.Generator) -> float:
    """log Pr of a sequence, or the log of one draw of its estimate."""
    if target.estimator == EQUATION5:
        return math.log(equation5(laws, target.sampled, sequence, target.samples, rng))
    log_p = quick_log_pr(target.evaluator.pieces, target.moments, sequence)
    if math.isnan(log_p):
        log_p = log_pr(target.evaluator, sequence)
    if target.estimator == EQUATION3:
        return math.log(count_hits(target.samples, math.exp(log_p), rng) / target.samples)
    return log_p


@inner
def _accepts(
    log_old: float, log_new: float, log_ratio: float, beta: float, rng: np.random.Generator
) -> bool:
    if beta == 0:
        log_ratio += log_new - log_old  # -inf or NaN if the new Pr is 0: both are refused
    elif log_new != log_old:
        log_ratio += beta * (math.exp(log_new) - math.exp(log_old))
    return log_ratio >= 0 or log_ratio > -rng.standard_exponential()
