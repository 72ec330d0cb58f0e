"""Times: dates and clock times, or plain numbers such as steps or epoch seconds."""

import contextlib
import dataclasses
import datetime
import itertools
import re
import warnings
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format
from pydantic import AfterValidator

from chainlab.datasets.readers.numbers import numbers
from chainlab.datasets.readers.table import Table
from chainlab.errors import InputError

Times = NDArray[Any]
"""Integers, floats or datetimes."""

UNITS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3, "excel": 864e8}
"""The microseconds in each unit of times that are numbers."""
_EXCEL_1970 = 25_569

_NUMBER = re.compile(r"[-+]?\d[\d\s]*([.,]\d*)?([eE][-+]?\d+)?")
CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*\s*([AaPp][Mm])?$")
_ZONED = r":\d\d(?:[.,]\d+)?\s*(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$"
_DATE = re.compile(
    r"\[?([A-Za-z]{3,9},? )?(\d{4}[-/.]\d\d?[-/.]\d|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}(?![.\d])"
    r"|\d\d?[ /-][A-Za-z]{3,9}[ /-]\d\d|[A-Za-z]{3,9} \d\d?,? \d\d[\d:]|\d{8}T\d"
    r"|(19|20)\d\d(-(0\d|1[012])|(0\d|1[012])[0-3]\d(\d{6})?)$)"
)
_STAMP = re.compile(r"\d\d?:\d\d|([6-9]|1\d|20)\d{8}(\d{3}){0,3}([.,]\d+)?$")
_ORDINAL = re.compile(
    r"time|date|stamp|created|\b(ts?|at|when|day|step|pos|position|order|seq\w*)\b"
)
_COUNTER = re.compile(
    r"\b(year|yr|season|quarter|month|week|hour|minute|period|wave|rank|ranking|index|idx|ordinal"
    r"|round|turn|stage|step|pos|position|seq|sequence|(event|hit|visit|click|row) ?n(o|r|um\w*))"
    r"( ?(no|nr|num|number))?\b|^(no|nr|num|number)$"
)
_CURE = "Write times as 2024-01-31 17:05, or give a `time_format` such as %d/%m/%Y %H:%M."


def read_times(table: Table, time_format: str | None) -> Times:
    """The `time` column, as numbers or as UTC datetimes. A bare clock time takes its `date`.

    `time_format` is a `strptime` pattern, or the unit of numbers that count from 1970, or
    excel for a spreadsheet's days.
    """
    cells = table.labels("time")
    if "date" in table and CLOCK.match(cells[0].as_py()):
        cells = pc.binary_join_element_wise(table.labels("date"), cells, " ")
        table = dataclasses.replace(table, cells=table.cells | {"time": cells})
    if time_format in UNITS:
        microseconds = (_numbers(table) - _EXCEL_1970 * (time_format == "excel")) * UNITS[
            time_format
        ]
        table.check(abs(microseconds) > 2.5e17, "time", f"too far from 1970 in {time_format}.")
        return np.rint(microseconds).astype("datetime64[us]")
    if time_format:
        return _parse(table, [time_format])
    first = cells[0].as_py()
    if _NUMBER.fullmatch(first):
        return _numbers(table)
    iso = pc.replace_substring(cells, " UTC", "Z") if first.endswith(" UTC") else cells
    for unit, zone in itertools.product(("us", "ns"), (None, "UTC")):
        with contextlib.suppress(pa.ArrowInvalid):
            iso[:1].cast(pa.timestamp(unit, zone))  # Arrow is slow to fail on a whole column.
            return iso.cast(pa.timestamp(unit, zone)).to_numpy()
    zoned = cells.to_pandas().str.contains(_ZONED).to_numpy()
    table.check(zoned != zoned[0], "time", "but all times or none must have a time zone.")
    if re.match(r"\d{4}[-/.]\d", first):
        return _parse(table, ["ISO8601", _guess(first, dayfirst=False)])
    if CLOCK.match(first):
        cure = "Name the column of days in `columns`, as in date=NAME, or give a `time_format`."
        table.refuse(0, f"{table.names['time']} is {table.show('time', 0)}, with no day. {cure}")
    return _parse(table, [_guess(first, dayfirst) for dayfirst in (False, True)], first)


