"""What `invert` returns."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from chainlab.inversion.errors import name_some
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

    def notes(self) -> list[str]:
        """One sentence for each finding."""
        findings = [
            (self.unknown, "Visited but not in the graph, so left unranked"),
            (self.unreachable, "Visited but not linked to, so left unranked"),
            (self.unvisited, "Never visited"),
            (self.dead_ends, "Dead ends"),
        ]
        notes = [f"{what}: {name_some(nodes)}." for nodes, what in findings if len(nodes)]
        if count := len(self.forced_zero):
            source, target = self.forced_zero.iloc[0]
            notes.append(
                f'Edges that these visits leave no traffic for: {count:,}, such as "{source}" -> '
                f'"{target}".'
            )
        if self.groups > 1:
            notes.append(f"There are {self.groups:,} groups; scores compare only within a group.")
        if self.misplaced > 1e-4:
            notes.append(f"The transitions send {self.misplaced:.2%} of visits to the wrong node.")
        return notes


@dataclass(frozen=True, eq=False)
class Fit:
    """A chain on the given graph."""

    scores: pd.Series
    transitions: pd.DataFrame
    """Each distinct edge's `source`, `target` and `probability`, given that a link is followed."""
    clicks: pd.Series
    """Each node's departures over links: its visits less its known or fitted exits."""
    residual: float
    """The largest relative error of a node's visits; with a prior, of visits plus prior."""
    iterations: int
    solver: str
    trace: list[Progress] = field(repr=False)
    """The work done and the errors left, at the start and after each iteration."""
    diagnosis: Diagnosis = field(repr=False)
    _rank: Callable[[], pd.DataFrame] = field(repr=False)

    @functools.cached_property
    def ranking(self) -> pd.DataFrame:
        """Every node with its rank, score, 95% interval, visits, position and group, best first."""
        return self._rank()
