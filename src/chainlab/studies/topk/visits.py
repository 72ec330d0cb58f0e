"""How far a sampler's visits are from Pr, on a case small enough to list every sequence."""

import itertools
from collections import Counter

import numpy as np
import pandas as pd

from chainlab.topk.integration.evaluator import build_evaluator, log_pr
from chainlab.topk.mcmc.loop import Chains
from chainlab.topk.mcmc.sampler import Sampler, built_in
from chainlab.topk.mcmc.state import States, initial_states
from chainlab.topk.mcmc.target import build_target
from chainlab.topk.scores.objects import Scores


def final_visits(
    scores: Scores, k: int, method: str | Sampler, chains: int, steps: int, beta: float = 0.0
) -> Counter[tuple[int, ...]]:
    """How many independent chains end on each sequence of positions.

    All start from one state: the usual initial states already follow Pr, which would flatter a
    sampler that hardly moves.
    """
    sampler = method if isinstance(method, Sampler) else built_in(method)
    start = initial_states(scores.laws, 1, np.random.default_rng(0))
    states = States._make(array.repeat(chains, axis=0) for array in start)
    group = Chains(sampler, build_target(scores, k, beta=beta), k, chains, seed=0, states=states)
    for _ in range(steps):
        group.run(1)
    return Counter(map(tuple, states.ranking[:, :k].tolist()))


def distance_table(sampler: str, scores: Scores, k: int, chains: int, steps: int) -> pd.DataFrame:
    """One row: the total variation distance from Pr of a sampler whose target is Pr.

    As many true draws from Pr stay under the last column 99 times in 100.
    """
    sequences = list(itertools.permutations(range(len(scores)), k))
    evaluator = build_evaluator(scores, k)
    exact = np.exp([log_pr(evaluator, np.array(sequence)) for sequence in sequences])
    visits = final_visits(scores, k, sampler, chains, steps)
    shares = np.array([visits[sequence] for sequence in sequences]) / chains
    draws = np.random.default_rng(0).multinomial(chains, exact / exact.sum(), size=1000)
    row = {
        "sampler": sampler,
        "distance from Pr": np.abs(shares - exact).sum() / 2,
        "noise stays under": np.quantile(np.abs(draws / chains - exact).sum(axis=1) / 2, 0.99),
    }
    return pd.DataFrame([row])
