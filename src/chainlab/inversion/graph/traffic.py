"""From the counts that people have to the traffic that the links must carry.

Page views include visits that did not come over a link and visits that went no further. Where
their number is known by page it is taken off; where it is not, one outside node supplies and
absorbs it, and competes like any other node.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chainlab.errors import InputError
from chainlab.inversion.arrays import Floats, Integers, Mask
from chainlab.inversion.errors import name_some
from chainlab.inversion.graph.links import INDEX, Links, compress
from chainlab.inversion.graph.network import Network
from chainlab.inversion.graph.problem import Problem, live_edges
from chainlab.inversion.settings import Settings

SAME = 1e-9  # totals that differ by less than this share differ by rounding


@dataclass(frozen=True)
class Traffic:
    """Arrays by node. `arrivals` and `departures` are over links, or by way of the outside node."""

    visits: Floats
    arrivals: Floats
    departures: Floats
    from_outside: float
    to_outside: float
    in_graph: Mask
    reached: Mask
    dead_ends: Mask
    live: Mask
    """By edge: whether it can carry traffic."""
    starts: Floats
    """Departures beyond a node's visits: trails began there, and that was not counted as one."""
    given: frozenset[str]
    """Which of visits, departures, entrances and exits the user gave."""
    followed_once: Integers | None = None
    """If the only edges are those that were followed: the in-links that were followed just once."""

    @property
    def rests_on_outside(self) -> bool:
        """Whether the outside node carries more than counting noise, so that it shapes the fit."""
        noise = np.sqrt(self.arrivals.sum()) if self.are_counts else 0.0
        return bool(max(self.from_outside, self.to_outside) > noise)

    @property
    def are_counts(self) -> bool:
        """Fractions that add up to about 100 or less are shares or percentages."""
        return bool(self.visits.sum() > 101 or (self.visits == self.visits.round()).all())


def read_traffic(
    network: Network, counts: dict[str, pd.Series], settings: Settings
) -> tuple[Network, Traffic]:
    """The network, with self-loops if they were asked for, and the traffic on it."""
    given = {
        name: series.reindex(network.labels, fill_value=0.0).to_numpy()
        for name, series in counts.items()
    }
    visits = given["visits"]
    arrivals, departures = _over_links(network.labels, given)
    known_in, known_out = "entrances" in given, "exits" in given
    known_out |= known_in and "departures" in given
    if settings.outside is not None and (known_in or known_out):
        raise InputError("outside stands in for unknown entrances and exits. Give it or them.")
    if known_in == known_out:
        departures = _with_equal_total(arrivals, departures, known_in)

    links = network.links
    in_graph = np.diff(links.starts) > 0
    in_graph[links.targets] = True
    if not visits[in_graph].any():
        if not visits.any():
            raise InputError("All visits are 0, so there is nothing to fit.")
        counted, linked = (network.labels[mask][:3].tolist() for mask in (visits > 0, in_graph))
        raise InputError(
            f"No node with visits is in the graph: visits names {counted} and edges {linked}. "
            "Use the same labels, of the same type, in both."
        )
    wanted = in_graph.astype(float) if settings.prior else arrivals
    live, reached, leading_on = live_edges(links, departures, wanted)
    dead_ends = in_graph & ~leading_on & (visits + departures > 0)
    can_arrive, can_depart = reached, leading_on
    if settings.self_loops:
        network = network.with_loops(in_graph & (visits > 0))
        live, can_arrive, can_depart = live_edges(network.links, departures, wanted)

    from_outside = to_outside = 0.0
    if settings.outside or settings.prior or known_in or known_out:
        fed, sent = np.where(can_arrive, arrivals, 0.0), np.where(can_depart, departures, 0.0)
        clicks = (1 - (settings.outside or 0)) * min(fed.sum(), sent.sum())
        if known_in == known_out and not settings.outside:
            # A click that was set aside at one end is also missing at its other end.
            clicks = min(clicks, fed.sum() + sent.sum() - arrivals[in_graph].sum())
        if clicks <= 0:
            raise InputError("These counts leave no traffic for the graph's links to carry.")
        from_outside, to_outside = (
            total - clicks if total - clicks > 1e-14 * total else 0.0
            for total in (fed.sum(), sent.sum())
        )
    else:
        # Only a node that the graph lacks, and that sends what it gets, can go without upsetting
        # the balance. The others stay, for the diagnosis to name.
        stays = in_graph | (np.abs(arrivals - departures) > SAME * arrivals)
        fed, sent = arrivals * stays, departures * stays
    starts = np.where(departures > (1 + SAME) * visits, departures - visits, 0.0)
    traffic = Traffic(
        visits=visits,
        arrivals=fed,
        departures=sent,
        from_outside=from_outside,
        to_outside=to_outside,
        in_graph=in_graph,
        reached=reached,
        dead_ends=dead_ends,
        live=live,
        starts=starts,
        given=frozenset(given),
    )
    if settings.prior and not traffic.are_counts:
        raise InputError(
            f"A prior needs counts, but visits look like shares (fractions that sum to "
            f"{visits.sum():.4g}), which it would flatten. Give counts, or no prior."
        )
    return network, traffic


