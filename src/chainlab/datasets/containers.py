"""What the readers return, under the names that `chainlab.datasets` gives them."""

from chainlab.data.graph import Graph
from chainlab.data.trails import END, RARE, Trails

__all__ = ["END", "RARE", "Graph", "Trails"]
