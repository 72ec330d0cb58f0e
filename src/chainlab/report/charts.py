"""The marks that figures are made of, drawn with seaborn from tidy tables.

A table's column `key` names each row's series, and `styles` gives each key's look.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from chainlab.report import text, theme
from chainlab.report.theme import Style

Styles = Mapping[str, Style]


def _pen(style: Style) -> dict[str, Any]:
    """A solid line has filled markers and any other hollow ones, so one shows through another."""
    return {
        "linestyle": style.line,
        "marker": style.marker,
        "markeredgecolor": style.colour,
        "markeredgewidth": 0.7,
        "markerfacecolor": style.colour if style.line == "-" else "white",
    }


def among(styles: Styles, table: pd.DataFrame) -> dict[str, Style]:
    """The styles of the series that `table` has."""
    present = set(table["key"].unique())
    return {key: style for key, style in styles.items() if key in present}


def handles(styles: Styles) -> list[Line2D]:
    """The series' entries in a legend."""
    return [Line2D([], [], color=s.colour, label=s.label, **_pen(s)) for s in styles.values()]


def reference(label: str, line: Any = (0, (5, 2))) -> dict[str, Any]:
    """The look of a line that is no method: an optimum, a bound, a diagonal."""
    return {"color": theme.INK, "linestyle": line, "linewidth": 0.6, "label": label, "zorder": 1.8}


def _marked(x: NDArray[np.float64], count: int, phase: float) -> NDArray[np.intp]:
    """`count` points spread evenly along a line, on a log scale if it spans orders of magnitude."""
    if not 0 < count < len(x):
        return np.arange(len(x))
    along = np.log(x) if 0 < 30 * x[0] < x[-1] else x
    places = along[0] + np.ptp(along) * (np.arange(count) + 1 + phase) / (count + 1)
    return np.unique(np.abs(along - places[:, None]).argmin(axis=1))


def lines(
    panels: Sequence[Axes], table: pd.DataFrame, x: str, y: str, styles: Styles, marks: int = 0
) -> None:
    """Each series' line, in the panel that the column `panel` numbers.

    Where there are columns `lowest` and `highest`, a whisker spans them at each marker: unlike
    bands, whiskers do not merge. Every point has a marker, or else `marks` points a line do, at
    other places for each series.
    """
    table = table[np.isfinite(table[[x, y]].to_numpy(float)).all(axis=1)]
    styles = among(styles, table)
    if not styles:
        return
    # seaborn's cost is by the call, so one call draws all lines, which then move to their panels.
    first, before = panels[0], len(panels[0].lines)
    palette = {key: style.colour for key, style in styles.items()}
    sns.lineplot(
        **{"x": table[x].to_numpy(float), "y": table[y].to_numpy(float)},
        **{"hue": table["key"].to_numpy(), "hue_order": list(styles), "palette": palette},
        **{"units": table["panel"].to_numpy(), "estimator": None, "sort": False},
        legend=False,
        ax=first,
    )
    drawn = list(first.lines[before:])
    for line in drawn:
        line.remove()
    first.relim()
    turns = table["key"].map({key: turn for turn, key in enumerate(styles)})
    ranges = table.reindex(columns=[x, "lowest", "highest"]).to_numpy(float)
    whiskers: dict[int, list[tuple[Any, str]]] = {}
    groups: Any = table.groupby([turns, "panel"]).indices
    for line, ((turn, panel), rows) in zip(drawn, sorted(groups.items()), strict=True):
        axes, style = panels[panel], list(styles.values())[turn]
        marked = _marked(ranges[rows, 0], marks, (turn + 1) / len(styles))
        line.set(transform=axes.transData, markevery=list(marked), **_pen(style))
        line.set_clip_path(axes.patch)
        axes.add_line(line)
        whiskers.setdefault(panel, []).extend(
            ([(at, low), (at, high)], style.colour)
            for at, low, high in ranges[rows[marked]]
            if high > low
        )
    for panel, found in whiskers.items():
        if found:
            ends, colours = zip(*found, strict=True)
            panels[panel].add_collection(LineCollection(ends, colors=colours, linewidths=0.6))
        panels[panel].autoscale()


def by_panel(table: pd.DataFrame, column: str = "dataset") -> tuple[pd.DataFrame, list[str]]:
    """`table` with a `panel` for each value of `column`, and those values."""
    numbers, names = pd.factorize(table[column])
    return table.assign(panel=numbers), list(names)


