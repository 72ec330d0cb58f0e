"""How far a sampler's visits are from Pr, on a case small enough to list every sequence."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd

from chainlab.topk.integration.evaluator import log_pr
from chainlab.topk.mcmc.methods import METHODS
from chainlab.topk.mcmc.plugins import Sampler
from chainlab.topk.mcmc.sampling import Chains, build_target
from chainlab.topk.scores.objects import Scores


def final_visits(
    scores: Scores, k: int, method: str | Sampler, chains: int, steps: int, beta: float = 0.0
) -> Counter[tuple[int, ...]]:
    """How many independent chains end on each sequence of positions.

    All start from one state: the usual initial states already follow Pr, which would flatter a
    sampler that hardly moves.
    """
    group = Chains(scores, k, method, build_target(scores, k, beta=beta), chains, seed=0)
    for array in (*group.walk.states, group.walk.sequence, group.walk.log_p):
        array[:] = array[0]
    for _ in range(steps):
        group.run(1)
    return Counter(map(tuple, group.walk.sequence.tolist()))


def distance_table(scores: Scores, k: int, chains: int, steps: int) -> pd.DataFrame:
    """The total variation distance from Pr of each sampler that targets it, and of true draws."""
    sequences = list(itertools.permutations(range(len(scores)), k))
    evaluator = build_target(scores, k).evaluator
    exact = np.exp([log_pr(evaluator, np.array(sequence)) for sequence in sequences])
    draws = np.random.default_rng(0).multinomial(chains, exact / exact.sum(), size=1000)
    noise = np.quantile(np.abs(draws / chains - exact).sum(axis=1) / 2, 0.99)
    rows = []
    for name, method in METHODS.items():
        if not method.weighted:
            visits = final_visits(scores, k, name, chains, steps)
            shares = np.array([visits[sequence] for sequence in sequences]) / chains
            rows.append((method.title, np.abs(shares - exact).sum() / 2, noise))
    return pd.DataFrame(rows, columns=["sampler", "distance from Pr", "noise stays under"])
