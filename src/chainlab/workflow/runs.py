"""A run: the smallest piece of computation, such as one sampler on one data set with one seed."""

import dataclasses
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from chainlab.workflow.hashing import digest

DIGEST_LENGTH = 8
RECORD = "settings.json"
"""The file beside a job's results that lists its runs and their settings."""


@dataclass(frozen=True)
class Data:
    """A data set, prepared as one kind of data: scores, trails or a graph."""

    name: str
    kind: str
    recipe: dict[str, Any]
    """The keys of its catalogue entry that decide the data."""
    download: str | None = None
    """Its folder in `downloads/`."""

    @functools.cached_property
    def digest(self) -> str:
        return digest([self.recipe, self.download], DIGEST_LENGTH)

    @property
    def folder(self) -> str:
        return f"results/data/{self.kind}/{self.name}/{self.digest}"


@dataclass(frozen=True)
class Run:
    """What one call of a script is given. Runs with the same `id` give the same result."""

    rule: str
    method: str
    data: Data | None
    settings: dict[str, Any]
    """Plain data, and all that the script sees of the config."""
    code: list[str] = field(default_factory=list)
    """The chainlab module or the user's file that implements the method."""
    about: dict[str, Any] = field(default_factory=dict)
    """Columns that the run's rows get when they are gathered, besides `dataset`."""
    batch: str = ""
    """Runs of one rule and method with the same value here share a job."""
    place: str = ""
    """The folder of a job whose runs have several data sets, or none."""

    @property
    def dataset(self) -> str:
        return self.data.name if self.data else ""

    @functools.cached_property
    def id(self) -> str:
        data = self.data and self.data.folder
        return digest([self.rule, self.method, data, self.settings, self.code])

    def to_plain(self) -> dict[str, Any]:
        """What decides the result, as JSON can hold it."""
        data = self.data and dataclasses.asdict(self.data)
        plain = {"rule": self.rule, "method": self.method, "data": data}
        return plain | {"settings": self.settings, "code": self.code}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        return cls(**{**plain, "data": plain["data"] and Data(**plain["data"])})
