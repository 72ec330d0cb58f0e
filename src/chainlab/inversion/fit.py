"""What `invert` returns."""

import functools
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from chainlab.inversion import changes, intervals, ranking, what_if
from chainlab.inversion.assumptions import Assumption
from chainlab.inversion.errors import name_some
from chainlab.inversion.estimation import LARGEST_LOG, Estimate
from chainlab.inversion.graph.problem import Progress


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """What was set aside, and where the scores mean less than they seem to."""

    unknown: pd.Index
    """Nodes with visits that the graph lacks. Their score is NaN."""
    unreachable: pd.Index
    """Nodes with visits that no node with departures links to. Their score is NaN."""
    unvisited: pd.Index
    """Nodes of the graph without visits. Without a prior their score is 0."""
    dead_ends: pd.Index
    """Nodes with traffic but no link to a node that takes any."""
    forced_zero: pd.DataFrame
    """Edges that no chain with these visits can use. Their probability is 0."""
    groups: int
    """The number of sets of rival nodes. Each has a scale of its own."""
    misplaced: float
    """The share of arrivals that the transitions send to the wrong node."""
    clipped: pd.Index
    """Nodes whose score is too large or small for a float. Ranks and transitions are right."""
    no_intervals: str
    """Why the scores have no intervals, or "" if they have."""

    def notes(self) -> list[str]:
        """One sentence for each finding."""
        findings = [
            (self.unknown, "Visited but not in the graph, so left unranked"),
            (self.unreachable, "Visited but not linked to, so left unranked"),
            (self.unvisited, "Never visited"),
            (self.dead_ends, "Dead ends"),
            (self.clipped, "Scores cut off at 1e-300 or 1e300"),
        ]
        notes = [f"{what}: {name_some(nodes)}." for nodes, what in findings if len(nodes)]
        if count := len(self.forced_zero):
            source, target = self.forced_zero.iloc[0]
            notes.append(
                f'Edges that these visits leave no traffic for: {count:,}, such as "{source}" -> '
                f'"{target}". With a prior, every edge keeps some.'
            )
        if self.groups > 1:
            notes.append(f"There are {self.groups:,} groups; scores compare only within a group.")
        if self.misplaced > 1e-4:
            notes.append(f"The transitions send {self.misplaced:.2%} of visits to the wrong node.")
        if self.no_intervals:
            notes.append(f"The scores have no intervals, because {self.no_intervals}.")
        return notes


def diagnose(estimate: Estimate) -> Diagnosis:
    network, traffic = estimate.network, estimate.traffic
    labels, visited = network.labels, traffic.visits > 0
    # A node that only ever sends, such as a result list, is not expected to have visits.
    expected = traffic.reached | (traffic.departures == 0)
    forced = estimate.forced[network.slots] if estimate.forced.any() else slice(0)
    misplaced = 0.0
    if not estimate.is_exact:
        received = network.links.sum_in(estimate.flows)
        misplaced = np.maximum(received - traffic.arrivals, 0).sum() / (received.sum() or 1)
    logs = np.abs(estimate.log_scores) / estimate.settings.power
    return Diagnosis(
        unknown=labels[visited & ~traffic.in_graph],
        unreachable=labels[visited & traffic.in_graph & ~traffic.reached],
        unvisited=labels[~visited & traffic.in_graph & expected],
        dead_ends=labels[traffic.dead_ends],
        forced_zero=network.edges[forced].reset_index(drop=True),
        groups=int(estimate.groups.max()),
        misplaced=float(misplaced),
        clipped=labels[np.isfinite(logs) & (logs > LARGEST_LOG)],
        no_intervals=intervals.why_none(estimate),
    )


@dataclass(frozen=True, eq=False)
class Fit:
    """A chain on the given graph."""

    assumptions: list[Assumption]
    """What the input left open, and what input would settle it."""
    scores: pd.Series
    """In each group their geometric mean is 1. It is weighted by visits if the group has a node
    with under a tenth of its mean visits."""
    transitions: pd.DataFrame
    """Each distinct edge's `source`, `target`, `probability` (given that a link is followed) and
    `flow` (the expected steps along it)."""
    clicks: pd.Series
    """Each node's departures over links: its visits less its known or fitted exits."""
    residual: float
    """The largest relative error of a node's visits; with a prior, of visits plus prior."""
    iterations: int
    solver: str
    trace: list[Progress] = field(repr=False)
    """The work done and the errors left, at the start and after each iteration."""
    diagnosis: Diagnosis = field(repr=False)
    _estimate: Estimate = field(repr=False)
    _captions: pd.Series | None = field(repr=False)

    @property
    def position(self) -> pd.Series:
        """The visits over links that each node would get if all scores were equal."""
        return pd.Series(self._estimate.position, self.scores.index, name="position")

    @functools.cached_property
    def ranking(self) -> pd.DataFrame:
        """Every node with its rank, score, 95% interval, visits, position and group, best first.

        The intervals are worked out on first use, which takes as long as several fits.
        """
        return self._captioned(ranking.rank(self._estimate))

    def what_if(self, add: object = None, remove: object = None) -> pd.DataFrame:
        """Each node's visits `before` and `after` a change of links, with the scores held fixed.

        Args:
            add: Edges in any form that `invert` takes. The weight of one that exists adds up.
            remove: Likewise. They go first, so an edge in both gets a new weight.

        Raises:
            InputError: The change strands traffic, sets scores that do not compare against each
                other, or has an effect of which the data say nothing.

        >>> from chainlab.inversion import invert
        >>> edges = pd.DataFrame({"source": ["a", "a", "b", "c"], "target": ["b", "c", "a", "a"]})
        >>> fit = invert(edges, {"a": 100, "b": 75, "c": 25})
        >>> fit.what_if(remove=pd.DataFrame({"source": ["a"], "target": ["c"]})).round()
          node  before  after
        0    a   100.0  100.0
        1    b    75.0  100.0
        2    c    25.0    0.0
        """
        before, after = what_if.visits(self._estimate, add, remove)
        table = pd.DataFrame({"node": self.scores.index, "before": before, "after": after})
        return self._captioned(table)

    def transitions_if(self, add: object = None, remove: object = None) -> pd.DataFrame:
        """Each edge's `source`, `target` and `probability` after a change, as for `what_if`.

        >>> from chainlab.inversion import invert
        >>> edges = pd.DataFrame({"source": ["a", "a", "b", "c"], "target": ["b", "c", "a", "a"]})
        >>> fit = invert(edges, {"a": 100, "b": 75, "c": 25})
        >>> fit.transitions_if(add=edges[1:2])["probability"].round(6).tolist()  # a -> c weighs 2
        [0.6, 0.4, 1.0, 1.0]
        """
        return changes.transitions(self._estimate, add, remove)

    def _captioned(self, table: pd.DataFrame) -> pd.DataFrame:
        if self._captions is not None:
            nodes = table["node"]
            table.insert(1, "label", nodes.map(self._captions).fillna(nodes.astype(str)))
        return table
