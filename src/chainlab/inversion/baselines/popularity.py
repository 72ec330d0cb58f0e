"""Popularity: a node's score is its visits."""

import numpy as np

from chainlab.inversion.graph.links import Links


def scores(links: Links, visits: np.ndarray, in_graph: np.ndarray) -> np.ndarray:
    return visits