def dodged(table: pd.DataFrame, styles: Styles, span: float) -> "pd.Series[float]":
    """A shift for each row's series, within `span`, that keeps equal series from hiding."""
    keys = list(among(styles, table))
    shifts = {key: span * ((turn + 0.5) / len(keys) - 0.5) for turn, key in enumerate(keys)}
    return table["key"].map(shifts).astype(float)


def name_rows(axes: Axes, names: Iterable[object], inches: float) -> None:
    """Name the rows 0, 1, ... from the top down. Names may repeat, so rows go by number."""
    shown = [theme.shorten(name, inches) for name in names]
    axes.set_yticks(range(len(shown)), shown)
    axes.set(ylim=(max(len(shown), 1) - 0.4, -0.6), ylabel="")
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")


def bars(axes: Axes, values: Sequence[float], colours: Sequence[str]) -> None:
    """A bar for each of the rows 0, 1, ..."""
    rows = np.arange(len(values))
    sns.barplot(x=np.array(values), y=rows, orient="y", errorbar=None, width=0.7, ax=axes)
    for bar, colour in zip(axes.patches, colours, strict=False):
        bar.set(facecolor=colour, linewidth=0)


def dots(axes: Axes, table: pd.DataFrame, x: str, y: str, styles: Styles) -> None:
    """Each row's marker, with a whisker from its `lowest` to its `highest` x."""
    styles = among(styles, table)
    colours = {key: style.colour for key, style in styles.items()}
    markers = {key: style.marker for key, style in styles.items()}
    ranged = table[table["highest"] > table["lowest"]]
    if len(ranged):
        ends = ranged[y], ranged["lowest"], ranged["highest"]
        axes.hlines(*ends, list(ranged["key"].map(colours)), linewidth=0.8)
    look = {"palette": colours, "markers": markers, "s": 24, "linewidth": 0, "zorder": 3}
    sns.scatterplot(table, x=x, y=y, hue="key", style="key", legend=False, ax=axes, **look)


def write_values(axes: Axes, ends: Iterable[float], values: Iterable[str]) -> None:
    """Write each row's value after the end of its mark."""
    for row, (end, value) in enumerate(zip(ends, values, strict=True)):
        axes.annotate(value, (end, row), (5, 0), textcoords="offset points", va="center")


def number(value: float, _place: object = None) -> str:
    """A tick's label: a number in a few characters, without mathtext."""
    if value == 0 or 1e-3 <= abs(value) < 1e4:
        return f"{value:,g}"
    digits, exponent = f"{value:e}".split("e")
    return text.typeset(f"{float(digits):g}e{exponent}").removeprefix("1\N{MULTIPLICATION SIGN}")


def logarithmic(axis: Axis, limits: tuple[float, float] | None = None, most: int = 5) -> None:
    """Make an axis logarithmic, with at most about `most` round ticks however short its range."""
    axes, name = axis.axes, axis.axis_name  # type: ignore[attr-defined]
    axes.set(**{f"{name}scale": "log"})
    if limits:
        axes.set(**{f"{name}lim": limits})
    low, high = getattr(axes, f"get_{name}lim")()
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ([1, 2, 5], [1, 3], [1]):
        ticks = [t for e in exponents for d in digits if low <= (t := d * 10.0**e) <= high]
        if len(ticks) <= most:
            break
    rounded = ticker.FixedLocator(ticks[:: -(-len(ticks) // most) or 1])
    axis.set_major_locator(
        ticker.MaxNLocator(most, steps=[1, 2, 5, 10]) if high < 6 * low else rounded
    )
    axis.set_major_formatter(number)
    axis.set_minor_locator(ticker.NullLocator())


def whole(axis: Axis, most: int = 8) -> None:
    """Put ticks on whole numbers only."""
    axis.set_major_locator(ticker.MaxNLocator(most, integer=True, min_n_ticks=1))


def remark(axes: Axes, words: str) -> None:
    """A few words in a panel's upper left corner."""
    frame = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
    place: dict[str, Any] = {
        "xycoords": "axes fraction",
        "textcoords": "offset points",
        "va": "top",
    }
    axes.annotate(words, (0, 1), (3, -1), bbox=frame, **place).set_in_layout(False)
