"""Options that several commands share. Each has the name of the library's setting."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from chainlab.errors import InputError


def option(text: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=text, **details)


Columns = Annotated[
    list[str] | None,
    option("The file's own names for the columns.", metavar="ROLE=NAME,..."),
]
Separator = Annotated[
    str | None, option("A character, tab or space. Found if not given.", metavar="MARK")
]
Decimal = Annotated[
    Literal[".", ","] | None, option("The decimal mark, where the file leaves it in doubt.")
]
Encoding = Annotated[
    str | None,
    option("Such as cp1252 or utf-16.", metavar="NAME", show_default="utf-8"),
]

TrailsFile = Annotated[
    Path,
    typer.Argument(
        metavar="TRAILS", help="A trail a line, or a table of trail, item and optionally time."
    ),
]
Layout = Annotated[
    Literal["lines", "table"] | None, option("The form of a file of trails, where it is in doubt.")
]
Gap = Annotated[
    str | None, option("A longer pause, such as 30min, starts a new trail.", metavar="TIME")
]
DropRepeats = Annotated[bool, option("Keep only the first of a run of one item.", "--drop-repeats")]
TimeFormat = Annotated[
    str | None,
    option("Such as %d/%m/%Y %H:%M, or s, ms, us or ns since 1970.", metavar="FORMAT"),
]
TRAIL_SETTINGS = ("layout", "gap", "drop_repeats", "time_format")

Json = Annotated[bool, option("Print the result as JSON.", "--json")]
Plot = Annotated[Path | None, option("Draw the result as .png, .pdf or .svg.", metavar="FILE")]
Top = Annotated[int, option("How many rows to print and draw.", min=1)]


def given(ctx: typer.Context, *names: str) -> dict[str, Any]:
    """Those of the options `names` that the user set. The library has the other defaults."""
    values = {name: ctx.params[name] for name in names}
    return {name: value for name, value in values.items() if not (value is None or value is False)}


def refuse_unused(ctx: typer.Context, names: tuple[str, ...], reason: str) -> None:
    for name in given(ctx, *names):
        raise InputError(f"--{name.replace('_', '-')} has no effect {reason}.")


def reading(ctx: typer.Context, *names: str) -> dict[str, Any]:
    """The keyword arguments for a reader: how the file is written, and the options `names`."""
    columns = {}
    for text in ctx.params["columns"] or ():
        # A comma that no role follows is part of a name, or of a list of star columns.
        for pair in re.split(r",\s*(?=\w+\s*=)", text):
            role, _, name = map(str.strip, pair.partition("="))
            if not name:
                raise InputError(f'--columns takes ROLE=NAME, as in id=Hotel, not "{pair}".')
            columns[role] = name
    return given(ctx, "separator", "decimal", "encoding", *names) | {"columns": columns}
