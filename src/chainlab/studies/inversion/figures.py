"""The figures of the inversion study."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from chainlab.report import charts, theme
from chainlab.report.theme import PRINT, Look, Style

_SOLVERS = {
    "slides": Style("the slides' algorithm", "#D55E00", "-", "s"),
    "scaling": Style("plain scaling (ours)", theme.MUTED, ":", "^"),
    "newton": Style("Newton (ours)", "#0072B2", "--", "o"),
}
_NAMED = {
    "most visited": Style("most visited", "#E69F00", "", "s"),
    "best ranked": Style("best ranked", "#0072B2", "", "^"),
}
_CLOUD = {"s": 5, "alpha": 0.5, "linewidth": 0}


def _by_dataset(
    table: pd.DataFrame, look: Look, height: float, narrowest: float = 2.2, **shared: bool
) -> tuple[Figure, list[Axes], pd.DataFrame]:
    table, names = charts.by_panel(table)
    titles = [look.name(name) for name in names] or ["nothing to show"]
    return *theme.panels(look, titles, look.columns(2, narrowest), height, **shared), table


def draw_rmse(table: pd.DataFrame, look: Look) -> Figure:
    """A bar for each method. Published figures are for real data, so mark only real data."""
    table = table[table["RMSE"].notna()]
    real = table["dataset"].map(look.origins) == "real"
    table = table.assign(
        published=table["published"].where(real) if "published" in table else np.nan
    )
    height = 0.65 + 0.16 * table["key"].nunique()
    figure, panels, table = _by_dataset(table, look, height, sharex=True)
    label = "published, on the authors' full data"
    mark: dict[str, Any] = {"color": theme.INK, "mfc": "white", "mew": 0.8, "label": label}
    longest = np.fmax(table["RMSE"] + table["sd"].fillna(0), table["published"]).max()
    for axes, (_, rows) in zip(panels, table.groupby("panel"), strict=False):
        places = np.arange(len(rows))
        charts.bars(axes, list(rows["RMSE"]), [look.methods[key].colour for key in rows["key"]])
        axes.errorbar(rows["RMSE"], places, xerr=rows["sd"], fmt="none", color=theme.INK, lw=0.8)
        marks = axes.plot(rows["published"], places, "D", **mark)
        ends = [longest] * len(rows)  # in a column, so that none is read as a diamond's
        charts.write_values(axes, ends, rows["RMSE"].map("{:.2f}".format))
        charts.name_rows(axes, rows["method"], 0.2 * look.width)
        axes.set_xlabel("RMSE relative to Popularity")
        axes.tick_params(labelbottom=True)
    if len(table):
        panels[0].set_xlim(0, 1.2 * longest)
    theme.legend(figure, marks if table["published"].notna().any() else [])
    return figure


def draw_convergence(table: pd.DataFrame, look: Look, epsilon: float) -> Figure:
    """What the slides' algorithm stops on, down to a hundredth of where it stops."""
    floor = epsilon / 100
    table = table.assign(key=table["solver"], lack=table["lack"].clip(lower=floor / 1e3))
    figure, panels, table = _by_dataset(table, look, 1.9)
    charts.lines(panels, table[table["passes"] > 0], "passes", "lack", _SOLVERS, marks=3)
    for axes in panels:
        stop = axes.axhline(epsilon, **charts.reference(f"epsilon = {epsilon:g}"))
        axes.set(xlabel="passes over the edges", ylabel="largest share lacking")
        charts.logarithmic(axes.xaxis)
        charts.logarithmic(axes.yaxis, (floor, 1.5))
    theme.legend(figure, [*charts.handles(charts.among(_SOLVERS, table)), stop])
    return figure


def _correlation(axes: Axes, value: float, nodes: int) -> None:
    found = f"Spearman {value:.2f}".replace("-", "\N{MINUS SIGN}") if pd.notna(value) else ""
    charts.remark(axes, f"{found}\n{nodes:,} nodes".strip())


