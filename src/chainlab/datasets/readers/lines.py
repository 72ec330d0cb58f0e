"""Files with a trail a line."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chainlab.datasets.events import Events
from chainlab.datasets.labels import encode
from chainlab.datasets.readers import items, logs
from chainlab.datasets.readers.header import Header, has_content, regularity
from chainlab.datasets.readers.options import SPACES, EventOptions, separator_named
from chainlab.datasets.readers.plain import Lines
from chainlab.datasets.readers.sources import text_grid, whole_lines
from chainlab.errors import InputError


def read_lines(header: Header, options: EventOptions) -> tuple[Events, str]:
    """A trail a line, and a phrase that says how the lines were read."""
    grid, unsure = header.grid, not options.get("layout")
    has_id, has_count = options.get("leading_id"), options.get("trailing_count")
    if not grid.rows:
        raise InputError(f"{header.where} has named columns, so `layout` cannot be lines.")
    may_be_table = unsure and not (has_id or has_count)
    separator = separator_named(options.get("separator"))
    filled = [line.strip() for line in grid.lines if has_content([line.strip()])]
    blocks: Iterable[pa.ListArray]
    are_lists = grid.lines and not separator and all(map(items.BRACKETED.match, filled))
    delimited = not are_lists and grid.separator != SPACES and grid.form != "JSON lists"
    is_arrow = items.ARROW.search(f" {grid.separator} ")
    if may_be_table and delimited and not is_arrow and regularity(grid) > 0.5:
        raise _table_or_lines(header)
    if are_lists or (filled and not separator and all(map(items.QUOTED.match, filled))):
        whole = whole_lines(grid, options)
        assert whole.rows
        cells = pa.chunked_array([block.values for block in whole.rows(0)], pa.string())
        blocks, form = items.split_cells(grid.name, cells, None), "printed lists"
    else:
        if grid.lines:
            separator = separator or items.find_separator(grid.name, grid.lines, "separator")
            grid = text_grid(Path(grid.name), grid.lines, separator, options)
        assert grid.rows
        blocks, form = grid.rows(0), grid.form
    events = items.gather(blocks, grid.skipped + 1, options.get("comment"))
    found = Lines(grid.name, events.without(options.get("ignore")))
    if unsure and len(found.events.codes):
        found.check_comments()
    if unsure and not found.events.starts.all():
        if may_be_table and (found.is_table() or _has_times(header)):
            raise _table_or_lines(header)
        found.check_quotes()
        if not (has_id or has_count) or grid.separator == SPACES:
            found.check_items()
        _check_ends(found, has_id, has_count, grid.separator != SPACES)
    found = _with_ids_apart(found) if has_id else found
    form = f"a trail each, as {form}" + ", after an id" * bool(has_id)
    return _take_ends(found, has_id, has_count), form + ", before a count" * bool(has_count)


def _has_times(header: Header) -> bool:
    places = list(range(min(len(header.names), 20)))
    return regularity(header.grid) == 1 and 0 < len(logs.time_places(header, places)) < len(places)


def _table_or_lines(header: Header) -> InputError:
    role = "item" if header.has("trail") else "trail"
    return InputError(
        f"{header.missing(role, role, **logs.likely_columns(header))} If each line is one trail, "
        "set `layout` to lines, with `leading_id` if it starts with an id and `skip_rows` if there "
        "is a header."
    )


def _check_ends(found: Lines, has_id: bool | None, has_count: bool | None, delimited: bool) -> None:
    """Refuse a header, and ids or counts that the user has not announced."""
    assert found.events.ids is not None
    if found.has_header() and (delimited or found.has_ids(1)):
        ids = " and `leading_id`" * (not has_id and found.has_ids(1))
        found.refuse(0, f"this looks like a header. Set `skip_rows` to {found.events.ids[0]}{ids}.")
    if not has_id and found.has_ids():
        found.refuse(0, "each line seems to start with an id. Set `leading_id`.")
    if not has_count and found.ends_with(r"^\d+(\.\d*)?$"):
        found.refuse(0, "each line seems to end in a count. Set `trailing_count`.")
    if found.ends_with(r"[\s:]\d+$|(^|\s)\(\d+\)$"):
        found.refuse(0, "each line seems to end in a count. Write it bare, after a tab.")


def _with_ids_apart(found: Lines) -> Lines:
    """Cut the id off the first item, in lines such as "u1: a > b" or "u1 a,b"."""
    events, pattern = found.events, r"^(?P<id>[^\s:]+)(?::\s*|\s+)(?P<item>.+)$"
    parts = pc.extract_regex(found.texts.take(events.codes[events.starts]), pattern)
    ids, firsts = parts.flatten()
    if parts.null_count or len(ids.unique()) < 2 or not pc.is_in(firsts, found.texts).true_count:
        return found
    new, labels = encode(pa.chunked_array([found.texts, ids, firsts]))
    at, (id_codes, first_codes) = events.offsets[:-1], new[len(found.texts) :].reshape(2, -1)
    codes = np.insert(events.codes, at + 1, first_codes)
    starts = np.insert(events.starts, at + 1, False)
    codes[starts] = id_codes
    return Lines(found.name, Events(codes, labels, starts, None, events.ids))


def _take_ends(found: Lines, has_id: bool | None, has_count: bool | None) -> Events:
    """The trails without the id that starts each line, and repeated by the count that ends it."""
    events = found.events
    if not (has_id or has_count):
        return dataclasses.replace(events, ids=None)
    labels, lasts = np.array(events.labels, object), events.offsets[1:] - 1
    keep = ~events.starts if has_id else np.ones(len(events.codes), bool)
    if has_count:
        if (wrong := ~found.matching(r"^\d{1,15}(\.0*)?$")[events.codes[lasts]]).any():
            found.refuse(wrong.argmax(), "this line does not end in a whole count. Give it one.")
        keep[lasts] = False
    kept = dataclasses.replace(events, ids=np.arange(len(lasts))).only(keep)
    trail = kept.ids
    kept = dataclasses.replace(
        kept, ids=labels[events.codes[events.starts]][trail] if has_id else None
    )
    return kept.repeated(labels[events.codes[lasts]][trail].astype(float)) if has_count else kept
