"""`chainlab invert`: from visit counts to scores and transitions."""

import functools
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from chainlab.cli import options, plots, reading, targets
from chainlab.cli.options import option
from chainlab.cli.output import say, show_json, show_table, working
from chainlab.errors import InputError
from chainlab.inversion import baselines

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from chainlab.datasets import Graph

_SETTINGS = (
    *("self_loops", "outside", "method", "prior", "power"),
    *("solver", "tol", "epsilon", "max_iterations"),
)
_TABLES = ("scores", "transitions")


@reading.takes(reading.GRAPH)
def invert(
    ctx: typer.Context,
    edges: Annotated[
        Path,
        typer.Argument(
            metavar="EDGES",
            help="A table of source, target and optionally weight. Without VISITS: trails, "
            "from which both are counted.",
        ),
    ],
    visits: Annotated[
        Path | None,
        typer.Argument(
            metavar="VISITS",
            help="A table of node, visits and optionally departures, entrances, exits, label.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        option(
            "Write scores.csv and transitions.csv here.",
            "--output",
            "-o",
            metavar="DIR",
        ),
    ] = None,
    self_loops: Annotated[
        bool, option("For page views: let visitors stay.", "--self-loops")
    ] = False,
    outside: Annotated[
        float | None, option("For page views: the share that come from outside.", metavar="SHARE")
    ] = None,
    method: Annotated[
        str | None, option(f"inversion, or a baseline: {', '.join(baselines.names())}.")
    ] = None,
    prior: Annotated[float | None, option("Strength of a Gamma prior, for small counts.")] = None,
    power: Annotated[float | None, option("p in f = weight * score^p.")] = None,
    solver: Annotated[str | None, option("auto, newton, scaling or slides.")] = None,
    tol: Annotated[float | None, option("Largest relative error of a node's visits.")] = None,
    epsilon: Annotated[float | None, option("The slides' stopping rule.")] = None,
    max_iterations: Annotated[int | None, option("Give up after so many iterations.")] = None,
    format: Annotated[Literal["csv", "parquet"], option("The format of the two tables.")] = "csv",
    top: options.Top = 15,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """Find the scores and transitions that explain a graph's visits.

    \b
    Example:
    chainlab invert links.csv views.csv --outside 0.2 -o inverted
    """
    from chainlab import inversion

    files = [output / f"{name}.{format}" for name in _TABLES] if output else []
    targets.check([edges, visits], plot, *files)
    graph = reading.graph(ctx, edges, visits)
    with working(f"Inverting {len(graph.edges):,} edges"):
        try:
            settings = options.given(ctx, *_SETTINGS)
            fit = inversion.invert(graph, **settings)
        except inversion.InfeasibleError as error:
            message = str(error).replace("(self_loops=True)", "(--self-loops)")
            message = message.replace("(outside=", "(--outside ")
            raise InputError(message + _strays(graph)) from None
    with working("Ranking the nodes"):
        ranking = fit.ranking
    notes = fit.diagnosis.notes()
    for note in notes:
        say(f"Note: {note}")

    writers: dict[Path | None, targets.Writer] = {
        file: functools.partial(_write, table)
        for file, table in zip(files, (ranking, fit.transitions), strict=False)
    }
    writers[plot] = plots.drawing(lambda: _draw(ranking), f"{edges.name}: quality or position?")
    targets.write(writers)
    if json:
        facts = {"solver": fit.solver, "iterations": fit.iterations, "residual": fit.residual}
        assumed = [assumption._asdict() for assumption in fit.assumptions]
        show_json({"assumptions": assumed, **facts, "notes": notes, "scores": ranking})
    else:
        for assumption in fit.assumptions:
            print(textwrap.fill(f"Assumed: {assumption}", 100, subsequent_indent="  "))
        title = (
            f"{len(ranking):,} nodes, best first "
            f"(largest relative error of a node's visits: {fit.residual:.2g})"
        )
        show_table(ranking.head(top), title, first=not fit.assumptions)


def _strays(graph: "Graph") -> str:
    """A sentence on nodes that only the visits name: a misspelling is the likeliest cause."""
    from chainlab.inversion.errors import name_some

    linked = {*graph.edges["source"].unique(), *graph.edges["target"].unique()}
    strays = [node for node in graph.nodes["node"] if node not in linked]
    if not strays:
        return ""
    return f"\nNo edge has {name_some(strays)}. Check that both files spell the nodes alike."


def _write(table: "pd.DataFrame", path: Path) -> None:
    from chainlab.report.tables import write_csv

    with working(f"Writing {path.name}"):
        if path.suffix == ".csv":
            write_csv(table, path)
        else:
            table.to_parquet(path, index=False)


def _draw(ranking: "pd.DataFrame") -> "Figure":
    from chainlab.studies.inversion.figures import draw_ranking

    return draw_ranking(ranking, "")
