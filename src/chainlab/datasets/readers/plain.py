"""Signs that lines hold more than plain items: comments, marks, a header, ids or counts."""

import dataclasses
import functools
import re
from collections.abc import Iterable
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from chainlab.datasets.description import quote
from chainlab.datasets.events import Events
from chainlab.datasets.readers import text
from chainlab.datasets.readers.header import COMMENT
from chainlab.errors import InputError

_SAMPLE = 5000
_AS_THEY_ARE = "If the lines hold only items, set `layout` to lines."

_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "none", "null", "\\n"}
# In items joined by line ends: single quotes around a few, or the scraps of a printed list.
_CUT_QUOTES = re.compile(r"""(?m)^'[^'\n]+(\n[^'\n]+){1,5}'$|^[\[(]+u?'.*'[,\])]*$""")


def check_padding(name: str, events: Events) -> None:
    """Refuse a word such as NA that only ever fills up trails to the length of the longest."""
    lengths = np.diff(events.offsets)
    if len(lengths) < 2 or (lengths != lengths[0]).any() or lengths[0] < 2:
        return
    rows = events.codes.reshape(len(lengths), -1)
    for code in np.unique(rows[:, -1]):
        if (word := str(events.labels[code])).lower() in _MISSING:
            found = rows == code
            if (found[:, 1:] >= found[:, :-1]).all() and not found[:, -1].all():
                raise InputError(
                    f"{name}: {quote(word)} seems to fill up the shorter trails. Set `ignore` to "
                    f'"{word}" to leave it out, or to "" if it is an item.'
                )


def _shapes(labels: Iterable[object]) -> set[str]:
    """The labels, with 0 for each digit."""
    return {re.sub(r"\d", "0", str(label)) for label in labels}


