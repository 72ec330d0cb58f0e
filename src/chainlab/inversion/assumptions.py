"""What a fit takes for granted. Visits alone cannot test any of it, so every result states it."""

from collections.abc import Iterator
from typing import NamedTuple

from chainlab.inversion import intervals
from chainlab.inversion.estimation import Estimate


class Assumption(NamedTuple):
    """Two sentences: what was assumed, and what input would remove the assumption."""

    assumed: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.assumed} {self.remedy}"


def assumptions(estimate: Estimate) -> Iterator[Assumption]:
    settings, traffic = estimate.settings, estimate.traffic
    given, outside = traffic.given, settings.outside
    give_both = "Give each node's entrances and exits to remove this."
    if outside:
        yield Assumption(
            f"{100 * outside:.3g}% of visits come from outside, and as many go no further. They "
            "enter in proportion to the scores, so a node where many visits begin scores too high.",
            give_both,
        )
    elif given == {"visits"}:
        yield Assumption(
            "The visits are a steady state: each came over a link and went on over one. A node "
            "where visits begin therefore scores too high.",
            give_both,
        )
    elif given == {"visits", "entrances"}:
        yield Assumption(
            "Visitors leave more often where the links on offer have lower scores.",
            "Give each node's exits to remove this.",
        )
    elif "entrances" not in given and "exits" in given:
        yield Assumption(
            "Visitors enter in proportion to the scores, so a node where many visits begin scores "
            "too high.",
            "Give each node's entrances to remove this.",
        )
    elif "entrances" not in given and (traffic.reached & (traffic.departures > 0)).any():
        yield Assumption(
            "Every visit came over a link.",
            "If the visits include the starts of trails, give those as entrances.",
        )
    if settings.self_loops:
        yield Assumption(
            "Visitors may stay on a node, as if it linked to itself with its links' mean weight.",
            "List the real self-loops, or give entrances and exits, to remove this.",
        )
    if traffic.followed_once is not None:
        yield Assumption(
            "The only links are those that were followed at least once, so a node whose links "
            "are often passed over scores too high.",
            "Give the table of all links to remove this.",
        )
    if not intervals.why_none(estimate):
        yield Assumption(
            "For the intervals, each visit is one independent choice, and a node draws equally "
            "from wherever it is linked.",
            "Counts of the steps along each link would test this.",
        )
