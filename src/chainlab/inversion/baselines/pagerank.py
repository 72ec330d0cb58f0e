"""PageRank: the random surfer's steady state. From a dead end, the surfer jumps anywhere."""

import numpy as np

from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.graph.links import Links
from chainlab.inversion.graph.problem import transition_probabilities

DAMPING = 0.85


def scores(links: Links, visits: Floats, in_graph: Mask) -> Floats:
    onward = links.matrix(DAMPING * transition_probabilities(links, np.zeros(links.size))).T
    jumps = in_graph / in_graph.sum()
    ranks = jumps
    for _ in range(300):  # each step shrinks the error by DAMPING at least
        previous, ranks = ranks, onward @ ranks
        ranks += (1 - ranks.sum()) * jumps
        if np.abs(ranks - previous).sum() < 1e-12:
            break
    return ranks
