"""Options that several commands share. Each has the name of the library's setting."""

from pathlib import Path
from typing import Annotated, Any

import typer

from chainlab.errors import InputError


def option(text: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=text, **details)


TrailsFile = Annotated[
    Path,
    typer.Argument(
        metavar="TRAILS", help="A trail a line, or a table of trail, item and optionally time."
    ),
]
Json = Annotated[bool, option("Print the result as JSON.", "--json")]
Plot = Annotated[Path | None, option("Draw the result as .png, .pdf or .svg.", metavar="FILE")]
Top = Annotated[int, option("How many rows to print and draw.", min=1)]


def given(ctx: typer.Context, *names: str) -> dict[str, Any]:
    """Those of the options `names` that the user set. The library has the other defaults."""
    values = {name: ctx.params[name] for name in names}
    # Older releases of typer give () for a repeatable option that is not set.
    return {name: v for name, v in values.items() if not (v is None or v is False or v == ())}


def refuse_unused(ctx: typer.Context, names: tuple[str, ...], reason: str) -> None:
    for name in given(ctx, *names):
        raise InputError(f"--{name.replace('_', '-')} has no effect {reason}.")
