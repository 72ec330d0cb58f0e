"""A table of events, or of whole trails, put in order."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping

import numpy as np

from chainlab.datasets.events import Events
from chainlab.datasets.labels import encode
from chainlab.datasets.readers import items
from chainlab.datasets.readers.header import Header, key, regularity
from chainlab.datasets.readers.numbers import numbers
from chainlab.datasets.readers.options import SPACES, EventOptions, separator_named
from chainlab.datasets.readers.table import TOTAL, Table
from chainlab.datasets.readers.times import CLOCK, look_like_times, may_give_order, read_times
from chainlab.errors import InputError

_TIME_COLUMNS = ["time", "timestamp", "datetime", "date"]
_COUNT = re.compile(r"n|counts?|freq(uency)?|weight|occurrences|sessions|users")


def evident_trails(header: Header) -> tuple[Header, dict[str, str]] | None:
    """The header and the columns of a table in which each row is plainly one whole trail."""
    if header.grid.separator == SPACES or not (header.grid.column or regularity(header.grid) > 0.5):
        return None
    places = [header.place("items") or 0] if header.has("items") else whole_trails(header)
    if len(places) != 1 or time_places(header, list(range(len(header.names)))):
        return None
    (place,) = places
    for at in range(len(header.names)):
        first, *rest = [cell[-1].isdigit() for cell in header.sample(at)] or [True]
        if not first and len(rest) > 1 and all(rest) and header.grid.rows:
            return None  # a word above numbers: perhaps a second row of the header
    ids, name = header.sample(0), header.names[place]
    if place and len(set(ids)) < len(ids):
        return None  # perhaps events, with a column such as Shoes > Boots
    if header.present and header.grid.rows:
        words = set(re.findall(r"\w+", " ".join(header.sample(place))))
        if items.has_several(name) or words & set(re.findall(r"\w+", name)):
            header = header.as_data()
    columns = {"trail": header.name_of(0)} if place else {}
    return header, columns | {"items": header.name_of(place)}


def time_places(header: Header, places: list[int]) -> list[int]:
    """Those of the `places` whose columns look like times."""
    return [at for at in places if look_like_times(header.names[at], header.sample(at))]


def likely_columns(header: Header) -> dict[str, int]:
    """The places that the roles are likeliest to have, as an example for the user."""
    places = list(range(min(len(header.names), 50)))
    times = time_places(header, places)
    if not times and (whole := whole_trails(header)):
        return {"items": whole[0]}
    free = [at for at in places if at not in times and header.names[at]]
    found = {}
    for role, pattern in [("trail", "trail|session|case"), ("item", "item|page|activity|event")]:
        found[role] = next((at for at in free if re.search(pattern, key(header.names[at]))), -1)
        free = [at for at in free if at != found[role]]
    found = {role: free.pop(0) if at < 0 and free else max(at, 0) for role, at in found.items()}
    return found | ({"time": times[0]} if times else {})


def whole_trails(header: Header) -> list[int]:
    """The places of the columns that seem to hold a whole trail in each cell.

    Lists and arrows show that. Mere words do if they recur and nothing else but numbers does.
    """
    samples = [header.sample(place) for place in range(min(len(header.names), 50))]
    marked = [
        place
        for place, cells in enumerate(samples)
        if 2 * sum(map(items.has_several, cells)) > len(cells)
    ]
    if marked or header.grid.separator == SPACES or len(set(samples[0])) < len(samples[0]):
        return marked
    worded = [at for at, cells in enumerate(samples) if at and re.search(r"[^\d.]", "".join(cells))]
    if len(worded) != 1 or time_places(header, list(range(len(samples)))):
        return []
    words = [word for cell in samples[worded[0]] for word in re.split(r"[\s,;|]+", cell)]
    are_several = len(set(words)) < len(words) >= 2 * len(samples[0])
    return worded if are_several and set(words).isdisjoint(" ".join(samples[0]).split()) else []


def read_whole(
    header: Header, named: Mapping[str, str], options: EventOptions, *, found: bool
) -> tuple[Events, Table]:
    """A trail from each cell of the column `items`, `count` times if that column is named.

    If the columns were `found` and not named by the user, the trails' ids must not repeat, and
    no other column may look like a count.
    """
    names = ({"trail": "trail"} if header.has("trail") else {}) | dict(named)
    table = header.read(names, names)
    if found and "trail" in table and len(table.cells["trail"].unique()) < len(table.rows):
        place = header.place(names["items"]) or 0
        raise InputError(
            f"{header.grid.name}: {table.names['trail']} repeats, so a row may be an event or a "
            f"whole trail. For events, set {header.advise(trail=0, item=place)}. For whole trails, "
            f"set {header.advise(items=place)}."
        )
    for at in header.unused(names.values()) if found else ():
        is_named = not header.present or _COUNT.fullmatch(key(header.names[at]))
        if is_named and all(map(str.isdecimal, header.sample(at) or [""])):
            place = header.place(names["items"]) or 0
            raise InputError(
                f"{header.grid.name}: {header.names[at]} may say how often each trail was taken. "
                f"If so, set {header.advise(items=place, count=at)}. If not, set "
                f"{header.advise(items=place)}."
            )
    separator = separator_named(options.get("item_separator"))
    events = items.gather(items.split_cells(header.grid.name, table.labels("items"), separator), 0)
    rows = events.ids
    last = table.cells["items"][-1].as_py()
    if TOTAL.fullmatch(last) and np.count_nonzero(events.codes == events.codes[-1]) == 1:
        table.refuse(-1, "this looks like a total row. Remove it.")
    ids = table.series("trail").to_numpy()[rows] if "trail" in table else None
    events = dataclasses.replace(events, ids=ids)
    if "items" in table.integers:
        events = dataclasses.replace(events, labels=list(map(int, events.labels)))
    if "count" in table:
        counts = numbers(table, ["count"], counts=True)["count"]
        table.check(~(counts >= 0) | (counts % 1 > 0), "count", "but must be a whole number.")
        events = events.repeated(counts[rows])
    return events, table


def _days_for_clock(header: Header, time: str) -> dict[str, str]:
    """The only other column of times, as the `date`, if `time` holds bare clock times."""
    others = time_places(header, header.unused([time]))
    is_clock = all(map(CLOCK.match, header.sample(header.place(time) or 0)))
    return {"date": header.name_of(others[0])} if is_clock and len(others) == 1 else {}


def read_log(
    header: Header,
    names: dict[str, str],
    named: Mapping[str, str],
    options: EventOptions,
    needs_times: bool,
) -> tuple[Events, Table]:
    """The events of each `trail`, by `time` or else in the order of the rows.

    Unless the user named the order, any other column of times must agree with it.
    """
    file_order = options.get("file_order")
    if file_order and "time" in named:
        raise InputError(f"{header.grid.name}: set `file_order` or name a time column, not both.")
    columns: dict[str, str] = {
        role: names[role] for role in ("trail", "item", "date") if role in names
    }
    free = (name for name in _TIME_COLUMNS if name not in map(key, named.values()))
    time = named.get("time") or next(filter(header.has, free), None)
    if file_order or time is None or key(time) == key(columns.get("date", "")):
        columns.pop("date", None)
    if time and not file_order:
        columns["time"] = time
    if time and not file_order and header.has(time) and not header.has(columns.get("date", "date")):
        columns |= _days_for_clock(header, time)
    rivals, timed = [], []
    if not file_order and "time" not in named:
        used = [name for role, name in columns.items() if role != "date"]
        unused = header.unused(used)
        timed = time_places(header, unused)
        counters = [at for at in unused if may_give_order(header.names[at], header.sample(at))]
        rivals = list(dict.fromkeys(timed + counters))
    places = {f"rival {at}": header.name_of(at) for at in rivals}
    table = header.read(columns | places, ["trail", "item", *named], **likely_columns(header))

    trail, ids = encode(table.labels("trail"))
    codes, labels = encode(table.labels("item"))
    times = read_times(table, options.get("time_format")) if "time" in table else None
    events = Events.from_log(trail, np.arange(len(trail), dtype=np.int32), [], times)
    order = events.codes
    for at in rivals:
        agrees = times is not None  # A column that cannot be read is no match for one that can.
        with contextlib.suppress(InputError):
            rival = {"time": table.cells[f"rival {at}"]}
            other = read_times(dataclasses.replace(table, names={"time": ""}, cells=rival), None)[
                order
            ]
            fits = events.starts[1:] | (other[1:] >= other[:-1])
            if times is not None and (
                at not in timed or times.dtype.kind == "M" != other.dtype.kind
            ):
                fits |= times[order[1:]] != times[order[:-1]]  # Mere numbers only break ties.
            agrees = bool(fits.all())
        if not agrees or (needs_times and times is None):
            name, second, cure = header.names[at] or "the index", "their rows", "`file_order`"
            if times is not None:
                second, cure = f'"{time}"', f"`columns` to time={time}"
            raise InputError(
                f'{header.grid.name}: the events may be ordered by "{name}" or by '
                f"{second}. Set "
                f"{header.advise(time=at)} for the first. For the second, set {cure}."
            )
    if "trail" in table.integers:
        ids = list(map(int, ids))
    if "item" in table.integers:
        labels = list(map(int, labels))
    own_ids = np.array(ids, object)[trail[order[events.starts]]]
    return Events(codes[order], labels, events.starts, events.times, own_ids), table
