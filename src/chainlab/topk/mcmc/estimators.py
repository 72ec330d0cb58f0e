"""What a sampler takes Pr of a sequence to be: the exact value, or one of the paper's estimates."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from chainlab.jit import inner
from chainlab.topk.arrays import Ints
from chainlab.topk.integration.evaluator import Evaluator, build_evaluator, log_pr
from chainlab.topk.integration.score_range import band_floor
from chainlab.topk.mcmc import monte_carlo
from chainlab.topk.mcmc.moments import Moments, build_moments, quick_log_pr
from chainlab.topk.mcmc.rivals import Rivals, build_rivals
from chainlab.topk.scores.distributions import UNIFORM, Laws
from chainlab.topk.scores.objects import Scores

ESTIMATORS = ("exact", "equation3", "equation5")


class Tables(NamedTuple):
    """What any estimator needs. With one type for all, a move's loop is compiled only once."""

    samples: int
    laws: Laws
    evaluator: Evaluator
    moments: Moments
    rivals: Rivals
    floor: float  # of the samples that Equation 5 makes for scores that are not all uniform
    scratch: monte_carlo.Scratch


Estimate = Callable[[Tables, Ints, np.random.Generator], float]


@inner(forceinline=True)
def _exact(tables: Tables, sequence: Ints, rng: np.random.Generator) -> float:
    log_p = quick_log_pr(tables.evaluator.pieces, tables.moments, sequence)
    return log_pr(tables.evaluator, sequence) if math.isnan(log_p) else log_p


@inner(forceinline=True)
def _equation3(tables: Tables, sequence: Ints, rng: np.random.Generator) -> float:
    chance = math.exp(_exact(tables, sequence, rng))
    return math.log(monte_carlo.count_hits(tables.samples, chance, rng) / tables.samples)


@inner(forceinline=True)
def _equation5_uniform(tables: Tables, sequence: Ints, rng: np.random.Generator) -> float:
    laws, rivals, samples = tables.laws, tables.rivals, tables.samples
    return math.log(
        monte_carlo.equation5_uniform(laws, rivals, tables.scratch, sequence, samples, rng)
    )


@inner(forceinline=True)
def _equation5(tables: Tables, sequence: Ints, rng: np.random.Generator) -> float:
    laws, rivals, samples = tables.laws, tables.rivals, tables.samples
    return math.log(monte_carlo.equation5(laws, rivals, tables.floor, sequence, samples, rng))


def build_estimator(scores: Scores, k: int, name: str, samples: int) -> tuple[Estimate, Tables]:
    """The function that gives log Pr under one of `ESTIMATORS`, and the tables that it reads."""
    uniform = bool(np.all(scores.laws.kind == UNIFORM))
    equation5 = _equation5_uniform if uniform else _equation5
    estimate = {"exact": _exact, "equation3": _equation3, "equation5": equation5}[name]
    evaluator = build_evaluator(scores, k)
    moments = build_moments(evaluator.pieces, k)
    floor = -math.inf
    if estimate is _equation5:  # just below the band, so that a known score at its floor counts
        floor = math.nextafter(band_floor(scores, k, monte_carlo.LOG_NEGLECTED), -math.inf)
    sampled = build_rivals(scores.laws, k), floor, monte_carlo.build_scratch(k)
    return estimate, Tables(samples, scores.laws, evaluator, moments, *sampled)
