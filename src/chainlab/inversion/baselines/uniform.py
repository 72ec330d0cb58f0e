"""Uniform: all scores are equal, so transitions follow the weights alone."""

import numpy as np

from chainlab.inversion.graph.links import Links


def scores(links: Links, visits: np.ndarray, in_graph: np.ndarray) -> np.ndarray:
    return np.ones(links.size)
