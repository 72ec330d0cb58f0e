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
from chainlab.datasets.readers.options import SPACES
from chainlab.datasets.readers.sources import LIST
from chainlab.datasets.readers.table import TOTAL, Table
from chainlab.datasets.readers.times import look_like_times, read_times
from chainlab.errors import InputError

_TIME_COLUMNS = ["time", "timestamp", "datetime", "date"]


def evident_trails(header: Header) -> tuple[Header, dict[str, str]] | None:
    """The header and the columns of a table in which each row is plainly one whole trail."""
    if header.grid.separator == SPACES or not (header.grid.column or regularity(header.grid) > 0.5):
        return None
    place = header.place("items") if header.has("items") else whole_trails(header)
    if place is None or time_places(header, list(range(len(header.names)))):
        return None
    for at in range(len(header.names)):
        first, *rest = [cell[-1].isdigit() for cell in header.sample(at)] or [True]
        if not first and len(rest) > 1 and all(rest) and header.grid.rows:
            return None  # a word above numbers: perhaps a second row of the header
    ids, name = header.sample(0), header.names[place]
    if place and len(set(ids)) < len(ids):
        return None  # perhaps events, with a column such as Shoes > Boots
    if header.present and header.grid.rows:
        words = set(re.findall(r"\w+", " ".join(header.sample(place))))
        if items.ARROW.search(name) or items.BRACKETED.match(name) or name in words:
            header = header.as_data()
    columns = {"trail": header.name_of(0)} if place else {}
    return header, columns | {"items": header.name_of(place)}


def time_places(header: Header, places: list[int]) -> list[int]:
    """Those of the `places` whose columns look like times."""
    return [at for at in places if look_like_times(header.names[at], header.sample(at))]


def likely_columns(header: Header) -> dict[str, int]:
    """The places that the roles are likeliest to have, as an example for the user."""
    places = list(range(min(len(header.names), 50)))
    if (whole := whole_trails(header)) is not None:
        return {"items": whole}
    times = time_places(header, places)
    free = [at for at in places if at not in times and header.names[at]]
    found = {}
    for role, pattern in [("trail", "trail|session|case"), ("item", "item|page|activity|event")]:
        found[role] = next((at for at in free if re.search(pattern, key(header.names[at]))), -1)
        free = [at for at in free if at != found[role]]
    found = {role: free.pop(0) if at < 0 and free else max(at, 0) for role, at in found.items()}
    return found | ({"time": times[0]} if times else {})


def whole_trails(header: Header) -> int | None:
    """The place of a column that seems to hold a whole trail in each cell."""
    for place in range(min(len(header.names), 50)):
        cells = header.sample(place)
        if 2 * sum(
            bool(LIST in c or items.ARROW.search(c) or items.BRACKETED.match(c)) for c in cells
        ) > len(cells):
            return place
    if len(header.names) == 2 and header.grid.separator != SPACES:
        ids, trails = header.sample(0), [re.split(r"[\s,;|]+", c) for c in header.sample(1)]
        every = [item for trail in trails for item in trail]
        coded = all(re.search(r"\d", one) for one in ids) and len(set(ids)) == len(ids)
        if coded and len(set(every)) < len(every) > 2 * len(ids) and not time_places(header, [1]):
            return 1
    return None


def read_whole(
    header: Header, names: Mapping[str, str], separator: str | None
) -> tuple[Events, Table]:
    """A trail from each cell of the column `items`, `count` times if that column is named."""
    table = header.read(names, names)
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


def read_log(
    header: Header,
    names: dict[str, str],
    named: Mapping[str, str],
    time_format: str | None,
    file_order: bool,
    needs_times: bool,
) -> tuple[Events, Table]:
    """The events of each `trail`, by `time` or else in the order of the rows.

    Unless the user named the order, any other column of times must agree with it.
    """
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
    rivals = []
    if not file_order and "time" not in named:
        used = [name for role, name in columns.items() if role != "date"]
        rivals = time_places(header, header.unused(used))
    places = {f"rival {at}": header.name_of(at) for at in rivals}
    table = header.read(columns | places, ["trail", "item", *named], **likely_columns(header))

    trail, ids = encode(table.labels("trail"))
    codes, labels = encode(table.labels("item"))
    times = read_times(table, time_format) if "time" in table else None
    events = Events.from_log(trail, np.arange(len(trail), dtype=np.int32), [], times)
    order = events.codes
    for at in rivals:
        agrees = times is not None  # A column that cannot be read is no match for one that can.
        with contextlib.suppress(InputError):
            rival = {"time": table.cells[f"rival {at}"]}
            other = read_times(dataclasses.replace(table, names={"time": ""}, cells=rival), None)[
                order
            ]
            agrees = bool((events.starts[1:] | (other[1:] >= other[:-1])).all())
        if not agrees or (needs_times and times is None):
            second, cure = "their rows", "`file_order`"
            if times is not None:
                second, cure = f'"{time}"', f"`columns` to time={time}"
            raise InputError(
                f'{header.grid.name}: the events may be ordered by "{header.names[at]}" or by '
                f"{second}. Set "
                f"{header.advise(time=at)} for the first. For the second, set {cure}."
            )
    ids, labels = (
        [*map(int, found)] if role in table.integers else found
        for role, found in (("trail", ids), ("item", labels))
    )
    own_ids = np.array(ids, object)[trail[order[events.starts]]]
    return Events(codes[order], labels, events.starts, events.times, own_ids), table