@dataclasses.dataclass(frozen=True)
class Lines:
    """Trails as `items.gather` gives them, to be searched for anything but plain items."""

    name: str
    events: Events

    @functools.cached_property
    def texts(self) -> pa.Array:
        return pa.array(self.events.labels, pa.string())

    @functools.cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.events.codes)

    def refuse(self, trail: int | np.integer, cause: str) -> NoReturn:
        assert self.events.ids is not None
        raise InputError(f"{self.name}, line {self.events.ids[trail]}: {cause} {_AS_THEY_ARE}")

    def matching(self, pattern: str) -> NDArray[np.bool_]:
        """Which labels match."""
        return pc.match_substring_regex(self.texts, pattern).to_numpy(zero_copy_only=False)

    def apart(self, chosen: NDArray[np.integer]) -> bool:
        """Whether the items of the events `chosen` occur nowhere else."""
        own = np.bincount(self.events.codes[chosen], minlength=len(self.counts))
        return bool((own == self.counts)[own > 0].all())

    def check_comments(self) -> None:
        events = self.events
        firsts = events.codes[events.starts]
        found = self.matching(f"^{COMMENT.pattern}")[firsts]
        marked = self.matching(r"^[#%@]")  # but #tags that also come later in a line are items
        if marked.any() and not marked[events.codes[~events.starts]].any():
            own = np.flatnonzero(np.repeat(marked[firsts], np.diff(events.offsets)))
            found |= marked[firsts] & (marked[firsts[0]] or self.apart(own))
        if not found.any():
            return
        assert events.ids is not None
        mark = str(events.labels[firsts[found.argmax()]])[0].replace("/", "//")
        last = np.flatnonzero(found)[-1]
        cure = f'Set `comment` to "{mark}" to skip such lines.'
        above = np.arange(events.offsets[last + 1])
        is_preamble = events.ids[last] <= text.HEAD_ROWS and len(above) < len(events.codes)
        if found[0] and not found[:last].all() and is_preamble and self.apart(above):
            cure = (
                f"Set `skip_rows` to {events.ids[last]} if the trails follow the last comment. "
                f'If there are trails between the comments, set `comment` to "{mark}".'
            )
        self.refuse(found.argmax(), f"this looks like a comment. {cure}")

    def check_quotes(self) -> None:
        """Refuse items that were cut out of single quotation marks or out of a printed list."""
        events = self.events
        for line, codes in enumerate(np.split(events.codes, events.offsets[1:][: text.HEAD_ROWS])):
            items = "\n".join(str(events.labels[code]) for code in codes[:_SAMPLE])
            if found := _CUT_QUOTES.search(items):
                self.refuse(
                    line,
                    f"{quote(' '.join(found[0].split()))} has single quotation marks. Put double "
                    "ones around each such item, or give each line one list and nothing else.",
                )

    def check_items(self) -> None:
        """Refuse punctuation, and a mark that stands between all the items."""
        events = self.events
        offsets, codes = events.offsets, events.codes
        wrong = self.matching(r"^[\p{P}\p{Sm}]+$") & ~self.matching("^/$")  # / is a home page
        sample = np.split(codes, offsets[1 : text.HEAD_ROWS])[:-1]
        seconds = np.concatenate([trail[1::2] for trail in sample])
        is_filler = len(seconds) > max(3, len(sample)) and (seconds == seconds[0]).all()
        if is_filler and not re.search(r"[^\W\d]", str(events.labels[seconds[0]])):
            wrong[seconds[0]] = True
            lasts = codes[offsets[1:] - 1]
            wrong[lasts[0]] |= (lasts == lasts[0]).all() and self.apart(offsets[1:] - 1)
        negative = self.matching(r"^-\d$")  # such as -1 after each item and -2 after each trail
        if len(sample) > 1 and negative.sum() <= 2 and all(negative[t[-1]] for t in sample):
            wrong |= negative
        if wrong.any():
            marks = [str(events.labels[code]) for code in np.flatnonzero(wrong)[:8]]
            cure = (
                f'Set `ignore` to "{" ".join(marks)}" to leave marks out, or name the `separator`.'
            )
            if marks[0] in ("#", "%", "//", ";", "--") and self.counts[wrong][0] < len(offsets):
                cure = f'Set `comment` to "{marks[0]}" if it opens one. If not, use `ignore`.'
            line = np.searchsorted(offsets, wrong[codes].argmax(), "right") - 1
            self.refuse(line, f"{quote(marks[0])} looks like a mark and not an item. {cure}")

    def is_table(self) -> bool:
        """Whether equally long lines have a column unlike the others, or a header."""
        codes, lengths = self.events.codes, np.diff(self.events.offsets)
        count, width = len(lengths), int(lengths[0])
        if (lengths != width).any() or not 1 < width <= 20 or count < 2:
            return False
        count = min(count, _SAMPLE)
        sample = codes[: count * width].reshape(count, width)
        distinct = [len(np.unique(column)) for column in sample.T]
        ids_repeat = distinct[0] < len(np.unique(sample, axis=0))
        if ids_repeat and (width == 2 or distinct[0] > 1) and self.apart(self.events.offsets[:-1]):
            return True
        runs = 1 + np.count_nonzero(np.diff(sample[:, 0]))
        if self.has_header() or (1 < runs == distinct[0] <= count / 2):
            return True
        are_unlike = width == 2 or min(distinct) < 0.8 * max(distinct)
        if count >= 50 and width <= 4 and are_unlike and self.matching(r"^[\d.]+$").all():
            return True
        seen = np.bincount(sample.ravel())
        return distinct[0] > 1 and any(
            1 < number <= count / 2 and seen[np.unique(column)].sum() == count
            for number, column in zip(distinct, sample.T, strict=True)
        )

    def has_header(self) -> bool:
        """Whether the first line is the longest or alone in having one word, and no word recurs."""
        codes, lengths = self.events.codes, np.diff(self.events.offsets)
        first = np.arange(lengths[0])
        return bool(
            len(lengths) > 2
            and (lengths[0] == lengths.max() or lengths[0] == 1 < lengths[1:].min())
            and all(str(self.events.labels[code])[0].isalpha() for code in codes[first])
            and len(first) == len(set(codes[first]))
            and len(self.events.labels) < len(codes)
            and self.apart(first)
        )

    def has_ids(self, skipped: int = 0) -> bool:
        """Whether the first items count upwards, or are names or codes that occur nowhere else."""
        events = self.events
        firsts = events.offsets[skipped:-1]
        if len(firsts) < 2 or np.diff(events.offsets).max() < 3:
            return False
        sample = [str(events.labels[code]) for code in events.codes[firsts[: text.HEAD_ROWS]]]
        if len(sample) > 5 and all(map(str.isdecimal, sample)):
            steps = np.diff(list(map(float, sample)))
            if (steps > 0).all() or (len(sample) > 20 and (steps >= 0).all() and steps.any()):
                return True
        distinct = len(set(sample))
        if distinct < 2 or len(events.labels) == len(events.codes) or not self.apart(firsts):
            return False
        rest = np.delete(events.codes, firsts)[events.offsets[skipped] :][:_SAMPLE]
        code = r"\d|:$" if len(sample) > 2 else r"^\D+\d+$|:$"
        coded = all(re.search(code, label) for label in sample)
        if coded and _shapes(sample).isdisjoint(_shapes(events.labels[item] for item in rest)):
            return True
        # Among items that seldom recur, a few first ones occur nowhere else by chance.
        is_chance = np.mean(self.counts[rest] == 1) ** distinct > 0.05
        return (coded or len(sample) > 2) and not is_chance

    def ends_with(self, pattern: str) -> bool:
        """Whether each line's last item matches, and no other item does."""
        lasts = self.events.offsets[1:] - 1
        if not re.search(pattern, str(self.events.labels[self.events.codes[lasts[0]]])):
            return False
        number = self.matching(pattern)
        ends_all = number[self.events.codes[lasts]].all()
        return bool(len(lasts) > 1 and ends_all and self.counts[number].sum() == len(lasts))
