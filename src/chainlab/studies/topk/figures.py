"""The top-k study's figures."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from chainlab.report import charts, text, theme
from chainlab.report.theme import PRINT, Look, Style

_LAWS = ["median score", "width"]
_RHAT_TICKS = {"≤1.001": 1.001, "1.01": 1.01, "1.1": 1.1, "2": 2, "≥10": 10}
_LOWEST_SHARE = 0.01
_ROW = 0.15  # inches for an object


def _small_multiples(
    table: pd.DataFrame, look: Look, y: str, label: str, gap: float
) -> tuple[Figure, list[Axes]]:
    """Each sampler's `y` by step, in a `panel` for each data set, five to a row as in the paper.

    The laws that generated a data set head its row and column if they can, and else its panel.
    """
    sets = table.drop_duplicates("dataset").reindex(columns=["dataset", *_LAWS])
    columns = look.columns(min(5, len(sets)))
    row, column = np.divmod(np.arange(len(sets)), columns)
    medians, widths = (sets[law].to_numpy() for law in _LAWS)
    crossed = (
        len(sets) > columns > 1
        and len(sets) % columns == 0
        and (medians == medians[row * columns]).all()
        and (widths == widths[column]).all()
    )
    titles = [
        look.name(name) + ("" if crossed or pd.isna(m) else f"\nmedian {m}\nwidth {w}")
        for name, m, w in sets.itertuples(index=False)
    ]
    labels = "steps of each chain", label
    headings = [f"width {width}" for width in widths[:columns]] if crossed else []
    figure, panels = theme.grid(
        look, titles, columns, labels, gap, headings, 0.32 if crossed else 0.1
    )
    charts.lines(panels, table, "step", y, look.methods, marks=2 if columns > 2 else 4)
    steps = 0.8 * table["step"].min(), 1.4 * table["step"].max()
    for axes in panels:
        charts.logarithmic(axes.xaxis, steps, most=3 if columns > 2 else 6)
        for line in axes.lines if columns > 2 else ():
            line.set(linewidth=0.8, markersize=3)
    for axes, median in zip(panels[columns - 1 :: columns], medians[::columns], strict=False):
        if crossed:
            side: dict[str, Any] = {
                "rotation": 270,
                "va": "center",
                "ma": "center",
                "transform": axes.transAxes,
            }
            axes.text(1.04, 0.5, f"median\n{median}", **side)
    return figure, panels


def _legend(figure: Figure, table: pd.DataFrame, look: Look, reference: str) -> Figure:
    handles = charts.handles(charts.among(look.methods, table))
    theme.legend(figure, [*handles, Line2D([], [], **charts.reference(reference))])
    return figure


def curves(table: pd.DataFrame, look: Look) -> Figure:
    """Figures 2 to 4. Each panel has its own unit, a power of ten."""
    table, _ = charts.by_panel(table)
    tops = table.groupby("panel")[["highest", "optimum"]].max()
    label = "best reported probability"
    figure, panels = _small_multiples(table, look, "probability", label, gap=0.22)
    for axes, (highest, optimum) in zip(panels, tops.to_numpy(), strict=True):
        top = max(highest, optimum) or 1
        exponent = math.floor(math.log10(top / 2))
        step = next(step for step in (1, 2, 5, 10) if top / 10.0**exponent < 3.6 * step)
        ticks = range(0, int(1.2 * top / 10.0**exponent) + 1, step)
        axes.axhline(optimum, **charts.reference(""))
        axes.set_yticks([tick * 10.0**exponent for tick in ticks], map(str, ticks))
        axes.set_ylim(-0.04 * top, 1.22 * top)
        charts.remark(axes, text.typeset(f"e{exponent}"))
    return _legend(figure, table, look, "optimum")


def convergence(table: pd.DataFrame, look: Look) -> Figure:
    """Figure 5, on the logarithm of R-hat - 1, which puts the line at 1.1 in the middle."""
    ticks, values = np.array(list(_RHAT_TICKS.values())), ["rhat", "lowest", "highest"]
    table, _ = charts.by_panel(table)
    table[values] = np.log10(table[values].clip(ticks[0], ticks[-1]) - 1)
    figure, panels = _small_multiples(table, look, "rhat", "R-hat", gap=0.1)
    for axes in panels:
        axes.axhline(-1, **charts.reference(""))
        axes.set_yticks(np.log10(ticks - 1), _RHAT_TICKS)
        axes.tick_params(labelleft=axes.get_position().x0 == panels[0].get_position().x0)
        axes.set_ylim(-3.2, 1.2)
    return _legend(figure, table, look, "R-hat = 1.1")


def shares(table: pd.DataFrame, look: Look) -> Figure:
    """The worth of each sampler's answer against its effort."""
    labels = {"steps": "steps of each chain", "evaluations": "distinct sequences evaluated"}
    table, efforts = charts.by_panel(table, "against")
    figure, panels = theme.panels(look, [""] * len(efforts), height=2.4, sharey=True)
    charts.lines(panels, table, "effort", "share", look.methods, marks=4)
    for axes, effort in zip(panels, efforts, strict=True):
        axes.axhline(1, **charts.reference(""))
        axes.set(xlabel=labels[effort], ylim=(0, 1.05))
        charts.logarithmic(axes.xaxis, most=6)
    panels[0].set_ylabel("exact Pr of the answer / optimum")
    return _legend(figure, table, look, "optimum")


