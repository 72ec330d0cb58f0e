"""The message for visits that no chain gives: the nodes at fault, and the cures."""

import numpy as np
import pandas as pd

from chainlab.inversion.arrays import Floats, Mask
from chainlab.inversion.errors import InfeasibleError, name_some
from chainlab.inversion.feasibility.cuts import ShortfallError
from chainlab.inversion.graph.problem import Problem, start
from chainlab.inversion.settings import Settings


def explain(
    labels: pd.Index, settings: Settings, problem: Problem, cut: ShortfallError
) -> InfeasibleError:
    """The error for `cut`. It leads with the side that has fewer nodes, the likelier cause."""
    starved, blocked, size = cut.starved, cut.blocked, len(labels)
    arrivals, departures = problem.arrivals, problem.departures
    # First come the nodes that fall furthest short when each sender splits its traffic by weight.
    needy = _worst_first(labels, starved.receivers, arrivals - start(problem).received)
    stuck = _worst_first(labels, blocked.senders, departures)
    needed, offered = arrivals[starved.receivers].sum(), departures[starved.senders].sum()
    sent, taken = departures[blocked.senders].sum(), arrivals[blocked.receivers].sum()
    prior = " (with the prior)" if settings.prior else ""
    dead_ends = ((departures > 0) & (np.diff(problem.links.starts) == 0))[:size]

    if 0 < blocked.senders.sum() < starved.receivers.sum() and sent > taken:
        cause = (
            f"{_who(stuck, blocked.senders[size:])} must send on {sent:,.8g}, but all that is "
            f"linked from there gets only {taken:,.8g}{prior}, so {sent - taken:,.6g} have "
            "nowhere to go"
        )
    else:
        cause = (
            f"{_who(needy, starved.receivers[size:])} must get {needed:,.8g}{prior}, but all that "
            f"links there sends only {offered:,.8g}, which is {needed - offered:,.6g} too few"
        )
    message = f"No chain on this graph gives these visits: {cause}. "
    if dead_ends.any():
        message += f"Traffic is lost at dead ends: {name_some(labels[dead_ends])}. "
    if settings.outside:
        message += f"Raise outside above {settings.outside}, or give entrances and exits."
    else:
        message += (
            "If the visits are page views, let visitors stay (self_loops=True), let a share of "
            "them come and go (outside=0.2), or give entrances and exits."
        )
    return InfeasibleError(message, needy.tolist(), float(needed - offered), stuck.tolist())


def _worst_first(labels: pd.Index, mask: Mask, amounts: Floats) -> pd.Index:
    nodes = np.flatnonzero(mask[: len(labels)])
    return labels[nodes[np.argsort(-amounts[nodes], kind="stable")]]


def _who(nodes: pd.Index, added: Mask) -> str:
    """`added` masks the nodes that the user's graph lacks; the first is the outside."""
    names = [name_some(nodes)] if len(nodes) else []
    return " and ".join(names + ["the outside"] * int(added[:1].any()))