def pause(gap: float | str, like: Times) -> float | np.timedelta64:
    """`gap` in the terms of the times `like`: a duration such as 30min, or a number."""
    bare = _number(gap)
    if like.dtype.kind != "M":
        if bare is None:
            raise InputError(
                f'The times are plain numbers, so the gap "{gap}" has no meaning. '
                f"{_likely_unit(like)}, or give the gap as a number."
            )
        if bare >= 0:
            return bare
    elif bare is None:
        with contextlib.suppress(ValueError, OverflowError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # pandas would rather have 2D than 2d.
            if (duration := pd.Timedelta(gap)) >= pd.Timedelta(0):
                return duration.to_timedelta64()
    raise InputError(f'The gap "{gap}" is not a length of time. Write it like 90s, 30min or 2h.')


def moment(when: datetime.date | float | str, like: Times) -> float | np.datetime64:
    """`when` in the terms of the times `like`: a date, taken as UTC, or a number."""
    bare = _number(when)
    if like.dtype.kind != "M":
        if bare is not None:
            return bare
        raise InputError(
            f'The times are plain numbers, but test_from is "{when}". {_likely_unit(like)}, or '
            "give a number."
        )
    try:
        return pd.to_datetime(str(when), format="ISO8601", utc=True).to_datetime64()
    except ValueError:
        raise InputError(f'test_from ("{when}") is not a date like 2024-01-31.') from None


def _likely_unit(times: Times) -> str:
    size = abs(float(times[0]))
    if 2e4 < size < 8e4:
        return "Set `time_format` to excel if they are a spreadsheet's days, or to s if seconds"
    unit = ["s", "ms", "us", "ns"][int(np.searchsorted([1e11, 1e14, 1e17], size))]
    return f"Set `time_format` to {unit} if that is their unit (s, ms, us or ns since 1970)"


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()


def may_give_order(name: str, cells: list[str]) -> bool:
    """Whether these are numbers, such as a year or a rank, that order events in some tables."""
    return bool(cells and _COUNTER.search(_words(name)) and all(map(_NUMBER.fullmatch, cells)))


def look_like_times(name: str, cells: list[str]) -> bool:
    """Whether a column with this name and these first cells may give the order of events."""
    words = _words(name)
    if re.search(r"spent|duration|dwell|\bon\b.|\bid$", words):
        return bool(cells) and all(map(_DATE.match, cells))
    is_count = _ORDINAL.search(words) and all(map(_NUMBER.fullmatch, cells))
    stamps = sum(bool(_STAMP.match(cell) or _DATE.match(cell)) for cell in cells)
    return bool(cells) and (bool(is_count) or 2 * stamps > len(cells))


def _times_like(value: object) -> Times:
    """Times of the kind that `value` suits, by which to check it before any file is read."""
    return np.empty(0, "datetime64[us]" if _number(value) is None else float)


def check_gap(gap: float | str) -> float | str:
    pause(gap, _times_like(gap))
    return gap


def _check_moment(when: datetime.date | float | str) -> datetime.date | float | str:
    moment(when, _times_like(when))
    return when


Moment = Annotated[float | datetime.datetime | datetime.date | str, AfterValidator(_check_moment)]


def _number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None


def _numbers(table: Table) -> NDArray[np.int64] | NDArray[np.float64]:
    with contextlib.suppress(pa.ArrowInvalid):  # A float cannot tell nanoseconds apart.
        return table.cells["time"].cast(pa.int64()).to_numpy()
    return numbers(table, ["time"])["time"]


def _guess(example: str, dayfirst: bool) -> str | None:
    # pandas knows a 12-hour clock only by an hour that is the same on both clocks.
    example = re.sub(r"(?i)\d\d?(:[\d:.]+\s*)[AP]M", r"10\1AM", example)
    # Nor does it know a year of two digits.
    example, short = re.subn(r"^(\d\d?[-/. ]\w+[-/. ])(\d\d)\b", r"\g<1>20\2", example)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns when the example settles `dayfirst`.
        pattern = guess_datetime_format(example, dayfirst)
    return pattern.replace("%Y", "%y") if pattern and short else pattern


def _parse(table: Table, formats: list[str | None], example: str = "") -> Times:
    """The times under the format that all fit. With an `example`, such formats must agree."""
    cells = table.cells["time"].to_pandas()
    cells = cells.mask(cells.isin(["now", "today"]))  # pandas would look at the clock.
    readings = []
    for pattern in dict.fromkeys(filter(None, formats)):
        try:
            parsed = pd.to_datetime(cells, format=pattern, utc=True, errors="coerce")
        except (ValueError, re.error) as error:
            raise InputError(f'The time_format "{pattern}" is not valid: {error}') from None
        readings.append(parsed.dt.tz_localize(None).to_numpy("datetime64[us]"))
    readings.sort(key=lambda reading: np.isnat(reading).sum())
    unread = np.isnat(readings[0]) if readings else np.ones(1, bool)
    table.check(unread, "time", f"which cannot be read as a time. {_CURE}")
    if example and not np.isnat(readings[-1]).any():
        differ = readings[0] != readings[-1]
        cure = f'Set `time_format` to "{formats[1]}" or "{formats[0]}".'
        table.check(differ, "time", f"which may have the day or the month first. {cure}")
    return readings[0]
