"""Figures of the inversion study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from chainlab.report import theme

NAMES = {
    "inversion": "Inversion",
    "popularity": "Popularity",
    "uniform": "Uniform",
    "pagerank": "PageRank",
    "temperature": "Temperature",
    "newton": "Newton",
    "scaling": "plain scaling",
    "slides": "the slides' algorithm",
}
COLOURS = theme.colours(list(NAMES))
MOST_POINTS = 3000
NAMED = 5


def _by_dataset(
    table: pd.DataFrame, size: tuple[float, float], **options: Any
) -> tuple[Figure, Iterator[tuple[Any, pd.DataFrame]]]:
    groups = list(table.groupby("dataset", sort=False)) or [("nothing to show", table)]
    figure, panels = theme.panels(len(groups), 2, size, **options)
    for axes, (name, _) in zip(panels, groups, strict=True):
        axes.set_title(name)
    return figure, zip(panels, (rows for _, rows in groups), strict=True)


def _logarithmic(axes: Any, xlabel: str, ylabel: str) -> None:
    """Log scales without minor ticks, which take half the drawing time and crowd short ranges."""
    axes.set(xscale="log", yscale="log", xlabel=xlabel, ylabel=ylabel)
    axes.minorticks_off()
    for axis, (low, high) in [(axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())]:
        if high < 100 * low:
            close = high < 5 * low
            axis.set_major_locator(
                ticker.MaxNLocator(5) if close else ticker.LogLocator(subs=(1, 2, 5))
            )
            axis.set_major_formatter(ticker.FormatStrFormatter("%g"))


def draw_rmse(table: pd.DataFrame) -> Figure:
    figure, panels = _by_dataset(table[table["RMSE"].notna()], (3.8, 1.8))
    for axes, rows in panels:
        places = np.arange(len(rows))
        colours = [COLOURS.get(method, "grey") for method in rows["key"]]
        axes.barh(places, rows["RMSE"], xerr=rows["sd"].fillna(0), color=colours)
        axes.set_yticks(places, rows["method"])
        axes.invert_yaxis()
        axes.grid(False, axis="y")
        axes.set_xlabel("RMSE relative to Popularity")
        if "published" in rows and rows["published"].notna().any():
            label = "published, on the slide's real data"
            axes.plot(rows["published"], places, "D", color=theme.REFERENCE, mfc="w", label=label)
    theme.legend(figure)
    return figure


def draw_convergence(table: pd.DataFrame) -> Figure:
    figure, panels = _by_dataset(table, (3.8, 2.6))
    for axes, rows in panels:
        for solver, trace in rows.groupby("solver", sort=False):
            # An exact fit has error 0, which a log axis cannot show.
            errors = trace[["residual", "total error"]].clip(lower=1e-16)
            style = {"color": COLOURS[solver], "marker": "." if len(trace) < 3 else ""}
            axes.plot(trace["passes"], errors["residual"], label=NAMES[solver], **style)
            axes.plot(trace["passes"], errors["total error"], ":", **style)
        axes.plot([], [], color=theme.REFERENCE, label="worst node")
        axes.plot([], [], ":", color=theme.REFERENCE, label="all nodes")
        _logarithmic(axes, "passes over the edges", "relative error")
    theme.legend(figure)
    return figure


def draw_planted(table: pd.DataFrame) -> Figure:
    figure, panels = _by_dataset(table, (3.8, 3.0))
    for axes, rows in panels:
        logs = np.log(rows[["planted", "visits", "score"]])
        values = np.exp(logs - logs.mean())
        for method, column in [("popularity", "visits"), ("inversion", "score")]:
            style = {"color": COLOURS[method], "label": NAMES[method], "alpha": 0.5, "lw": 0}
            axes.scatter(values["planted"], values[column], s=9, **style)
        ends = [values["planted"].min(), values["planted"].max()] if len(rows) else [1, 10]
        axes.plot(ends, ends, color=theme.REFERENCE, lw=1, label="perfect recovery")
        _logarithmic(axes, "planted score", "fitted score")
    theme.legend(figure)
    return figure


def draw_ranking(ranking: pd.DataFrame, title: str = "") -> Figure:
    """Score against position. Takes `Fit.ranking`, or several with a column `dataset`."""
    table = ranking[ranking["rank"].notna() & (ranking["position"] > 0)]
    if "dataset" not in table:
        table = table.assign(dataset=title)
    figure, panels = _by_dataset(table, (5.4, 3.8))
    for axes, rows in panels:
        if len(rows):
            _scatter_nodes(axes, rows[rows["group"] == rows["group"].min()])
    theme.legend(figure)
    return figure


def _scatter_nodes(axes: Any, nodes: pd.DataFrame) -> None:
    best, busiest = nodes.nsmallest(NAMED, "rank"), nodes.nlargest(NAMED, "visits")
    layers = [
        (nodes.nlargest(MOST_POINTS, "visits"), "#b5b5b5", "others (area: visits)"),
        (busiest, COLOURS["popularity"], "most visited"),
        (best, COLOURS["inversion"], "best ranked"),
    ]
    for rows, colour, label in layers:
        areas = 6 + 110 * rows["visits"] / nodes["visits"].max()
        axes.scatter(rows["position"], rows["score"], areas, colour, lw=0, alpha=0.8, label=label)
    _logarithmic(axes, "position: visits if all scores were equal", "quality: score")
    # Names stand in a column beside the points, in the order of their heights, so none overlap.
    named = nodes.loc[best.index.union(busiest.index)].sort_values("score", ascending=False)
    for place, (_, node) in enumerate(named.iterrows()):
        name = " ".join(str(node.get("label", node["node"])).split())
        axes.annotate(
            name if len(name) <= 22 else f"{name[:21]}…",
            (node["position"], node["score"]),
            (1.03, 0.96 - 0.085 * place),
            textcoords="axes fraction",
            va="center",
            fontsize=8,
            arrowprops={"arrowstyle": "-", "color": "#999999", "lw": 0.5, "relpos": (0, 0.5)},
        )
