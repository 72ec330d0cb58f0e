"""How the time to propose a state grows with n and k: the measured side of the paper's Table 2."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from chainlab.topk.mcmc.methods import FLAT
from chainlab.topk.mcmc.sampling import Chains, build_target
from chainlab.topk.scores.objects import Scores

PUBLISHED = {
    "soliman": ("Soliman", "O(nk)"),
    "swap": ("Swap(EXP)", "O(1)"),
    "resample": ("ReSample(EXP)", "O(n)"),
    "resample_all": ("ReSampleAll", "O(n log k)"),
}


def proposal_seconds(scores: Scores, k: int, method: str, steps: int) -> float:
    """The mean CPU time to make a proposal and take it back, with no Pr computed; best of 3."""
    target = build_target(Scores.uniform([0], [1]), 1)._replace(estimator=FLAT)
    chains = Chains(scores, k, method, target, chains=1, seed=0)
    times = []
    for _ in range(3):
        begun = time.process_time()
        chains.run(steps)
        times.append(time.process_time() - begun)
    return min(times) / steps


def growth_table(
    scores_of: Callable[[int], Scores], sizes: Sequence[int], ks: Sequence[int], steps: int
) -> pd.DataFrame:
    """Times along `sizes` at the first k and along `ks` at the first size, and their log slopes."""
    tables = [scores_of(n) for n in sizes]
    rows = []
    for method, (title, stated) in PUBLISHED.items():
        by_n = [proposal_seconds(scores, ks[0], method, steps) for scores in tables]
        by_k = [proposal_seconds(tables[0], k, method, steps) for k in ks]
        rows.append(
            {
                "sampler": title,
                "published worst case": stated,
                f"ns at n = {sizes[0]:,}, k = {ks[0]}": round(by_n[0] * 1e9),
                f"ns at n = {sizes[-1]:,}": round(by_n[-1] * 1e9),
                f"ns at k = {ks[-1]}": round(by_k[-1] * 1e9),
                "exponent of n": round(np.polyfit(np.log(sizes), np.log(by_n), 1)[0], 2),
                "exponent of k": round(np.polyfit(np.log(ks), np.log(by_k), 1)[0], 2),
            }
        )
    return pd.DataFrame(rows)
