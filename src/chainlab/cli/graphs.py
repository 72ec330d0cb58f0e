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

    from chainlab.data.graph import Graph
    from chainlab.inversion import Fit

_SETTINGS = (
    *("self_loops", "outside", "method", "prior", "power"),
    *("solver", "tol", "epsilon", "max_iterations"),
)


@reading.takes(reading.GRAPH)
def invert(
    ctx: typer.Context,
    edges: Annotated[
        Path,
        typer.Argument(
            metavar="EDGES",
            help="A table of source, target and optionally weight. Without VISITS: trails, "
            "from which both are counted, or matches as winner, loser.",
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
            "Write scores.csv, transitions.csv and any what_if.csv here.",
            "--output",
            "-o",
            metavar="DIR",
        ),
    ] = None,
    what_if: Annotated[
        Path | None,
        option(
            "A table of change (add or remove), source, target: show the visits after it.",
            metavar="CHANGES",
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
    format: Annotated[Literal["csv", "parquet"], option("The format of those tables.")] = "csv",
    top: options.Top = 15,
    json: options.Json = False,
    plot: options.Plot = None,
) -> None:
    """Find the scores and transitions that explain a graph's visits.

    \b
    Example:
    chainlab invert links.csv views.csv --outside 0.2 -o inverted
    """
    names = ["scores", "transitions", *(["what_if"] if what_if else [])]
    files = {name: output / f"{name}.{format}" for name in names} if output else {}
    targets.check([edges, visits, what_if], plot, *files.values())
    changes = _read_changes(ctx, what_if) if what_if else None
    graph = reading.graph(ctx, edges, visits)
    fit = _fit(ctx, graph)
    notes, tables = fit.diagnosis.notes(), {"transitions": fit.transitions}
    if changes:
        with working("Changing the links"):
            tables["what_if"] = fit.what_if(**changes)
    if output or plot or json or not changes:
        with working("Ranking the nodes"):
            tables["scores"] = _ranking(fit, graph, notes)
    for note in notes:
        say(f"Note: {note}")

    writers: dict[Path | None, targets.Writer] = {
        file: functools.partial(_write, tables[name]) for name, file in files.items()
    }
    title = f"{edges.name}: quality or position?"
    writers[plot] = plots.drawing(lambda: _draw(tables["scores"]), title)
    targets.write(writers)
    if json:
        facts = {"solver": fit.solver, "iterations": fit.iterations, "residual": fit.residual}
        assumed = [assumption._asdict() for assumption in fit.assumptions]
        del tables["transitions"]
        show_json({"assumptions": assumed, **facts, "notes": notes, **tables})
    else:
        _show(fit, tables, top)


def _read_changes(ctx: typer.Context, path: Path) -> dict[str, "pd.DataFrame"]:
    from chainlab.datasets.readers.changes import read_changes

    return read_changes(path, **options.given(ctx, "decimal", "encoding"))


def _fit(ctx: typer.Context, graph: "Graph") -> "Fit":
    from chainlab import inversion

    with working(f"Inverting {len(graph.edges):,} edges"):
        try:
            return inversion.invert(graph, **options.given(ctx, *_SETTINGS))
        except inversion.InfeasibleError as error:
            message = str(error).replace("(self_loops=True)", "(--self-loops)")
            message = message.replace("(outside=", "(--outside ")
            raise InputError(message + _strays(graph)) from None


def _ranking(fit: "Fit", graph: "Graph", notes: list[str]) -> "pd.DataFrame":
    """For matches, the players alone. Advice on those without a rank is added to `notes`."""
    from chainlab.inversion.ranking import ONLY_SENDS

    if "matches" not in graph.description:
        return fit.ranking
    players = fit.ranking[fit.ranking["note"] != ONLY_SENDS]
    if players["rank"].isna().any():
        notes.append("A player who never won or never lost has no rank. --prior 1 ranks them all.")
    return players


def _show(fit: "Fit", tables: dict[str, "pd.DataFrame"], top: int) -> None:
    for assumption in fit.assumptions:
        print(textwrap.fill(f"Assumed: {assumption}", 100, subsequent_indent="  "))
    if "what_if" in tables:
        table = tables["what_if"].assign(change=lambda rows: rows["after"] - rows["before"])
        table = table.sort_values("change", key=lambda by: -by.abs().round(6), kind="stable")
        title = "Visits before and after, with the scores held fixed; largest change first"
    else:
        table = tables["scores"]
        title = (
            f"{len(table):,} nodes, best first "
            f"(largest relative error of a node's visits: {fit.residual:.2g})"
        )
    show_table(table.head(top), title, first=not fit.assumptions)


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
    from chainlab.studies.inversion.summaries import quality

    return draw_ranking(quality(ranking).assign(dataset=""))