def reported_and_worth(table: pd.DataFrame, look: Look) -> Figure:
    """Each run's two probabilities over the optimum, and their means, in a row for each sampler."""
    styles, shifts = charts.among(look.methods, table), {"reported": -0.19, "worth": 0.19}
    runs = table.melt(["estimator", "key", "optimum"], list(shifts), "kind", "ratio")
    runs["ratio"] /= runs["optimum"]
    runs["row"] = runs["key"].map(list(styles).index) + runs["kind"].map(shifts)
    groups = dict(list(runs.groupby("estimator", sort=False)))
    titles = [f"Equation {str(name)[-1]}" if len(groups) > 1 else "" for name in groups]
    figure, panels = theme.panels(look, titles, 1, 0.5 + 0.4 * len(styles))
    palette = {key: style.colour for key, style in styles.items()}
    for axes, rows in zip(panels, groups.values(), strict=True):
        means = rows.groupby("row")["ratio"].mean().clip(lower=_LOWEST_SHARE)
        jitter = np.random.default_rng(0).uniform(-0.08, 0.08, len(rows))
        rows = rows.assign(ratio=rows["ratio"].clip(lower=_LOWEST_SHARE), row=rows["row"] + jitter)
        for kind, own in rows.groupby("kind"):
            colours = list(own["key"].map(palette))
            marks = {"facecolor": colours if kind == "worth" else "none", "edgecolor": colours}
            sns.scatterplot(own, x="ratio", y="row", s=9, linewidth=0.5, ax=axes, **marks)
        axes.vlines(means, means.index - 0.17, means.index + 0.17, theme.INK, linewidth=1.6)
        axes.axvline(1, **charts.reference(""))
        charts.name_rows(axes, [style.label for style in styles.values()], 0.3 * look.width)
        limits = 0.8 * min(rows["ratio"].min(), 0.5), 1.2 * max(rows["ratio"].max(), 2)
        charts.logarithmic(axes.xaxis, limits, most=int(2 * look.width))
        axes.set_xlabel("probability / optimum")
    dot: dict[str, Any] = {"linestyle": "", "color": theme.INK, "markeredgewidth": 0.7}
    handles = [
        Line2D([], [], marker="o", markerfacecolor="none", label="reported (upper)", **dot),
        Line2D([], [], marker="o", label="worth: its exact Pr (lower)", **dot),
        Line2D(
            [], [], marker="|", label="mean", linestyle="", color=theme.INK, markeredgewidth=1.6
        ),
        Line2D([], [], **charts.reference("optimum")),
    ]
    theme.legend(figure, handles)
    return figure


