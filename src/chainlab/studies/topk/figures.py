"""The top-k study's figures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from chainlab.report import theme

SAMPLERS = ("Soliman", "Swap", "SwapEXP", "ReSample", "ReSampleEXP", "ReSampleAll")
_REFERENCE = {"color": theme.REFERENCE, "linestyle": "--", "linewidth": 0.9, "zorder": 3}
_HIGHEST_RHAT = 100
_LOWEST_SHARE = 0.01


def _by_dataset(table: pd.DataFrame, **options: Any) -> tuple[Figure, Iterator[tuple[Any, Any]]]:
    """A panel for each data set, five to a row as in the paper, with its rows of `table`."""
    groups = dict(list(table.groupby("dataset", sort=False)))
    size = (2.5, 1.9) if len(groups) > 3 else (3.4, 2.8)
    figure, panels = theme.panels(len(groups), 5, size, **options)
    for axes, name in zip(panels, groups, strict=True):
        axes.set_title(name)
    return figure, zip(panels, groups.values(), strict=True)


def _lines(axes: Any, table: pd.DataFrame, x: str, y: str) -> None:
    """Each sampler's mean in a band, against a logarithmic `x`."""
    colours = theme.colours(SAMPLERS, table["sampler"])
    for name, rows in table.groupby("sampler", sort=False):
        axes.plot(rows[x], rows[y], color=colours[name], label=name, linewidth=1.3)
        band = rows[x], rows["lowest"], rows["highest"]
        axes.fill_between(*band, color=colours[name], alpha=0.18, linewidth=0)
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def _finish(figure: Figure, x: str, y: str = "") -> Figure:
    """Label the lowest panel of each column, which leaves the figure's foot to the legend."""
    lowest = {axes.get_subplotspec().colspan.start: axes for axes in figure.axes}  # type: ignore[union-attr]
    for axes in lowest.values():
        axes.set_xlabel(x)
        axes.tick_params(labelbottom=True)
    if y:
        figure.supylabel(y)
    theme.legend(figure)
    return figure


def curves(table: pd.DataFrame) -> Figure:
    """Figures 2 to 4."""
    figure, panels = _by_dataset(table, sharex=True)
    for axes, rows in panels:
        _lines(axes, rows, "step", "probability")
        axes.axhline(rows["optimum"].iloc[0], label="optimum", **_REFERENCE)
        axes.set_ylim(0, 1.08 * rows[["highest", "optimum"]].max(axis=None) or None)
        axes.locator_params(axis="y", nbins=4)
        axes.yaxis.set_major_formatter(lambda y, _: f"{y:.3g}".replace("e-0", "e-"))
    return _finish(figure, "steps of each chain", "best probability so far")


def convergence(table: pd.DataFrame) -> Figure:
    """Figure 5."""
    values = ["rhat", "lowest", "highest"]
    table = table.assign(**table[values].clip(upper=_HIGHEST_RHAT))
    figure, panels = _by_dataset(table, sharex=True, sharey=True)
    for axes, rows in panels:
        _lines(axes, rows, "step", "rhat")
        axes.axhline(1.1, label="1.1", **_REFERENCE)
        axes.set(yscale="log", ylim=(0.8, 1.2 * _HIGHEST_RHAT))
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    return _finish(figure, "steps of each chain", "R-hat")


def shares(table: pd.DataFrame) -> Figure:
    figure, panels = theme.panels(2, size=(4.4, 3.3), sharey=True)
    labels = {"steps": "steps of each chain", "evaluations": "distinct evaluations of Pr"}
    for axes, (against, label) in zip(panels, labels.items(), strict=True):
        _lines(axes, table[table["against"] == against], "effort", "share")
        axes.axhline(1, label="optimum", **_REFERENCE)
        axes.set(xlabel=label, ylim=(0, 1.05))
    panels[0].set_ylabel("Pr of the answer / optimum")
    theme.legend(figure)
    return figure


def reported_and_worth(table: pd.DataFrame) -> Figure:
    names = list(table["sampler"].unique())
    colours = theme.colours(SAMPLERS, names)
    figure, panels = _by_dataset(table, sharex=True, sharey=True)
    for axes, rows in panels:
        y, colour = rows["sampler"].map(names.index), list(rows["sampler"].map(colours))
        ratios = rows[["worth", "reported"]].div(rows["optimum"], axis=0).clip(lower=_LOWEST_SHARE)
        worth, reported = ratios["worth"], ratios["reported"]
        axes.hlines(y, worth, reported, colour, linewidth=1)
        axes.scatter(reported, y, facecolor="white", edgecolor=colour, zorder=3)
        axes.scatter(worth, y, color=colour, zorder=3)
        axes.axvline(1, label="optimum", **_REFERENCE)
        axes.set_yticks(range(len(names)), names)
        axes.set(xscale="log", ylim=(len(names) - 0.5, -0.5))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    for label, face in (("worth", theme.REFERENCE), ("reported", "white")):
        figure.axes[0].scatter([], [], facecolor=face, edgecolor=theme.REFERENCE, label=label)
    return _finish(figure, "probability / optimum")


def rank_intervals(table: pd.DataFrame, k: int) -> Figure:
    """For each row a line from its best to its worst rank, and a dot at the median."""
    figure, (axes,) = theme.panels(size=(6.4, 0.24 * len(table) + 0.8))
    rows = np.arange(len(table))
    colours = np.where(table["ruled out"], theme.REFERENCE, "C0")
    axes.hlines(rows, table["best"], table["worst"], colours)
    axes.scatter(table["median"], rows, c=colours, s=14)
    axes.axvline(k + 0.5, color=theme.REFERENCE, linestyle="--", label=f"end of the top {k}")
    axes.set(xlabel="rank", ylim=(len(table) - 0.5, -0.5))
    axes.set_yticks(rows, table["object"])
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True))
    theme.legend(figure)
    return figure


def ranks(table: pd.DataFrame) -> Figure:
    return rank_heatmap(table.set_index("object"))


def rank_heatmap(table: pd.DataFrame, title: str = "") -> Figure:
    """Objects by ranks 1..k, rows as given, with each row's sum beside it."""
    count, k = table.shape
    chances = table.to_numpy(float)
    names = [" ".join(str(name).split()) for name in table.index]  # one line each
    names = [name if len(name) <= 48 else f"{name[:47]}…" for name in names]
    width = 2.2 + min(0.6 * k, 9) + 0.075 * max(map(len, names))
    figure, (axes,) = theme.panels(size=(width, 0.24 * count + 0.5))
    cells = axes.pcolormesh(np.arange(k + 1) + 0.5, np.arange(count + 1) - 0.5, chances, vmin=0)
    if k <= 15:
        for (row, rank), chance in np.ndenumerate(chances):
            colour = "black" if chance > 0.6 * chances.max() else "white"
            axes.text(rank + 1, row, _percent(chance), color=colour, ha="center", va="center")
    axes.set(xlabel="rank", ylim=(count - 0.5, -0.5), title=title)
    axes.set_yticks(range(count), names)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(15, integer=True, min_n_ticks=1))
    axes.grid(False)
    totals = axes.secondary_yaxis("right")
    totals.set_yticks(range(count), [_percent(total) for total in chances.sum(axis=1)])
    totals.set_ylabel(f"chance of the top {k}")
    figure.colorbar(cells, label="chance of the rank", format=ticker.PercentFormatter(1), aspect=35)
    return figure


def _percent(chance: float) -> str:
    """Rounded, but never to impossible or certain."""
    if 0 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 < chance < 1 - 1e-6 else f"{chance:.1%}"
