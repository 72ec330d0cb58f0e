"""How commands read their input: the options, declared once, and the account of what was read.

Each option has the name of the reader's setting.
"""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from chainlab.cli import options
from chainlab.cli.options import option
from chainlab.cli.output import printable, say, working
from chainlab.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from chainlab.data.graph import Graph
    from chainlab.data.trails import Trails

Data = TypeVar("Data", "pd.DataFrame", "Trails", "Graph")
Result = TypeVar("Result")
Command = Callable[..., None]

_DESCRIPTION = "chainlab.description"


def _text(meaning: str, metavar: str, **details: object) -> object:
    return Annotated[str | None, option(meaning, metavar=metavar, **details)]


def _flag(name: str, meaning: str) -> object:
    return Annotated[bool | None, option(meaning, name)]


_FILE: dict[str, object] = {
    "columns": Annotated[
        list[str] | None,
        option("The file's own names for the columns.", metavar="ROLE=NAME,..."),
    ],
    "separator": _text("Such as ; or :: or tab or space. Found if not given.", "MARK"),
    "decimal": Annotated[
        Literal[".", ","] | None, option("The decimal mark, where the file leaves it in doubt.")
    ],
    "encoding": _text("Such as cp1252 or utf-16.", "NAME", show_default="utf-8"),
    "no_header": _flag("--no-header", "The first row is data; --columns go by position, from 1."),
    "skip_rows": Annotated[int | None, option("Rows to skip at the top.", min=0)],
    "sheet": _text("The sheet of a workbook that has several.", "NAME"),
}
_EVENTS: dict[str, object] = {
    "layout": Annotated[
        Literal["lines", "table"] | None,
        option("The form of a file of trails, where it is in doubt."),
    ],
    "gap": _text("A longer pause, such as 30min, starts a new trail.", "TIME"),
    "drop_repeats": _flag("--drop-repeats", "Keep only the first of a run of one item."),
    "time_format": _text("Such as %d/%m/%Y %H:%M, excel, or s, ms, us or ns since 1970.", "FORMAT"),
    "file_order": _flag("--file-order", "The rows are in order, whatever their times say."),
    "item_separator": _text("Between the items of a column of whole trails.", "MARK"),
    "leading_id": _flag("--leading-id", "Each line starts with its trail's id."),
    "trailing_count": _flag("--trailing-count", "Each line ends in how often its trail occurred."),
    "comment": _text("What opens a comment among lines of trails.", "MARK"),
    "ignore": _text("Items to leave out, with spaces between them.", "ITEMS"),
}
_EDGES: dict[str, object] = {
    "undirected": _flag("--undirected", "Every edge runs both ways."),
    "visits_encoding": _text("The encoding of VISITS, if it is another.", "NAME"),
    "visits_sheet": _text("The sheet of VISITS.", "NAME"),
}

SCORES = {
    "level": Annotated[
        float | None,
        option("lower and upper are a confidence interval, such as 0.95; 1 for hard bounds."),
    ],
    "draws": _flag("--draws", "Each row is a joint draw, and each column an object."),
    "skip_missing": _flag("--skip-missing", "Leave out the rows that lack a score."),
    "prior": Annotated[
        float | None, option("Imagined votes for each outcome or star.", show_default="1")
    ],
} | _FILE
HISTORIES = _EVENTS | _FILE
TRAILS = {
    "ends": _flag("--ends", "Add the item <end> to each trail, so a model can say that it stops.")
} | HISTORIES
GRAPH = _EDGES | HISTORIES


def takes(group: Mapping[str, object]) -> Callable[[Command], Command]:
    """Add a group of options to a command, and follow its result with what was read.

    The command takes a `ctx`, in which the functions below find the options' values.
    """

    def add(command: Command) -> Command:
        @functools.wraps(command)
        def run(ctx: typer.Context, **arguments: object) -> None:
            command(ctx, **{name: value for name, value in arguments.items() if name not in group})
            for topic, fact in ctx.meta.get(_DESCRIPTION, {}).items():
                say(f"Read {topic}: {printable(fact)}")

        own = inspect.signature(command)
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in group.items()
        ]
        vars(run)["__signature__"] = own.replace(parameters=[*own.parameters.values(), *added])
        return run

    return add


