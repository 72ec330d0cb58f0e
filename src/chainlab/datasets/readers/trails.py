"""Trails: a trail a line, a table of events, or a table of whole trails."""

import dataclasses
from pathlib import Path
from typing import Literal, Unpack, get_args

import numpy as np

from chainlab.data.trails import RARE, TRAIN, Trails
from chainlab.datasets.description import some
from chainlab.datasets.events import Events, Folds, MinCount, Seed, Share
from chainlab.datasets.labels import look_alikes
from chainlab.datasets.readers import lines, logs, plain
from chainlab.datasets.readers.header import (
    column_names,
    find_header,
)
from chainlab.datasets.readers.options import (
    EventOptions,
    EventRole,
    Source,
    SourceOption,
    check_settings,
)
from chainlab.datasets.readers.times import Moment, Times, moment, pause
from chainlab.errors import InputError

_LINE_SETTINGS = ("leading_id", "trailing_count", "comment")


class NoTimesError(InputError):
    """A setting needs times, which the source does not have."""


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
    roles = get_args(EventRole)
    names = column_names(roles, named)
    layout, gap = options.get("layout"), options.get("gap")
    # Words such as time and items may be items of a trail, so they do not make a line the header.
    wanted = [names[role] for role in names if role in named or role in ("trail", "item")]
    header = find_header(source, [] if layout == "lines" else wanted, named, options)
    name = header.grid.name

    by_line = [setting for setting in _LINE_SETTINGS if options.get(setting)]
    is_log = "item" in named or (header.has("trail") and header.has("item"))
    is_table = is_log or named or header.grid.column or options.get("no_header")
    evident = None if layout or by_line or is_log or named else logs.evident_trails(header)
    table = None
    if layout == "lines" or not (layout or is_table or evident):
        events, form = lines.read_lines(header, options)
    elif by_line:
        raise InputError(f"{name} is read as a table, so `{by_line[0]}` has no effect. Remove it.")
    elif evident or "items" in named:
        events, table = logs.read_whole(*evident or (header, named), options, found=bool(evident))
    else:
        events, table = logs.read_log(header, names, named, options, needs_times or gap is not None)
    description = (
        {"table": table.describe(*filter(table.__contains__, roles))} if table else {"lines": form}
    )
    description["order"] = (
        f"by {table.names['time']}" if table and "time" in table else "as in the file"
    )

    events = events.without(options.get("ignore"))
    if options.get("ignore") != "":
        plain.check_padding(name, events)
    if gap is not None:
        events = events.cut(pause(gap, _times(events, name, "gap")))
    if options.get("drop_repeats"):
        events = events.without_repeats()
    if events.starts.all() and (needs_steps or not len(events.starts)):
        raise InputError(
            f"{name} has no trail of two or more items, so there is no transition in it. Give a "
            "trail a line, with its `separator`, or a table with the columns trail and item. If "
            "one column holds whole trails, name it in `columns`, as in items=NAME."
        )
    first = events.codes[: min(events.offsets[1], 20)]
    description["first trail"] = some(events.labels[code] for code in first)
    return events, description | look_alikes(events.labels)


def _times(events: Events, name: object, setting: str) -> Times:
    if events.times is None:
        raise NoTimesError(f"{name} has no time column, which `{setting}` needs.")
    return events.times
