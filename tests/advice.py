"""Reading a file as a user would: by a command, doing what each error says, then by a config."""

import re
import shlex
from pathlib import Path

import typer

from chainlab.cli import reading
from chainlab.data import store
from chainlab.datasets import catalogue
from chainlab.errors import InputError

FLAG = r"""--[a-z-]+(?: to (?:"[^"]*"|\S*[^\s.,]))?"""

app = typer.Typer()


def keep(ctx, data):
    ctx.obj.update(data=data, params=ctx.params)


@app.command()
@reading.takes(reading.SCORES)
def topk(ctx: typer.Context, path: Path):
    keep(ctx, reading.scores(ctx, path))


@app.command()
@reading.takes(reading.TRAILS)
def fit(ctx: typer.Context, path: Path):
    keep(ctx, reading.trails(ctx, path))


@app.command()
@reading.takes(reading.GRAPH)
def invert(ctx: typer.Context, path: Path, visits: Path = typer.Argument(None)):  # noqa: B008
    keep(ctx, reading.graph(ctx, path, visits))


def follow(command):
    """The data, and the errors on the way. An error's first advice is added to the command.

    The same settings in a config must prepare the same data set.
    """
    words, errors, found = shlex.split(command), [], {}
    while not found:
        try:
            app(words, standalone_mode=False, obj=found)
        except InputError as error:
            advice = re.search(rf"[Ss]et ({FLAG}(?: and {FLAG})?)", str(error))
            if not advice or len(errors) == 3:
                raise
            errors.append(str(error))
            words += shlex.split(
                re.sub(r"(--\S+) to ", r"\1=", advice[1]).replace(" and --", " --")
            )
    settings = {name: value for name, value in found["params"].items() if value not in (None, ())}
    if pairs := settings.get("columns"):
        settings["columns"] = dict(pair.split("=") for pair in ",".join(pairs).split(","))
    kind = {"topk": "scores", "fit": "trails", "invert": "graph"}[words[0]]
    entry = catalogue.Entry(format=kind, **settings)
    catalogue.check_entry("mine", entry)
    prepared = catalogue.load("mine", catalogue.Entry(**entry.recipe(kind)), kind)
    store.save(prepared.data, "prepared")
    store.save(found["data"], "read")
    assert Path("prepared").read_bytes() == Path("read").read_bytes()
    assert prepared.description
    return found["data"], errors
