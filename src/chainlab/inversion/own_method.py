"""A method of the user's own: a function `scores(edges, visits)` that returns a Series by node."""

from collections.abc import Mapping

import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.errors import name_some
from chainlab.inversion.graph.network import Network, read_counts
from chainlab.inversion.settings import OwnMethod


def call(method: OwnMethod, network: Network, visits: Floats, in_graph: Mask) -> Floats:
    """The method's score for each node. It sees copies, and no observed transitions."""
    edges = network.edges.assign(weight=network.links.weights[network.slots].copy())
    returned = method(edges, pd.Series(visits, network.labels, name="visits", copy=True))
    code = getattr(method, "__code__", None)
    place = f"{code.co_filename}, {code.co_name}" if code else repr(method)
    if not isinstance(returned, pd.Series | Mapping):
        raise InputError(
            f"{place} returned {type(returned).__name__}. Return a Series of scores by node."
        )
    scores = read_counts(place, returned, "score").reindex(network.labels)
    if (missing := in_graph & scores.isna().to_numpy()).any():
        raise InputError(
            f"{place} gave no score for {name_some(network.labels[missing])}. Return one for "
            "every node in visits."
        )
    return scores.fillna(0).to_numpy()
