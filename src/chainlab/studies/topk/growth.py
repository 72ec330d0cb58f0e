"""How the time to propose a state grows with n and k: the measured side of the paper's Table 2."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from chainlab.jit import kernel
from chainlab.topk.arrays import Ints
from chainlab.topk.mcmc.estimators import Tables
from chainlab.topk.mcmc.loop import Chains
from chainlab.topk.mcmc.sampler import built_in
from chainlab.topk.mcmc.target import Target, Walk, build_target
from chainlab.topk.scores.objects import Scores


@kernel(_nrt=False, no_cfunc_wrapper=False)
def _reject_all(
    ranking: Ints,
    walk: Walk,
    tables: Tables,
    rng: np.random.Generator,
    estimates_rng: np.random.Generator,
) -> int:
    """A judge that computes no Pr and accepts nothing."""
    return -1


def proposal_seconds(sampler: str, scores: Scores, k: int, steps: int) -> float:
    """The mean CPU time to make a proposal and take it back, with no Pr computed; best of 3."""
    tables = build_target(Scores.uniform([0], [1]), 1).tables._replace(laws=scores.laws)
    chains = Chains(built_in(sampler), Target(_reject_all, tables, 0.0), k, chains=1, seed=0)
    times = []
    for _ in range(3):
        begun = time.process_time()
        chains.run(steps)
        times.append(time.process_time() - begun)
    return min(times) / steps


def growth_table(
    sampler: str,
    scores_of: Callable[[int], Scores],
    sizes: Sequence[int],
    ks: Sequence[int],
    steps: int,
) -> pd.DataFrame:
    """One row: a sampler's times along `sizes` at the first k, and along `ks` at the first size.

    An exponent is the slope of log time: 0 for constant time and 1 for linear.
    """
    tables = [scores_of(n) for n in sizes]
    by_n = [proposal_seconds(sampler, scores, ks[0], steps) for scores in tables]
    by_k = [proposal_seconds(sampler, tables[0], k, steps) for k in ks]
    row = {
        "sampler": sampler,
        f"ns at n = {sizes[0]:,}, k = {ks[0]}": round(by_n[0] * 1e9),
        f"ns at n = {sizes[-1]:,}": round(by_n[-1] * 1e9),
        f"ns at k = {ks[-1]}": round(by_k[-1] * 1e9),
        "exponent of n": round(np.polyfit(np.log(sizes), np.log(by_n), 1)[0], 2),
        "exponent of k": round(np.polyfit(np.log(ks), np.log(by_k), 1)[0], 2),
    }
    return pd.DataFrame([row])