def _over_links(labels: pd.Index, given: dict[str, Floats]) -> tuple[Floats, Floats]:
    visits, remains = given["visits"], {}
    for name in ("entrances", "exits"):
        remains[name] = visits
        if name in given:
            left = visits - given[name]
            if (over := left < -SAME * visits).any():
                raise InputError(
                    f"{name} exceed visits for {name_some(labels[over])}. With {name} given, "
                    "visits are all page views, including those."
                )
            remains[name] = np.where(left > 1e-14 * visits, left, 0.0)
    departures = given.get("departures", remains["exits"])
    if "exits" in given and (off := np.abs(departures - remains["exits"]) > SAME * visits).any():
        raise InputError(
            f"departures are not visits less exits for {name_some(labels[off])}. Give one of them."
        )
    return remains["entrances"], departures


def _with_equal_total(arrivals: Floats, departures: Floats, net: bool) -> Floats:
    arriving, departing = arrivals.sum(), departures.sum()
    if not np.isfinite(arriving + departing):
        raise InputError("The counts are too large to add up. Divide them all by one number.")
    if abs(arriving - departing) > SAME * arriving:
        names = ("visits less entrances", "departures (visits less exits)")
        first, second = names if net else ("visits", "departures")
        raise InputError(
            f"The totals differ: {first} add up to {arriving:,.12g} and {second} to "
            f"{departing:,.12g}, yet each step leaves one node and reaches one. Give both in one "
            "unit, or give page views with entrances, exits or outside."
        )
    return departures if arriving == departing else departures * (arriving / departing)


def pose(links: Links, traffic: Traffic, prior: float) -> tuple[Problem, Integers | slice]:
    """The problem to solve, and the places that the live edges have in it.

    Nodes n and n + 1 are added where needed: the outside, and a source that stands for the prior.
    A Gamma(prior + 1, prior) prior on every score is the same as `prior` more arrivals at each
    node, all sent by one source that links to every node.
    """
    size, departures = links.size, traffic.departures
    ranked = traffic.arrivals > 0
    if prior:
        ranked[links.targets[links.weights > 0]] = True
    arrivals = traffic.arrivals + prior * ranked
    links = links.only(traffic.live)
    count = len(links.targets)
    if not (prior or traffic.from_outside or traffic.to_outside):
        return Problem(links, departures, arrivals), slice(None)

    pairs: list[tuple[Integers | int, Integers | int]] = [(links.sources(), links.targets)]
    if traffic.to_outside:
        pairs.append((np.flatnonzero(departures), size))
    if traffic.from_outside:
        pairs.append((size, np.flatnonzero(arrivals)))
    if prior:
        pairs.append((size + 1, np.flatnonzero(ranked)))
    sources, targets = np.hstack([np.broadcast_arrays(*pair) for pair in pairs]).astype(INDEX)
    weights = np.full(len(sources), links.weights.mean() if count else 1.0)
    weights[:count] = links.weights
    links, places, _ = compress(size + 2, sources, targets, weights)
    departures = np.append(departures, [traffic.from_outside, prior * ranked.sum()])
    arrivals = np.append(arrivals, [traffic.to_outside, 0.0])
    return Problem(links, departures, arrivals), places[:count]
