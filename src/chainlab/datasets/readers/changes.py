"""Changes to a graph's links: a row for each link to add or to remove."""

from typing import Unpack

import numpy as np
import pandas as pd

from chainlab.datasets.readers.header import column_names, find_header
from chainlab.datasets.readers.numbers import check_amounts, numbers
from chainlab.datasets.readers.options import FileOptions, Source

ROLES = ("change", "source", "target", "weight")


def read_changes(path: Source, **options: Unpack[FileOptions]) -> dict[str, pd.DataFrame]:
    """Read `change` (add or remove), `source`, `target` and optionally `weight` (1 if empty).

    Returns:
        The edges to `add` and to `remove`, as `Fit.what_if` takes them.

    Example:
        >>> changes = read_changes(pd.DataFrame({"change": ["add"], "source": "a", "target": "b"}))
        >>> changes["add"].to_numpy().tolist()
        [['a', 'b', 1.0]]
    """
    names = column_names(ROLES, {})
    table = find_header(path, names.values(), {}, options).read(names, ROLES[:3])
    added, removed = (table.matches("change", f"(?i)^{word}$") for word in ("add", "remove"))
    table.check(~added & ~removed, "change", 'but must be "add" or "remove".')
    weights = np.ones(len(added))
    if "weight" in table and (filled := ~table.blank("weight")).any():
        amounts = numbers(table.only(filled), ["weight"])
        check_amounts(table.only(filled), amounts)
        weights[filled] = amounts["weight"]
    edges = pd.DataFrame({end: table.series(end) for end in ROLES[1:3]}).assign(weight=weights)
    return {"add": edges[added], "remove": edges[removed]}