def rank_intervals(
    table: pd.DataFrame, k: int, rows: int | None = None, look: Look = PRINT
) -> Figure:
    """The rank interval and median of the `rows` objects that are likeliest to be in the top k."""
    styles = {
        "in": Style(f"may be in the top {k}", theme.ACCENT),
        "out": Style("ruled out", theme.MUTED, marker="X"),
    }
    shown = (
        table.reset_index(drop=True).nlargest(rows or len(table), "chance of top k").sort_index()
    )
    shown = shown.rename(columns={"best": "lowest", "worst": "highest"})
    shown = shown.assign(key=np.where(shown["ruled out"], "out", "in"), row=range(len(shown)))
    figure, (axes,) = theme.panels(look, height=0.55 + _ROW * len(shown))
    charts.dots(axes, shown, "median", "row", styles)
    end = axes.axvline(k + 0.5, **charts.reference(f"end of the top {k}"))
    charts.name_rows(axes, shown["object"], 0.4 * look.width)
    worst = max(shown["highest"].max(), k + 1)
    if worst > 20 * k:
        charts.logarithmic(axes.xaxis, (0.85, 1.15 * worst), most=int(1.5 * look.width))
    else:
        ticks = ticker.MaxNLocator(int(1.5 * look.width), integer=True, steps=[1, 2, 5, 10])
        axes.set_xticks([1, *(tick for tick in ticks.tick_values(1, worst) if tick > 1)])
        axes.set_xlim(0.5 - 0.01 * worst, 0.5 + 1.01 * worst)
    axes.set_xlabel("rank: median and interval")
    _chances_beside(axes, shown["chance of top k"], k)
    theme.legend(figure, [*charts.handles(charts.among(styles, shown)), end])
    return figure


def ranks(table: pd.DataFrame, look: Look) -> Figure:
    return rank_heatmap(table.set_index("object"), look)


def rank_heatmap(table: pd.DataFrame, look: Look = PRINT) -> Figure:
    """Objects by ranks 1..k, rows as given, with each row's sum beside it."""
    count, k = table.shape
    chances = table.to_numpy(float)
    written = 0.45 * k <= 0.6 * look.width - 0.8
    figure, (axes,) = theme.panels(look, height=max(0.55 + _ROW * count, 1.4))
    sns.heatmap(
        chances,
        vmin=0,
        cmap="Blues",
        annot=np.vectorize(_percent)(chances) if written else False,
        fmt="",
        cbar=not written,
        cbar_kws={"label": "chance of the rank", "format": ticker.PercentFormatter(1)},
        xticklabels=False,
        yticklabels=False,
        ax=axes,
    )
    shown = np.arange(1, k + 1)[:: -(-k // int(2 * look.width))]
    axes.set_xticks(shown - 0.5, map(str, shown))
    names = [theme.shorten(name, 0.4 * look.width) for name in table.index]
    axes.set_yticks(np.arange(count) + 0.5, names)
    axes.set_xlabel("rank")
    axes.grid(False)
    _chances_beside(axes, pd.Series(chances.sum(axis=1)), k)
    return figure


def _chances_beside(axes: Axes, chances: "pd.Series[float]", k: int) -> None:
    side = axes.secondary_yaxis("right")
    side.set_yticks(axes.get_yticks(), map(_percent, chances))
    side.set_ylabel(theme.wrap(f"chance of the top {k}", 0.4 + _ROW * len(chances), 8))
    side.tick_params(length=0)
    side.spines[:].set_visible(False)


def _percent(chance: float) -> str:
    """Rounded, but never to impossible or certain."""
    if 0 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 < chance < 1 - 1e-6 else f"{chance:.1%}"
