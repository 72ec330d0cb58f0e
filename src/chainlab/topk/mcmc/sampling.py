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
from chainlab.errors import InputError
from chainlab.topk import limits
from chainlab.topk.integration.evaluator import log_pr
from chainlab.topk.mcmc.convergence import RunningRhat
from chainlab.topk.mcmc.estimators import ESTIMATORS
from chainlab.topk.mcmc.loop import Chains
from chainlab.topk.mcmc.sampler import Sampler, built_in
from chainlab.topk.mcmc.target import build_target
from chainlab.topk.scores.tables import ScoresLike, independent_scores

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


def checkpoints(steps: int) -> list[int]:
    """The steps at which a trace has a row: even on a linear axis and on a logarithmic one."""
    spread = np.concatenate([np.linspace(0, steps, 101), np.geomspace(1, steps, 39)])
    return sorted({round(step) for step in spread})


def sample(
    scores: ScoresLike,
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
    """Search for the most probable top k with Markov chains: the paper's Algorithm 1.

    Args:
        scores: The objects, as `Scores` or as a table that `read_scores` returns.
        k: How many of them make a sequence.
        method: soliman, swap, swap_exp, resample, resample_exp, resample_all, or a `Sampler`.
        chains: How many chains run side by side.
        steps: How many steps each chain takes.
        seed: Fixes the result. With one seed, all methods start from the same states.
        estimator: How the chains compute Pr: exact, equation3 or equation5.
        samples: S, the number of Monte Carlo samples in an estimate.
        beta: That of Equation 6, for the `_exp` methods and other weighted samplers.

    Returns:
        The most probable sequence that any chain visited, and how the search went.

    >>> from chainlab import topk
    >>> scores = topk.Scores.uniform([1, 2, 0, 3], [5, 4, 6, 4], ids=["a", "b", "c", "d"])
    >>> found = topk.sample(scores, 2, "swap_exp", steps=1000)
    >>> found.sequence, round(found.probability, 3)
    (('c', 'd'), 0.193)
    """
    scores = independent_scores(scores)
    k = scores.check_k(k)
    chains = checks.whole("chains", chains, 1, limits.MAX_CHAINS)
    steps = checks.whole("steps", steps, 1, limits.MAX_STEPS)
    samples = checks.whole("samples", samples, 1, limits.MAX_SAMPLES)
    checks.whole("chains x steps", chains * steps, 1, limits.MAX_STEPS)
    checks.whole("chains x objects", chains * len(scores), 1, limits.MAX_CHAIN_OBJECTS)
    checks.choice("estimator", estimator, ESTIMATORS)
    beta = checks.number("beta", beta, above=0)
    if not isinstance(seed, numbers.Integral):
        raise InputError(f"seed must be a whole number, not {seed!r}.")
    sampler = method if isinstance(method, Sampler) else built_in(method)
    target = build_target(scores, k, estimator, samples, beta if sampler.weighted else 0.0)
    group, rhat = Chains(sampler, target, k, chains, seed), RunningRhat(chains)
    group.run(0)  # loads or compiles the loop, which `seconds` leaves out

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
                "probability": math.exp(log_pr(target.tables.evaluator, group.walk.best)),
                "reported": math.exp(group.best_log_p),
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
