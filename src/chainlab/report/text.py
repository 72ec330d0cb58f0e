"""Numbers, labels and table cells as text for people to read."""

import math
import re
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain_number(value: float, zeros: bool = False) -> str:
    """`value` in ASCII, to four significant digits; from 1,000 up, to the unit.

    `zeros` keeps trailing zeros, so that the numbers of a column line up.
    """
    if isinstance(value, Integral):
        return f"{value:,}"
    if 999.95 <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return format(value, "#.4g" if zeros else ".4g") if value else "0"


def typeset(plain: str) -> str:
    """A `plain_number` with a power of ten in place of its exponent."""
    digits, _, power = plain.replace("inf", "∞").partition("e")
    return (
        f"{digits}\N{MULTIPLICATION SIGN}10{str(int(power)).translate(_RAISED)}"
        if power
        else digits
    )


def number(value: float) -> str:
    """A number as the report writes it.

    >>> number(0.123456), number(12345.6), number(0.00002)[-4:]
    ('0.1235', '12,346', '10⁻⁵')
    """
    return typeset(plain_number(value))


def shorten(label: object, most: int) -> str:
    """`label` in at most `most` characters, ending in an ellipsis if it was cut."""
    text = str(label)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str]) -> str:
    """`names` as a phrase, with a numbered series such as a1, a2, a3, a4 as "a1 to a4"."""
    series: list[list[str]] = []
    for name in names:
        last = re.fullmatch(r"(.*?)(\d+)", series[-1][-1]) if series else None
        if last and name == f"{last[1]}{int(last[2]) + 1}":
            series[-1].append(name)
        else:
            series.append([name])
    parts = [part for s in series for part in ([f"{s[0]} to {s[-1]}"] if len(s) > 3 else s)]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def numeric(table: pd.DataFrame) -> list[bool]:
    """Which columns to align to the right."""
    return [is_number(column) for _, column in table.items()]


def cell(value: Any) -> str:
    """Any value on one line, a number as a `plain_number`."""
    if isinstance(value, str):
        return " ".join(value.splitlines())
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return plain_number(value) if isinstance(value, int | float) else cell(str(value))


def _aligned(column: pd.Series) -> list[str]:
    """A column of numbers. If none has more than three decimals, none gains a digit."""
    values = column.astype(float)
    present = values.dropna()
    for decimals in range(4):
        if (present.round(decimals) == present).all() and (present.abs() < 1e12).all():
            return ["" if math.isnan(v) else f"{v + 0.0:,.{decimals}f}" for v in values.tolist()]
    if column.dtype.kind in "iu":
        return list(map(cell, column.tolist()))
    return ["" if math.isnan(v) else plain_number(v, zeros=True) for v in values.tolist()]


def cells(
    table: pd.DataFrame, escape: Callable[[str], str] = str, style: Callable[[str], str] = typeset
) -> list[tuple[str, ...]]:
    """The header and the rows. Text goes through `escape`, each `plain_number` through `style`."""
    columns = [
        [escape(cell(str(name))), *map(style, _aligned(column))]
        if is_number(column)
        else [escape(cell(value)) for value in (str(name), *column.tolist())]
        for name, column in table.items()
    ]
    return list(zip(*columns, strict=True))
