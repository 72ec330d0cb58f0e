"""Splitting a line, or a cell that holds a whole trail, into its items."""

import collections
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chainlab.datasets.events import Events
from chainlab.datasets.labels import encode, tidy
from chainlab.datasets.readers import text
from chainlab.datasets.readers.header import COMMENT
from chainlab.datasets.readers.options import SPACES
from chainlab.datasets.readers.sources import LIST, SEPARATORS
from chainlab.errors import InputError

ARROW = re.compile(r"(?<= )[-=]*>+(?= )|(?<=[\w/])[-=]*>+(?=[\w/])|[\u2192\u21d2\xbb\u203a\u2794]")
# One pair of brackets around everything, which "(start) home (end)" does not have.
BRACKETED = re.compile(r"""(\[[^\]]*\]|\([^)]*\)|\{[^}]*\}|<[^>]*>|[\[(]['"].*['"],?[\])]),?$""")
QUOTED = re.compile(r"('[^']*'([,;|\s]+|$))+$")
# An item of a list as Python prints it: 'a', "it's", u'a', np.str_('a'), np.int64(1) or bare.
_PRINTED = (
    r"""\s*(?:(?:np\.\w+\(|u)?(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")\)?[;|]?"""
    r"""|np\.\w+\(([^)]*)\)|([^,]+)),?"""
)


def has_several(cell: str) -> bool:
    """Whether a cell is a list, a printed list or items between arrows."""
    is_list = BRACKETED.match(cell) and re.search(r"""^\[|[,\s'"]""", cell)
    return bool(LIST in cell or ARROW.search(cell) or is_list)


def find_separator(name: str, sample: Sequence[str], setting: str) -> str:
    """What separates the items: an arrow or the mark that most lines have, or else spaces.

    A file named .csv or .tsv needs the mark in only one line, and may have spaces in its items.
    """
    lines = [line.strip() for line in sample if line.strip() and not COMMENT.match(line)]
    delimited = {".csv", ".tsv"} & {suffix.lower() for suffix in Path(name).suffixes}
    arrows = collections.Counter(found[0] for found in map(ARROW.search, lines) if found)
    arrow = max(arrows, key=arrows.__getitem__, default="")
    others = [line for line in lines if len(re.split(r"[\s,;|]", line)) > 1 and arrow not in line]
    having = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    marks = [mark for mark in SEPARATORS if 2 * having[mark] > len(lines)]
    if arrow and arrows[arrow] > len(others):
        # In "shoes>boots home", the arrow may be part of an item.
        spaced = [line for line in lines if " " in line and f" {arrow} " not in line]
        if marks or 2 * len(spaced) > len(lines):
            raise _two_separators(name, [arrow, *marks], setting)
        return arrow
    if delimited and not marks:
        marks = [mark for mark in SEPARATORS if having[mark]]
    if not marks:
        # A CSV file of one column starts with a single word, or repeats its cells.
        is_column = " " not in "".join(lines[:1]) or 4 * len(set(lines)) <= 3 * len(lines)
        return "," if delimited and is_column else SPACES
    if "\t" in marks:
        return "\t"
    items = (item for line in lines for item in line.split(marks[0]))
    if len(marks) == 1 and (delimited or all(len(item.split()) < 2 for item in items)):
        return marks[0]
    raise _two_separators(name, marks, setting)


def _two_separators(name: str, marks: list[str], setting: str) -> InputError:
    first, second, *_ = [*("tab" if mark == "\t" else f'"{mark}"' for mark in marks), "space"]
    return InputError(
        f"{name.rstrip()}: the items of a trail may be separated by {first} or by {second}. "
        f"Set `{setting}` to {first} or {second}."
    )


def split_cells(name: str, cells: pa.ChunkedArray, separator: str | None) -> list[pa.ListArray]:
    """The items of cells that each hold a trail: a list, a printed list or separated text."""
    sample = cells[: text.HEAD_ROWS].to_pylist()
    if are_lists := all(map(BRACKETED.match, sample)):
        cells = pc.replace_substring_regex(cells, r"^[\[({<]\s*|,?\s*[\])}>],?$", "")
    opens_quote = r"""(^|,)\s*(u?['"]|np\.\w+\()"""
    has_quotes = are_lists and pc.any(pc.match_substring_regex(cells, opens_quote)).as_py()
    if has_quotes or all(map(QUOTED.match, sample)):
        cells = pc.replace_substring_regex(cells, _PRINTED, r"\1\2\3\4" + LIST)
        cells = pc.replace_substring_regex(cells, r"""\\(['"\\])""", r"\1")
    if pc.any(pc.match_substring(cells, LIST)).as_py():
        separator = LIST
    sample = cells[: text.HEAD_ROWS].to_pylist()
    separator = separator or find_separator(f"{name} ", sample, "item_separator")
    return [text.split(chunk, separator) for chunk in cells.chunks]


def gather(blocks: Iterable[pa.ListArray], first_row: int, comment: str | None = None) -> Events:
    """A trail for each row that has an item, with the row's number as its id."""
    items, starts, rows = [], [np.empty(0, bool)], [np.empty(0, np.int64)]
    for block in blocks:
        cells = tidy(block.values)
        filled = pc.not_equal(cells, "")
        row = pc.list_parent_indices(block).filter(filled).to_numpy()
        starts.append(np.diff(row, prepend=-1) > 0)
        rows.append(first_row + row[starts[-1]])
        items.append(cells.filter(filled))
        first_row += len(block)
    codes, labels = encode(pa.chunked_array(items, pa.string()))
    events = Events(codes, list(labels), np.concatenate(starts), None, np.concatenate(rows))
    if comment:
        # A comment runs to the end of its line, from a first item or from a mark that stands alone.
        texts = pa.array(labels, pa.string())
        begins = pc.starts_with(texts, comment).to_numpy(zero_copy_only=False)[codes]
        opens = begins & (events.starts | (pc.utf8_length(texts).to_numpy()[codes] == len(comment)))
        opened = opens.cumsum()
        before = np.repeat((opened - opens)[events.starts], np.diff(events.offsets))
        events = events.only(opened == before)
    return events
