"""What a reader says about its result, so that a user can see whether it was read as meant."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from chainlab.data.graph import Graph
    from chainlab.data.trails import Trails


def description_of(data: "pd.DataFrame | Trails | Graph") -> dict[str, str]:
    """What was read, by topic: the columns used, the order, rows skipped and the first data.

    Args:
        data: The result of a reader.

    Returns:
        A short text for each topic. The texts may quote the user's data.

    Example:
        >>> import pandas as pd
        >>> from chainlab.datasets import read_trails
        >>> log = pd.DataFrame({"trail": "t", "item": ["a", "b"]})
        >>> description_of(read_trails(log))["first trail"]
        '"a", "b"'
    """
    return dict(data.attrs.get("description", {}) if hasattr(data, "attrs") else data.description)


def quote(label: object) -> str:
    """A label or a cell in quotation marks, cut short if it is long."""
    text = str(label)
    return f'"{text[:60]}{"..." * (len(text) > 60)}"'


def some(labels: Iterable[object], most: int = 8) -> str:
    """The first few labels, quoted."""
    first = list(itertools.islice(labels, most + 1))
    return ", ".join(map(quote, first[:most])) + ", ..." * (len(first) > most)
