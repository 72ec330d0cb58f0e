"""Choosing the excesses of a view (see `bounds`) so that its bound is low.

The excesses are Lagrange multipliers for the rule that no object is used twice. The log of the
bound is convex in them, and falls when an object that the chain uses more than once is charged
more. Any excesses give a true bound, so a rough integration rule is enough here.
"""

import math
import time

import numpy as np

from chainlab.topk.arrays import Floats, Ints


def tune_excess(
    mass: Floats, last: Floats, first_slot: Ints, k: int, start: Floats, steps: int, deadline: float
) -> Floats:
    """Improve the logs of the excesses, `start`, by subgradient steps.

    Args:
        mass: What each object (rows) contributes at each node, before it is divided by its excess.
        last: The weight of each node as the k-th score.
        first_slot: The first slot in which each object may stand.
        k: The length of a sequence.
        start: The log of each object's excess.
        steps: How many steps to take. More steps begin with larger ones.
        deadline: When to stop early.
    """
    least, best, log_excess, velocity = math.inf, start, start, np.zeros_like(start)
    for size in np.geomspace(0.02 * math.sqrt(steps), 0.01, steps):
        if time.monotonic() > deadline:
            break
        log_chain, uses = _chain(mass * np.exp(-log_excess)[:, None], last, first_slot, k)
        if (log_bound := log_chain + np.sort(log_excess)[-k:].sum()) < least:
            least, best = log_bound, log_excess
        velocity = 0.6 * velocity + 0.4 * (uses - 1).clip(-1, 2)
        log_excess = (log_excess + size * velocity).clip(min=0)
    return best


def _chain(mass: Floats, last: Floats, first_slot: Ints, k: int) -> tuple[float, Floats]:
    """The log of the chain that takes the best object at every node, and its uses of each."""
    nodes, after, log_chain, slots = np.arange(len(last)), last, 0.0, []
    for slot in reversed(range(k)):
        allowed = np.flatnonzero(first_slot <= slot)
        terms = mass[allowed] * after
        worth = terms.cumsum(axis=1) - terms / 2
        picks = worth.argmax(axis=0)
        slots.append((allowed[picks], after))
        after = worth[picks, nodes]
        log_chain += math.log(scale := after[-1] + 1e-300)
        after /= scale
    uses, previous = np.zeros(len(mass)), (nodes == nodes[-1]).astype(float)
    for picks, after in reversed(slots):
        taken = np.unique(picks)
        starts = (picks == taken[:, None]) * previous
        arrivals = (starts[:, ::-1].cumsum(axis=1)[:, ::-1] - starts / 2) * mass[taken]
        shares = arrivals @ after
        uses[taken] += shares / (shares.sum() + 1e-300)
        previous = arrivals.sum(axis=0) / (arrivals.sum() + 1e-300)
    return log_chain, uses
