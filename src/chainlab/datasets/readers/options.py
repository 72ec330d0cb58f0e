"""The settings that several readers share. docs/data.md explains each."""

import io
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Literal, Protocol, TypedDict

from pydantic import AfterValidator, Field, GetPydanticSchema

from chainlab.errors import InputError, nearest

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""


class Frame(Protocol):
    """A pandas or polars DataFrame, an Arrow table, or anything else that Arrow can read."""

    def __arrow_c_stream__(self) -> object: ...


Source = str | os.PathLike[str] | Frame
SourceOption = Annotated[Source, GetPydanticSchema(lambda _, schema_of: schema_of(Path))]
"""A setting that takes a path or, in Python, a frame."""


def separator_named(name: str | None) -> str | None:
    """The separator itself, given it or a word for it."""
    mark = {"tab": "\t", r"\t": "\t", "space": SPACES}.get(name or "", name)
    if mark is not None and re.search(r'^$|["\r\n]|^[A-Za-z]{2,}$', mark):
        raise InputError(f'The separator must be one character or more, tab or space: "{name}".')
    return mark


def known_encoding(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise InputError(f'"{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from None
    return encoding


Separator = Annotated[str, AfterValidator(separator_named)]
Encoding = Annotated[str, AfterValidator(known_encoding)]


def _check_gap(gap: float | str) -> float | str:
    from chainlab.datasets.readers.times import check_gap

    return check_gap(gap)


class FileOptions(TypedDict, total=False):
    """How a file is written."""

    separator: Separator | None
    decimal: Literal[".", ","] | None
    encoding: Encoding | None
    no_header: bool | None
    skip_rows: Annotated[int, Field(ge=0)] | None
    sheet: str | None


EventRole = Literal["trail", "item", "time", "date", "items", "count"]


class EventOptions(FileOptions, total=False):
    """How a file of trails is laid out, and how its events become trails."""

    layout: Literal["lines", "table"] | None
    columns: dict[EventRole, str] | None
    time_format: str | None
    file_order: bool | None
    item_separator: Separator | None
    leading_id: bool | None
    trailing_count: bool | None
    comment: str | None
    ignore: str | list[str] | None
    gap: Annotated[float | str, AfterValidator(_check_gap)] | None
    drop_repeats: bool | None


def check_settings(given: Mapping[str, object], valid: Collection[str]) -> None:
    """Refuse a keyword argument that is not among the `valid` ones."""
    for name in given.keys() - set(valid):
        raise InputError(f'There is no setting "{name}". {nearest(name, valid)}')
