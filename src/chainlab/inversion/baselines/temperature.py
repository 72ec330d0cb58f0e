"""Temperature: Tomlin's maximum-entropy circulation, flows w_ij a_j / a_i that balance everywhere.

One artificial node, with a = 1, links to and from every node. log a minimises the total flow,
which is convex; Newton's method finds it. The score is a.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.errors import ConvergenceError
from chainlab.inversion.graph.links import Links


def scores(links: Links, visits: Floats, in_graph: Mask) -> Floats:
    sources = links.sources()
    weights = links.weights / (links.weights.mean() or 1) * (sources != links.targets)
    logs = np.zeros(links.size)
    for _ in range(200):
        flows = weights * np.exp(logs[links.targets] - logs[sources])
        entering, leaving = links.sum_in(flows) + np.exp(logs), links.sum_out(flows) + np.exp(-logs)
        through = entering + leaving
        if (np.abs(entering - leaving) < 1e-10 * through).all():
            return np.exp(logs)
        matrix = links.matrix(flows)
        hessian = linalg.LinearOperator(
            matrix.shape,
            lambda x, d=through, m=matrix, t=matrix.T: d * x - m @ x - t @ x,
            dtype=float,
        )
        step, _ = linalg.cg(
            hessian, leaving - entering, rtol=1e-3, M=sparse.diags_array(1 / through)
        )
        # A step that changes no flow by more than a factor e always descends.
        longest = max(np.abs(step[links.targets] - step[sources]).max(), np.abs(step).max())
        logs += step / max(longest, 1)
    raise ConvergenceError("Temperature's circulation did not balance. Use another baseline.")
