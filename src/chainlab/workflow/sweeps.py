"""Sweeps: one study, run for every combination of some settings."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field

from chainlab.errors import InputError
from chainlab.schema import Distinct, Section
from chainlab.workflow.layers import merge

MAX_COMBINATIONS = 500
MAX_RUNS = 10_000
DATASET = "dataset"
"""The key under which a sweep gives options for each of its data sets."""


class Sweep(Section):
    study: str
    set: dict[str, Any] = Field(default_factory=dict)
    vary: Annotated[dict[str, Annotated[Distinct[Any], Field(min_length=1)]], Field(min_length=1)]
    measure: str | None = None
    """The column that the figure shows, in place of the study's main measure."""

    @property
    def size(self) -> int:
        """The number of combinations."""
        return math.prod(map(len, self.vary.values()))


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """`{"lstm.steps": 5}` as `{"lstm": {"steps": 5}}`."""
    layers = []
    for name, value in values.items():
        for key in reversed(name.split(".")):
            value = {key: value}
        layers.append(value)
    return functools.reduce(merge, layers, {})


def combinations(name: str, sweep: Sweep) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each combination's changes to the study's settings, and to its data sets' options."""
    check_size(name, sweep.size, MAX_COMBINATIONS, "combinations")
    for values in itertools.product(*sweep.vary.values()):
        changes = merge(_nested(sweep.set), _nested(dict(zip(sweep.vary, values, strict=True))))
        options = changes.pop(DATASET, {})
        if not isinstance(options, dict):
            raise InputError(
                f"sweeps.{name}: `dataset` takes options, as in dataset.n. To choose data sets, "
                "write `set: {datasets: [...]}`."
            )
        yield changes, options


def check_size(name: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(
            f"sweeps.{name}: it has {count:,} {what}, and a sweep may have {most:,}. Shorten its "
            "lists, or name fewer data sets, methods or seeds under `set`."
        )
