"""A row of a study's table of methods."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

# For the user's own methods, in turn: colour, line and marker.
_SPARE = [
    ("#882255", "-.", "*"),
    ("#999933", ":", "h"),
    ("#332288", "--", "p"),
    ("#44aa99", "-", "8"),
]


@dataclass(frozen=True)
class Method:
    """One method, as the config, the help, the jobs, the figures and the claims know it."""

    key: str
    """Its name in the config, in paths and in claims."""
    label: str
    """Its name in figures and tables."""
    colour: str
    line: str
    marker: str
    code: str
    """The module that implements it, or the file of a method of the user's."""
    published: Mapping[str, float] = field(default_factory=dict)
    """The source's figures for it, each under the name of what was measured."""


def own(files: Mapping[str, object]) -> Iterable[tuple[str, str, str, str, str, str]]:
    """The fields of a `Method` for each of the user's files, given by name."""
    for (name, file), look in zip(files.items(), itertools.cycle(_SPARE), strict=False):
        yield (name, name, *look, str(file))
