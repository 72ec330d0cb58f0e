"""Times: dates and clock times, or plain numbers such as steps or epoch seconds."""

import contextlib
import dataclasses
import datetime
import re
import warnings
from typing import Annotated

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format
from pydantic import AfterValidator

from chainlab.datasets.readers.numbers import numbers
from chainlab.datasets.readers.table import Table
from chainlab.errors import InputError

EPOCH_UNITS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}

_NUMBER = re.compile(r"[-+]?\d[\d\s]*([.,]\d*)?([eE][-+]?\d+)?")
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*\s*([AaPp][Mm])?$")
_ZONED = r":\d\d(?:[.,]\d+)?\s*(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$"
_CURE = "Write times as 2024-01-31 17:05, or give a `time_format` such as %d/%m/%Y %H:%M."


def read_times(table: Table, time_format: str | None, decimal: str | None) -> np.ndarray:
    """The `time` column, as numbers or as UTC datetimes. A bare clock time takes its `date`.

    `time_format` is a `strptime` pattern, or the unit of numbers that count from 1970.
    """
    cells = table.labels("time")
    if "date" in table and _CLOCK.match(cells[0].as_py()):
        cells = pc.binary_join_element_wise(table.labels("date"), cells, " ")
        table = dataclasses.replace(table, cells=table.cells | {"time": cells})
    if time_format in EPOCH_UNITS:
        microseconds = _numbers(table, decimal) * EPOCH_UNITS[time_format]
        table.check(abs(microseconds) > 2.5e17, "time", f"too far from 1970 in {time_format}.")
        return np.rint(microseconds).astype("datetime64[us]")
    if time_format:
        return _parse(table, [time_format])
    first = cells[0].as_py()
    if _NUMBER.fullmatch(first):
        return _numbers(table, decimal)
    for zone in (None, "UTC"):
        with contextlib.suppress(pa.ArrowInvalid):
            return cells.cast(pa.timestamp("us", zone)).to_numpy()
    zoned = cells.to_pandas().str.contains(_ZONED).to_numpy()
    table.check(zoned != zoned[0], "time", "but all times or none must have a time zone.")
    if re.match(r"\d{4}[-/.]\d", first):
        return _parse(table, ["ISO8601", _guess(first, dayfirst=False)])
    return _parse(table, [_guess(first, dayfirst) for dayfirst in (False, True)], first)


def pause(gap: float | str, like: np.ndarray) -> float | np.timedelta64:
    """`gap` in the terms of the times `like`: a duration such as 30min, or a number."""
    bare = _number(gap)
    if like.dtype.kind != "M":
        if bare is None:
            raise InputError(
                f'The times are plain numbers, so the gap "{gap}" has no meaning. Give a number, '
                f"or set `time_format` to their unit since 1970: {', '.join(EPOCH_UNITS)}."
            )
        if bare >= 0:
            return bare
    elif bare is None:
        with contextlib.suppress(ValueError, OverflowError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # pandas would rather have 2D than 2d.
            if (duration := pd.Timedelta(gap)) >= pd.Timedelta(0):
                return duration.to_timedelta64()
    raise InputError(f'The gap "{gap}" is not a length of time. Write it like 90s, 30min or 2h.')


def moment(when: datetime.date | float | str, like: np.ndarray) -> float | np.datetime64:
    """`when` in the terms of the times `like`: a date, taken as UTC, or a number."""
    bare = _number(when)
    if like.dtype.kind != "M":
        if bare is not None:
            return bare
        raise InputError(f'The times are plain numbers, so test_from ("{when}") must be one too.')
    try:
        return pd.to_datetime(str(when), format="ISO8601", utc=True).to_datetime64()
    except ValueError:
        raise InputError(f'test_from ("{when}") is not a date like 2024-01-31.') from None


def _times_like(value: object) -> np.ndarray:
    """Times of the kind that `value` suits, by which to check it before any file is read."""
    return np.empty(0, "datetime64[us]" if _number(value) is None else float)


def _check_gap(gap: float | str) -> float | str:
    pause(gap, _times_like(gap))
    return gap


def _check_moment(when: datetime.date | float | str) -> datetime.date | float | str:
    moment(when, _times_like(when))
    return when


Gap = Annotated[float | str, AfterValidator(_check_gap)]
Moment = Annotated[float | datetime.datetime | datetime.date | str, AfterValidator(_check_moment)]


def _number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None


def _numbers(table: Table, decimal: str | None) -> np.ndarray:
    with contextlib.suppress(pa.ArrowInvalid):  # A float cannot tell nanoseconds apart.
        return table.cells["time"].cast(pa.int64()).to_numpy()
    return numbers(table, ["time"], decimal)["time"]


def _guess(example: str, dayfirst: bool) -> str | None:
    # pandas knows a 12-hour clock only by an hour that is the same on both clocks.
    example = re.sub(r"(?i)\d\d?(:[\d:.]+\s*)[AP]M", r"10\1AM", example)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns when the example settles `dayfirst`.
        return guess_datetime_format(example, dayfirst)


def _parse(table: Table, formats: list[str | None], example: str = "") -> np.ndarray:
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
        table.check(differ, "time", f"which may have the day or the month first. {_CURE}")
    return readings[0]
