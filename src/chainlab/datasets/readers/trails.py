"""Trails: a trail a line, or a table of events."""

import dataclasses
import functools
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from chainlab.data.trails import RARE, Trails
from chainlab.datasets.events import Events, Folds, MinCount, Seed, Share
from chainlab.datasets.labels import encode
from chainlab.datasets.readers import lines, text
from chainlab.datasets.readers.numbers import Decimal
from chainlab.datasets.readers.table import (
    Header,
    Separator,
    character,
    column_names,
    find_header,
    key,
)
from chainlab.datasets.readers.text import Encoding
from chainlab.datasets.readers.times import Gap, Moment, moment, pause, read_times
from chainlab.errors import InputError

Role = Literal["trail", "item", "time"]
Layout = Literal["lines", "table"]

_TIME_COLUMNS = ["time", "timestamp", "datetime", "date"]


def read_trails(
    path: Path,
    *,
    layout: Layout | None = None,
    columns: dict[Role, str] | None = None,
    gap: Gap | None = None,
    drop_repeats: bool = False,
    ends: bool = False,
    min_count: MinCount = 1,
    rare: str | int | None = None,
    test: Path | None = None,
    split: Literal["trail", "time", "last"] | None = None,
    test_from: Moment | None = None,
    test_share: Share = 0.1,
    folds: Folds = 1,
    seed: Seed = 0,
    time_format: str | None = None,
    separator: Separator | None = None,
    decimal: Decimal | None = None,
    encoding: Encoding = "utf-8",
) -> Trails:
    """Read trails, and hold out the file `test`, the latest events or whole trails at random.

    A pause longer than `gap` starts a new trail. `rare` is a label that already stands for the
    rare items.
    """
    by_time = split == "time" or test_from is not None
    if (test is not None) + by_time + (split in ("trail", "last") or folds > 1) > 1:
        raise InputError(
            f"{path}: choose one way to hold data out: a `test` file, a split by time "
            "(`test_from`) or a split by trail (`folds`)."
        )
    read = functools.partial(
        read_events,
        layout=layout,
        columns=columns,
        gap=gap,
        drop_repeats=drop_repeats,
        time_format=time_format,
        separator=separator,
        decimal=decimal,
        encoding=encoding,
    )
    events = read(path).with_ends() if ends else read(path)
    if split == "last":
        none = np.zeros(len(events.codes), bool)
        trails = dataclasses.replace(events.hold_out(none, min_count), last=True)
    elif test is not None:
        training = len(events.codes)
        events = events.followed_by(read(test).with_ends() if ends else read(test))
        trails = events.hold_out(np.arange(len(events.codes)) >= training, min_count)
    elif test_from is not None:
        times = _times(events, path, "test_from")
        trails = events.hold_out(times >= moment(test_from, times), min_count)
    elif by_time:
        trails = events.hold_out(events.latest(test_share), min_count)
    else:
        trails = events.hold_out_trails(folds, test_share, seed, min_count)
        if folds > trails.folds:
            raise InputError(f"{path} has too few trails for {folds} folds.")
    settings = {"gap": gap, "drop_repeats": drop_repeats or None, "ends": ends or None}
    reading = {name: value for name, value in settings.items() if value is not None}
    trails = dataclasses.replace(trails, reading=reading)
    if rare is None:
        return trails
    labels = [RARE if label == str(rare) else label for label in trails.labels]
    return dataclasses.replace(trails, labels=labels)


def read_events(
    path: Path,
    *,
    layout: Layout | None,
    columns: dict[Role, str] | None,
    gap: float | str | None,
    drop_repeats: bool,
    time_format: str | None,
    separator: str | None,
    decimal: str | None,
    encoding: str,
) -> Events:
    """The events of one file, in order and cut into trails."""
    path = Path(path)
    named = {str(role): name for role, name in (columns or {}).items()}
    names = column_names(get_args(Role), named)
    header = find_header(path, names.values(), separator, encoding)
    is_table = named or not header.separator or (header.has("trail") and header.has("item"))
    if layout == "table" or (is_table and layout is None):
        events = _table(header, names, named, time_format, decimal)
    else:
        events = _lines(header, layout, character(separator))
    if gap is not None:
        events = events.cut(pause(gap, _times(events, path, "gap")))
    if drop_repeats:
        events = events.without_repeats()
    if events.starts.all():
        raise InputError(
            f"{path} has no trail of two or more items, so there is no transition in it. Give a "
            "trail a line, or a table with the columns trail and item."
        )
    return events


def _times(events: Events, path: Path, setting: str) -> np.ndarray:
    if events.times is None:
        raise InputError(f"{path} has no time column, which `{setting}` needs.")
    return events.times


def _table(
    header: Header,
    names: dict[str, str],
    named: dict[str, str],
    time_format: str | None,
    decimal: str | None,
) -> Events:
    found = []
    if "time" in names and "time" not in named:
        free = (name for name in _TIME_COLUMNS if name not in map(key, named.values()))
        found = list(filter(header.has, free))
        names = names | {"time": next(iter(found), "time")}
    if header.has("date") and "date" not in map(key, names.values()):
        names = names | {"date": "date"}
    table = header.read(names, ["trail", "item", *named])
    trail, _ = encode(table.labels("trail"))
    codes, labels = encode(table.labels("item"))
    if "time" not in table:
        return Events.from_log(trail, codes, labels)
    times = read_times(table, time_format, decimal)
    if len(found) > 1 and found[0] == "time" and times.dtype.kind != "M":
        # Beside another column of times, a number called "time" is often the time spent.
        raise InputError(
            f'{header.path}: the events may be ordered by "time" or by "{found[1]}". Name one in '
            f"`columns`, as in time={found[1]}."
        )
    return Events.from_log(trail, codes, labels, times)


def _lines(header: Header, layout: str | None, separator: str | None) -> Events:
    if not header.separator:
        raise InputError(f"{header.path} is Parquet, so it must have the columns trail and item.")
    head = text.head(header.path, header.encoding)
    marks = [separator] if separator else [header.separator, text.SPACES]
    if not layout and any(lines.is_rectangular(head, mark) for mark in marks):
        role = "item" if header.has("trail") else "trail"
        raise InputError(
            f"{header.missing(role, role)} If each line is one trail, set `layout` to lines."
        )
    separator = separator or lines.find_separator(header.path, head)
    return lines.read_lines(header.path, separator, header.encoding)
