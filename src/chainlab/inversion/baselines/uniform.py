"""Uniform: all scores are equal, so transitions follow the weights alone."""

import numpy as np

from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.graph.links import Links


def scores(links: Links, visits: Floats, in_graph: Mask) -> Floats:
    return np.ones(links.size)