def scores(ctx: typer.Context, path: Path) -> "pd.DataFrame":
    """The table of scores, for a command that takes `SCORES`."""
    from chainlab.datasets import read_scores

    frame = _read(ctx, read_scores, path, _settings(ctx, SCORES))
    if "a" not in frame or frame.attrs.get("draws"):
        options.refuse_unused(ctx, ("prior",), "without votes or stars")
    return frame


def trails(ctx: typer.Context, path: Path, *names: str, **defaults: object) -> "Trails":
    """The trails, for a command that takes `TRAILS`.

    `names` are further options of the command that the reader takes. `defaults` stand in for
    options that the user did not set.
    """
    from chainlab.datasets import read_trails

    return _read_trails(ctx, read_trails, path, _settings(ctx, [*TRAILS, *names]), defaults)


def histories(ctx: typer.Context, path: Path, **defaults: object) -> "Trails":
    """Trails so far, with their `ids`, for a command that takes `HISTORIES`."""
    from chainlab.datasets.readers.trails import read_histories

    defaults.pop("ends", None)  # These trails go on.
    return _read_trails(ctx, read_histories, path, _settings(ctx, HISTORIES), defaults)


def _read_trails(
    ctx: typer.Context,
    reader: Callable[..., "Trails"],
    path: Path,
    settings: dict[str, object],
    defaults: dict[str, object],
) -> "Trails":
    from chainlab.datasets.readers.trails import NoTimesError

    with contextlib.suppress(NoTimesError):
        return _read(ctx, reader, path, defaults | settings)
    # A model's own gap does not apply to trails that have no times.
    return _read(ctx, reader, path, defaults | {"gap": None} | settings)


def graph(ctx: typer.Context, path: Path, visits: Path | None) -> "Graph":
    """The graph, for a command that takes `GRAPH`."""
    from chainlab.datasets import read_clicks, read_graph
    from chainlab.datasets.readers.graphs import kind_of_table

    settings = _settings(ctx, GRAPH)
    kind = "edges" if visits else _explained(ctx, kind_of_table, path, settings)
    if kind == "edges" and not visits:
        raise InputError(f"{path} lists edges, so a second file must give the VISITS.")
    if not visits:
        options.refuse_unused(ctx, tuple(_EDGES), "without VISITS")
    if kind is None:
        try:
            return _read(ctx, read_clicks, path, settings)
        except InputError as error:
            edges = (
                " If each row is an edge, give the VISITS too, and source and target as columns."
            )
            raise InputError(f"{error}{edges * ('item=' in str(error))}") from None
    options.refuse_unused(ctx, tuple(_EVENTS), f"on a table of {kind}")
    return _read(ctx, read_graph, path, settings | {"visits": visits})


def _settings(ctx: typer.Context, names: Mapping[str, object] | list[str]) -> dict[str, Any]:
    """The keyword arguments for a reader: those of the options `names` that the user set."""
    settings = options.given(ctx, *names)
    if texts := settings.pop("columns", None):
        # A comma that no role follows is part of a name, or of a list of star columns.
        pairs = [pair for text in texts for pair in re.split(r",\s*(?=\w+\s*=)", text)]
        settings["columns"] = dict(map(_role_and_name, pairs))
    return settings


def _role_and_name(pair: str) -> tuple[str, str]:
    role, _, name = map(str.strip, pair.partition("="))
    if not name:
        raise InputError(f'--columns takes ROLE=NAME, as in id=Hotel, not "{pair}".')
    return role, name


def _read(
    ctx: typer.Context, reader: Callable[..., Data], path: Path, settings: Mapping[str, object]
) -> Data:
    """Run a reader, and note what it read."""
    from chainlab.datasets.description import description_of

    data = _explained(ctx, reader, path, settings)
    ctx.meta[_DESCRIPTION] = description_of(data)
    return data


def _explained(
    ctx: typer.Context, reader: Callable[..., Result], path: Path, settings: Mapping[str, object]
) -> Result:
    """Run a reader, whose errors then name the settings as this command spells them."""
    try:
        with working(f"Reading {path}"):
            return reader(path, **settings)
    except InputError as error:
        message = str(error)
        for name in ctx.params:
            message = message.replace(f"`{name}`", f"--{name.replace('_', '-')}")
        raise type(error)(message) from None
