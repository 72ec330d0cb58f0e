"""Trails: a trail a line, a table of events, or a table of whole trails."""

import dataclasses
from pathlib import Path
from typing import Literal, Unpack, get_args

import numpy as np
import pyarrow as pa

from chainlab.data.trails import RARE, TRAIN, Trails
from chainlab.datasets.description import some
from chainlab.datasets.events import Events, Folds, MinCount, Seed, Share
from chainlab.datasets.readers import lines, logs
from chainlab.datasets.readers.header import (
    Header,
    column_names,
    find_header,
    has_content,
    regularity,
)
from chainlab.datasets.readers.options import (
    SPACES,
    FileOptions,
    Separator,
    Source,
    SourceOption,
    check_settings,
    separator_named,
)
from chainlab.datasets.readers.sources import LIST, text_grid
from chainlab.datasets.readers.times import Gap, Moment, moment, pause
from chainlab.errors import InputError

Role = Literal["trail", "item", "time", "date", "items", "count"]

_LINE_SETTINGS = ("leading_id", "trailing_count", "comment")


class EventOptions(FileOptions, total=False):
    """How a file of trails is laid out, and how its events become trails."""

    layout: Literal["lines", "table"] | None
    columns: dict[Role, str] | None
    time_format: str | None
    file_order: bool | None
    item_separator: Separator | None
    leading_id: bool | None
    trailing_count: bool | None
    comment: str | None
    ignore: str | list[str] | None
    gap: Gap | None
    drop_repeats: bool | None


def read_trails(
    path: Source,
    *,
    ends: bool = False,
    min_count: MinCount = 1,
    rare: str | int | None = None,
    test: SourceOption | None = None,
    split: Literal["trail", "time", "last"] | None = None,
    test_from: Moment | None = None,
    test_share: Share = 0.1,
    folds: Folds = 1,
    seed: Seed = 0,
    **options: Unpack[EventOptions],
) -> Trails:
    """Read trails, and mark the part that `Trails.split` holds out for testing.

    Args:
        path: A file, or a pandas, polars or Arrow frame.
        ends: Add the item `END` to each trail.
        min_count: Items seen fewer times in training become the one item `RARE`.
        rare: A label that already stands for the rare items.
        test: A second file or frame to hold out, read with the same settings.
        split: Hold out whole trails at random, the latest events, or each trail's last item.
        test_from: Hold out the events from this time on.
        test_share: The share of the trails, or of the events, to hold out.
        folds: Hold out each of so many parts in turn.
        seed: For dealing the trails.
        **options: How the file is laid out and cut into trails, such as `columns`, `gap` and
            `drop_repeats`. docs/data.md lists them.

    Returns:
        The trails, which a model's `fit` takes as they are.

    Example:
        >>> import pandas as pd
        >>> log = pd.DataFrame({"user": "u", "page": ["shop", "home"], "time": [2, 1]})
        >>> read_trails(log, columns={"trail": "user", "item": "page"}).sequences()
        [['home', 'shop']]
    """
    name = path if isinstance(path, str | Path) else "The frame"
    by_time = split == "time" or test_from is not None
    if (test is not None) + by_time + (split == "last") + (split == "trail" or folds > 1) > 1:
        raise InputError(
            f"{name}: choose one way to hold data out: a `test` file, a split by time "
            "(`test_from`), by trail (`folds`) or of the last items."
        )
    if ends and split == "last":
        raise InputError(
            f"{name}: with `ends` every last item is the same. Choose another `split`."
        )

    def read(source: Source) -> tuple[Events, dict[str, str]]:
        events, description = read_events(source, options, needs_times=by_time)
        return events.with_ends() if ends else events, description

    events, description = read(path)
    if test is not None:
        training = len(events.codes)
        events = events.followed_by(read(test)[0])
        trails = events.hold_out(np.arange(len(events.codes)) >= training, min_count)
    elif test_from is not None:
        times = _times(events, name, "test_from")
        trails = events.hold_out(times >= moment(test_from, times), min_count)
    elif by_time:
        trails = events.hold_out(events.latest(test_share), min_count)
    elif split == "last":
        trails = events.hold_out(np.zeros(len(events.codes), bool), min_count)
    else:
        trails = events.hold_out_trails(folds, test_share, seed, min_count)
        if folds > trails.folds:
            raise InputError(f"{name} has too few trails for {folds} folds.")
    labels = trails.labels
    if rare is not None:
        labels = [RARE if str(label) == str(rare) else label for label in labels]
    used = {"gap": options.get("gap"), "drop_repeats": options.get("drop_repeats"), "ends": ends}
    reading = {
        name: value for name, value in used.items() if value is not None and value is not False
    }
    return dataclasses.replace(
        trails, labels=labels, last=split == "last", reading=reading, description=description
    )


