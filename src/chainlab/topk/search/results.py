"""What the searches return."""

import math
from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Answer:
    """How likely an answer is, and how likely the best one can be."""

    log_probability: float
    optimal: bool  # proved; or, for draws, ahead of the next by three standard errors
    log_upper_bound: float
    error: float = 0.0  # for draws: the Monte Carlo standard error of `probability`

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    @property
    def upper_bound(self) -> float:
        return math.exp(self.log_upper_bound)


@dataclass(frozen=True)
class Solution(Answer):
    """A sequence. No other (but those listed before it) is likelier than `upper_bound`."""

    sequence: tuple[Hashable, ...]
    nodes: int  # prefixes that the search expanded


@dataclass(frozen=True)
class BestSet(Answer):
    """A set of objects, strongest first. No set is likelier than `upper_bound`."""

    members: tuple[Hashable, ...]
