"""Whole trails, one to a line or one to a cell. Only plain items are taken without asking."""

import collections
import dataclasses
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chainlab.datasets.description import quote
from chainlab.datasets.events import Events
from chainlab.datasets.labels import encode, tidy
from chainlab.datasets.readers import text
from chainlab.datasets.readers.header import COMMENT
from chainlab.datasets.readers.options import SPACES
from chainlab.datasets.readers.sources import LIST, SEPARATORS
from chainlab.errors import InputError

ARROW = re.compile(r"(?<= )[-=]*>+(?= )|(?<=\w)[-=]*>+(?=\w)|[\u2192\u21d2\u00bb\u203a\u2794]")
BRACKETED = re.compile(r"[\[(].*[\])]$")
AS_THEY_ARE = "If the lines hold only items, set `layout` to lines."


def find_separator(name: str, sample: Sequence[str], setting: str) -> str:
    """What separates the items: an arrow or the mark that most lines have, or else spaces.

    A file named .csv or .tsv needs the mark in only one line, and may have spaces in its items.
    """
    lines = [line.strip() for line in sample if line.strip() and not COMMENT.match(line)]
    delimited = {".csv", ".tsv"} & {suffix.lower() for suffix in Path(name).suffixes}
    arrows = collections.Counter(found[0] for found in map(ARROW.search, lines) if found)
    arrow = max(arrows, key=arrows.__getitem__, default="")
    others = [line for line in lines if len(re.split(r"[\s,;|]", line)) > 1 and arrow not in line]
    if arrow and arrows[arrow] > len(others):
        return arrow
    having = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    marks = [mark for mark in SEPARATORS if 2 * having[mark] > len(lines)]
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
    first, second, *_ = [*(f'"{mark}"' for mark in marks), "space"]
    raise InputError(
        f"{name}: the items of a trail may be separated by {first} or by {second}. "
        f"Set `{setting}` to {first} or {second}."
    )


def split_cells(name: str, cells: pa.ChunkedArray, separator: str | None) -> list[pa.ListArray]:
    """The items of cells that each hold a trail: a list, a printed list or separated text."""
    if all(map(BRACKETED.match, cells[: text.HEAD_ROWS].to_pylist())):
        cells = pc.replace_substring_regex(cells, r"""^[\[(]\s*['"]?|['"]?,?\s*[\])]$""", "")
        cells = pc.replace_substring_regex(cells, r"""['"],?\s*['"]""", LIST)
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
        opens = np.array([label.startswith(comment) for label in labels])[codes[events.starts]]
        events = events.only(~np.repeat(opens, np.diff(events.offsets)))
    return events


