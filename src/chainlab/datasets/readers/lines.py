"""Files with a trail a line."""

import collections
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chainlab.datasets.events import Events
from chainlab.datasets.labels import encode, tidy
from chainlab.datasets.readers import text
from chainlab.datasets.readers.table import SEPARATORS
from chainlab.errors import InputError


def find_separator(path: Path, head: list[str]) -> str:
    """What separates the items: the mark that most lines have, or else spaces.

    A file named .csv or .tsv needs the mark in only one line, and may have spaces in its items.
    """
    lines = [line.strip() for line in head if line.strip()]
    delimited = {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}
    having = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    marks = [mark for mark in SEPARATORS if 2 * having[mark] > len(lines)]
    if delimited and not marks:
        marks = [mark for mark in SEPARATORS if having[mark]]
    if not marks:
        return text.SPACES
    if "\t" in marks:
        return "\t"
    items = (item for line in lines for item in line.split(marks[0]))
    if len(marks) == 1 and (delimited or all(len(item.split()) < 2 for item in items)):
        return marks[0]
    first, second, *_ = [*(f'"{mark}"' for mark in marks), "space"]
    raise InputError(
        f"{path}: the items of a line may be separated by {first} or by {second}. "
        "Set `separator` to one of them."
    )


def is_rectangular(head: list[str], separator: str) -> bool:
    """Whether most lines have one number of cells, as a table's would.

    Spaces are usual between the items of equally long trails, so with them it also takes a first
    line of words that never recur, above a column that repeats itself.
    """
    filled = [line.strip(" \n") for line in head if line.strip()]
    rows = [cells for cells, _ in text.head_rows(filled, separator)]
    widths = collections.Counter(map(len, rows))
    most = max((count for width, count in widths.items() if width > 1), default=0)
    if separator != text.SPACES or not most:
        return 2 * most > widths.total()
    first, *rest = rows
    return (
        len(widths) == 1
        and all(name[0].isalpha() for name in first)
        and set(first).isdisjoint(cell for row in rest for cell in row)
        and len({row[0] for row in rest}) < len(rest)
    )


def read_lines(path: Path, separator: str, encoding: str) -> Events:
    items, starts = [], [np.empty(0, bool)]
    for block in text.rows(path, separator, encoding):
        cells = tidy(block.values)
        filled = pc.not_equal(cells, "")
        line = pc.list_parent_indices(block).filter(filled).to_numpy()
        starts.append(np.diff(line, prepend=-1) > 0)
        items.append(cells.filter(filled))
    return Events(*encode(pa.chunked_array(items, pa.string())), np.concatenate(starts))
