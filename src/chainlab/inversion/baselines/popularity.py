"""Popularity: a node's score is its visits."""

from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.graph.links import Links


def scores(links: Links, visits: Floats, in_graph: Mask) -> Floats:
    return visits