@dataclasses.dataclass(frozen=True)
class Lines:
    """Trails as `gather` gives them, to be searched for anything but plain items."""

    name: str
    events: Events

    def refuse(self, trail: int | np.integer, cause: str) -> NoReturn:
        assert self.events.ids is not None
        raise InputError(f"{self.name}, line {self.events.ids[trail]}: {cause} {AS_THEY_ARE}")

    def matching(self, pattern: str) -> np.ndarray:
        """Which labels match."""
        labels = pa.array(self.events.labels, pa.string())
        return pc.match_substring_regex(labels, pattern).to_numpy(zero_copy_only=False)

    def apart(self, chosen: np.ndarray) -> bool:
        """Whether the items of the events `chosen` occur nowhere else."""
        codes = self.events.codes
        counts = np.bincount(codes)
        return bool(counts[np.unique(codes[chosen])].sum() == len(chosen))

    def check_comments(self) -> None:
        events = self.events
        firsts = events.codes[events.starts]
        found = self.matching(r"^([#%]|//)+(\s|-*$)")[firsts]
        marked = self.matching(r"^[#%]")  # but #tags that also come later in a line are items
        if marked[firsts[0]] and not marked[events.codes[~events.starts]].any():
            found |= marked[firsts]
        if not found.any():
            return
        assert events.ids is not None
        mark = str(events.labels[firsts[found.argmax()]])[0].replace("/", "//")
        last = np.flatnonzero(found)[-1]
        cure = f'Set `comment` to "{mark}" to skip such lines.'
        if found[0] and not found[:last].all() and events.ids[last] <= text.HEAD_ROWS:
            cure = (
                f"Set `skip_rows` to {events.ids[last]} if the trails follow the last comment. "
                f'If there are trails between the comments, set `comment` to "{mark}".'
            )
        self.refuse(found.argmax(), f"this looks like a comment. {cure}")

    def check_items(self) -> None:
        """Refuse punctuation, and a mark that stands between all the items."""
        events = self.events
        offsets, codes = events.offsets, events.codes
        wrong = self.matching(r"^[\p{P}\p{Sm}]+$") & ~self.matching("^/$")  # / is a home page
        sample = np.split(codes[: offsets[: text.HEAD_ROWS + 1][-1]], offsets[1 : text.HEAD_ROWS])
        seconds = np.concatenate([trail[1::2] for trail in sample])
        is_filler = len(seconds) > max(3, len(sample)) and (seconds == seconds[0]).all()
        if is_filler and not re.search(r"[^\W\d]", str(events.labels[seconds[0]])):
            wrong[seconds[0]] = True
            lasts = codes[offsets[1:] - 1]
            wrong[lasts[0]] |= (lasts == lasts[0]).all() and self.apart(offsets[1:] - 1)
        if wrong.any():
            marks = [str(events.labels[code]) for code in np.flatnonzero(wrong)[:8]]
            self.refuse(
                np.searchsorted(offsets, wrong[codes].argmax(), "right") - 1,
                f'{quote(marks[0])} looks like a mark and not an item. Set `ignore` to "'
                f'{" ".join(marks)}" to leave such marks out, or name the `separator`.',
            )

    def is_table(self) -> bool:
        """Whether equally long lines have a column unlike the others, or a header."""
        codes, lengths = self.events.codes, np.diff(self.events.offsets)
        count, width = len(lengths), int(lengths[0])
        if (lengths != width).any() or not 1 < width <= 20 or count < 3:
            return False
        distinct = [len(np.unique(codes[place::width])) for place in range(width)]
        runs = 1 + np.count_nonzero(np.diff(codes[::width]))
        if self.has_header() or (1 < runs == distinct[0] <= count / 2):
            return True
        if count >= 50 and width <= 4 and self.matching(r"^[\d.]+$").all():
            return True
        return any(
            1 < distinct[place] <= count / 2 and self.apart(np.arange(place, len(codes), width))
            for place in range(width)
        )

    def has_header(self) -> bool:
        """Whether the longest line is the first, with words that never recur although others do."""
        codes, lengths = self.events.codes, np.diff(self.events.offsets)
        first = np.arange(lengths[0])
        return bool(
            len(lengths) > 2
            and lengths[0] == lengths.max()
            and all(str(self.events.labels[code])[0].isalpha() for code in codes[first])
            and len(first) == len(set(codes[first]))
            and len(self.events.labels) < len(codes)
            and self.apart(first)
        )

    def has_ids(self, skipped: int = 0) -> bool:
        """Whether the first items count upwards, or are codes that occur nowhere else."""
        events = self.events
        firsts = events.offsets[skipped:-1]
        if len(firsts) < 3 or np.diff(events.offsets).max() < 3:
            return False
        sample = [str(events.labels[code]) for code in events.codes[firsts[: text.HEAD_ROWS]]]
        if len(sample) > 5 and all(map(str.isdecimal, sample)):
            steps = np.diff(list(map(float, sample)))
            if (steps > 0).all() or (len(sample) > 20 and (steps >= 0).all() and steps.any()):
                return True
        distinct = len(set(sample))
        coded = distinct > 1 and all(re.search(r"\d", label) for label in sample)
        recur = len(events.labels) < len(events.codes)
        return (coded or distinct == len(sample) > 9) and recur and self.apart(firsts)

    def has_counts(self) -> bool:
        """Whether each line ends in a whole number, which no other item is."""
        lasts = self.events.offsets[1:] - 1
        if not str(self.events.labels[self.events.codes[lasts[0]]]).isdecimal():
            return False
        whole = self.matching(r"^\d+$")[self.events.codes]
        return bool(len(lasts) > 1 and whole[lasts].all() and whole.sum() == len(lasts))