def draw_planted(table: pd.DataFrame, look: Look) -> Figure:
    """Visits and fitted scores against the planted scores, side by side on the same axes."""
    views = {"visits": ("popularity", "visits"), "score": ("inversion", "fitted score")}
    groups = dict(list(table.groupby("dataset", sort=False)))
    titles = [look.name(str(name)) for name in groups for _ in views] or ["nothing to show"]
    figure, panels = theme.panels(look, titles, 4 if look.columns(4) == 4 else 2, 1.9)
    places = iter(panels)
    for rows in groups.values():
        logs = np.log(rows[["planted", *views]].where(lambda values: values > 0))
        values = np.exp(logs - logs.mean())
        low, high = values.min().min() / 1.3, values.max().max() * 1.3
        for (column, (key, label)), axes in zip(views.items(), places, strict=False):
            colour = look.methods[key].colour if key in look.methods else theme.MUTED
            sns.scatterplot(values, x="planted", y=column, color=colour, ax=axes, **_CLOUD)
            axes.plot([low, high], [low, high], **charts.reference(""))
            axes.set(xlabel="planted score", ylabel=label)
            charts.logarithmic(
                axes.xaxis, (values["planted"].min() / 1.3, values["planted"].max() * 1.3), 4
            )
            charts.logarithmic(axes.yaxis, (low, high * (high / low) ** 0.2))
            _correlation(axes, rows[f"{column} correlation"].iloc[0], rows["nodes"].iloc[0])
    theme.legend(figure, [Line2D([], [], **charts.reference("perfect recovery"))])
    return figure


def draw_ranking(table: pd.DataFrame, look: Look = PRINT) -> Figure:
    """Score against position, from `summaries.quality`, with a column `dataset`."""
    table = table[(table["position"] > 0) & (table["score"] > 0)]
    figure, panels, table = _by_dataset(
        table, look, 2.3 if table["dataset"].nunique() > 1 else 3, 3
    )
    room = 0.3 * look.width / look.columns(min(2, len(panels)), 3)
    for axes, (_, rows) in zip(panels, table.groupby("panel"), strict=False):
        cloud, named = rows[rows["list"] == "sample"], rows[rows["list"] != "sample"]
        marks = _CLOUD if len(cloud) > 100 else _CLOUD | {"s": 12, "alpha": 1}
        sns.scatterplot(cloud, x="position", y="score", color=theme.MUTED, ax=axes, **marks)
        points = named.assign(key=named["list"], lowest=np.nan, highest=np.nan)
        points = points.sort_values("key", ascending=False)  # a node that is both shows as both
        charts.dots(axes, points, "position", "score", _NAMED)
        axes.set(xlabel="position: visits if all scores were equal", ylabel="quality: score")
        low, high = rows["score"].min() / 1.2, rows["score"].max() * 1.2
        charts.logarithmic(
            axes.xaxis, (rows["position"].min() / 1.2, rows["position"].max() * 1.2), 4
        )
        charts.logarithmic(axes.yaxis, (low, high * (high / low) ** 0.17))
        _correlation(axes, rows["rank correlation"].iloc[0], rows["nodes"].iloc[0])
        _name(axes, named.drop_duplicates(["node", "rank"]), room)
    sampled = (
        table["nodes"] > table["list"].eq("sample").groupby(table["panel"]).transform("sum")
    ).any()
    others = "a random sample of the nodes" if sampled else "other nodes"
    dot: dict[str, Any] = {"linestyle": "", "markeredgewidth": 0}
    handles = [Line2D([], [], color=theme.MUTED, marker=".", label=others, **dot)]
    for style in _NAMED.values():
        handles.append(
            Line2D([], [], color=style.colour, marker=style.marker, label=style.label, **dot)
        )
    theme.legend(figure, handles)
    return figure


def _name(axes: Axes, nodes: pd.DataFrame, inches: float) -> None:
    """Names stand in a column beside the points, in the order of their heights, so none overlap."""
    for place, node in enumerate(nodes.sort_values("score", ascending=False).itertuples()):
        axes.annotate(
            theme.shorten(node.node, inches),
            (node.position, node.score),
            (1.03, 0.93 - 0.095 * place),
            textcoords="axes fraction",
            va="center",
            arrowprops={"arrowstyle": "-", "color": "#bbbbbb", "lw": 0.4, "relpos": (0, 0.5)},
        )