def read_histories(path: Source, **options: Unpack[EventOptions]) -> Trails:
    """Read trails so far, with their `ids`. Unlike those of `read_trails`, all may be one item."""
    events, description = read_events(path, options, needs_steps=False)
    offsets = events.offsets
    ids = None if events.ids is None else events.ids.tolist()
    training = np.full(len(offsets) - 1, TRAIN)
    return Trails(events.codes, offsets, events.labels, training, ids=ids, description=description)


def read_events(
    source: Source, options: EventOptions, *, needs_times: bool = False, needs_steps: bool = True
) -> tuple[Events, dict[str, str]]:
    """The events of one source, in order and cut into trails, and what was read."""
    check_settings(options, EventOptions.__annotations__)
    named = {str(role): str(name) for role, name in (options.get("columns") or {}).items()}
    names = column_names(get_args(Role), named)
    wanted = [
        name
        for role, name in names.items()
        if role in named or role in ("trail", "item", "time", "items")
    ]
    header = find_header(source, wanted, named, options)
    name, layout, gap = header.grid.name, options.get("layout"), options.get("gap")

    by_line = [setting for setting in _LINE_SETTINGS if options.get(setting)]
    is_log = "item" in named or (header.has("trail") and header.has("item"))
    is_table = is_log or named or header.grid.column or options.get("no_header")
    if not (layout or by_line or is_log or named) and (whole := _evident_trails(header)):
        header, named = whole
        is_table = True
    if layout == "lines" or not (layout or is_table):
        events, form = _read_lines(header, options)
        description = {"lines": form}
    elif by_line:
        raise InputError(f"{name} is read as a table, so `{by_line[0]}` has no effect. Remove it.")
    else:
        if "items" in named:
            separator = separator_named(options.get("item_separator"))
            columns = ({"trail": "trail"} if header.has("trail") else {}) | named
            events, table = logs.read_whole(header, columns, separator)
        else:
            timed = needs_times or gap is not None
            in_order = bool(options.get("file_order"))
            events, table = logs.read_log(
                header, names, named, options.get("time_format"), in_order, timed
            )
        description = {"table": table.describe(*(role for role in get_args(Role) if role in table))}
    description["order"] = "as in the file" if events.times is None else f"by {table.names['time']}"

    events = _without_ignored(events, options)
    if gap is not None:
        events = events.cut(pause(gap, _times(events, name, "gap")))
    if options.get("drop_repeats"):
        events = events.without_repeats()
    if events.starts.all() and (needs_steps or not len(events.starts)):
        raise InputError(
            f"{name} has no trail of two or more items, so there is no transition in it. Give a "
            "trail a line, with its `separator`, or a table with the columns trail and item."
        )
    first = events.codes[: min(events.offsets[1], 20)]
    description["first trail"] = some(events.labels[code] for code in first)
    return events, description


def _times(events: Events, name: object, setting: str) -> np.ndarray:
    if events.times is None:
        raise InputError(f"{name} has no time column, which `{setting}` needs.")
    return events.times


def _without_ignored(events: Events, options: EventOptions) -> Events:
    if not (ignore := options.get("ignore")):
        return events
    ignored = set(ignore.split() if isinstance(ignore, str) else map(str, ignore))
    kept = np.array([str(label) not in ignored for label in events.labels], bool)
    return events if kept.all() else events.only(kept[events.codes])


def _evident_trails(header: Header) -> tuple[Header, dict[str, str]] | None:
    """The columns of a table in which each row is plainly one whole trail."""
    if header.grid.separator == SPACES or not (header.grid.column or regularity(header.grid) > 0.5):
        return None
    place = header.place("items") if header.has("items") else logs.whole_trails(header)
    if place is None or logs.time_places(header, list(range(len(header.names)))):
        return None
    ids = header.sample(0)
    if place and len(set(ids)) < len(ids):
        return None  # perhaps events, with a column such as Shoes > Boots
    return header, ({"trail": header.name_of(0)} if place else {}) | {
        "items": header.name_of(place)
    }


def _read_lines(header: Header, options: EventOptions) -> tuple[Events, str]:
    """A trail a line, and a phrase that says how the lines were read."""
    grid, unsure = header.grid, not options.get("layout")
    has_id, has_count = options.get("leading_id"), options.get("trailing_count")
    if not grid.rows:
        raise InputError(f"{header.where} has named columns, so `layout` cannot be lines.")
    may_be_table = unsure and not (has_id or has_count)
    separator = separator_named(options.get("separator"))
    filled = [line.strip() for line in grid.lines if has_content([line.strip()])]
    blocks = None
    if grid.lines and not separator and all(map(lines.BRACKETED.match, filled)):
        whole = text_grid(Path(grid.name), grid.lines, LIST + LIST, options)
        assert whole.rows
        cells = pa.chunked_array([block.values for block in whole.rows(0)], pa.string())
        blocks, form = lines.split_cells(grid.name, cells, None), "printed lists"
    else:
        delimited = grid.separator != SPACES and grid.form != "JSON lists"
        is_arrow = lines.ARROW.search(f" {grid.separator} ")
        if may_be_table and delimited and not is_arrow and regularity(grid) > 0.5:
            raise _table_or_lines(header)
        if grid.lines:
            separator = separator or lines.find_separator(grid.name, grid.lines, "separator")
            grid = text_grid(Path(grid.name), grid.lines, separator, options)
        assert grid.rows
        blocks, form = grid.rows(0), grid.form
    events = lines.gather(blocks, grid.skipped + 1, options.get("comment"))
    found = lines.Lines(grid.name, _without_ignored(events, options))
    if unsure and len(found.events.codes):
        found.check_comments()
    if unsure and not found.events.starts.all():
        if may_be_table and found.is_table():
            raise _table_or_lines(header)
        if not (has_id or has_count) or grid.separator == SPACES:
            found.check_items()
        _check_ends(found, has_id, has_count, grid.separator != SPACES)
    form = f"a trail each, as {form}" + ", after an id" * bool(has_id)
    return _take_ends(found, has_id, has_count), form + ", before a count" * bool(has_count)


def _table_or_lines(header: Header) -> InputError:
    role = "item" if header.has("trail") else "trail"
    return InputError(
        f"{header.missing(role, role, **logs.likely_columns(header))} If each line is one trail, "
        "set `layout` to lines, with `leading_id` if it starts with an id and `skip_rows` if there "
        "is a header."
    )


def _check_ends(
    found: lines.Lines, has_id: bool | None, has_count: bool | None, delimited: bool
) -> None:
    """Refuse a header, and ids or counts that the user has not announced."""
    assert found.events.ids is not None
    if found.has_header() and (delimited or found.has_ids(1)):
        ids = " and `leading_id`" * (not has_id and found.has_ids(1))
        found.refuse(0, f"this looks like a header. Set `skip_rows` to {found.events.ids[0]}{ids}.")
    if not has_id and found.has_ids():
        found.refuse(0, "each line seems to start with an id. Set `leading_id`.")
    if not has_count and found.has_counts():
        found.refuse(0, "each line seems to end in a count. Set `trailing_count`.")


def _take_ends(found: lines.Lines, has_id: bool | None, has_count: bool | None) -> Events:
    """The trails without the id that starts each line, and repeated by the count that ends it."""
    events = found.events
    if not (has_id or has_count):
        return dataclasses.replace(events, ids=None)
    labels, lasts = np.array(events.labels, object), events.offsets[1:] - 1
    keep = ~events.starts if has_id else np.ones(len(events.codes), bool)
    if has_count:
        if (wrong := ~found.matching(r"^\d{1,15}$")[events.codes[lasts]]).any():
            found.refuse(wrong.argmax(), "this line does not end in a count. Add one.")
        keep[lasts] = False
    kept = dataclasses.replace(events, ids=np.arange(len(lasts))).only(keep)
    trail = kept.ids
    kept = dataclasses.replace(
        kept, ids=labels[events.codes[events.starts]][trail] if has_id else None
    )
    return kept.repeated(labels[events.codes[lasts]][trail].astype(np.int64)) if has_count else kept
