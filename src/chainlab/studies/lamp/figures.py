"""The figures of the LAMP study."""

import dataclasses
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from chainlab.report import charts, text, theme
from chainlab.report.theme import Look, Style

_LAGS = {
    style.label: style
    for style in (
        Style("first-order chain", theme.MUTED, ":", "X"),
        Style("decaying weights", "#0072B2", "-", "o"),
        Style("equal weights", "#E69F00", "--", "s"),
        Style("growing weights", "#009E73", "-.", "^"),
    )
}


def _with_range(table: pd.DataFrame, column: str) -> pd.DataFrame:
    return table.assign(lowest=table[column] - table["sd"], highest=table[column] + table["sd"])


def _by_order(panels: Sequence[Axes], table: pd.DataFrame, look: Look) -> list[Line2D]:
    """Curves of perplexity, and level lines for models that ran once. Gives the legend."""
    curves, once = table[table["curve"]], table[~table["curve"]]
    place = curves["order"].astype(float) + charts.dodged(curves, look.methods, 0.3)
    curves = curves.assign(place=place).sort_values("place")
    orders = sorted(curves["order"].unique())
    ends = (orders[0] - 0.4, orders[-1] + 0.4) if orders else (0, 1)
    levels = [once.assign(place=end, lowest=None) for end in ends]
    charts.lines(panels, pd.concat([curves, *levels]), "place", "perplexity", look.methods)
    for axes in panels:
        axes.set(xlabel="order" if orders else "", ylabel="perplexity")
        charts.logarithmic(axes.yaxis)
        charts.whole(axes.xaxis, 6)
        axes.tick_params(bottom=bool(orders), labelbottom=bool(orders))
    return charts.handles(charts.among(look.methods, table))


def perplexity(table: pd.DataFrame, look: Look, models: list[str], closer: list[str]) -> Figure:
    """`models` against order. Beside each data set's panel, another has only the `closer` ones."""
    table, names = charts.by_panel(_with_range(table[table["key"].isin(models)], "perplexity"))
    titles = [look.name(name) for name in names]
    if closer:
        near = table[table["key"].isin(closer)]
        both = [table.assign(panel=2 * table["panel"]), near.assign(panel=2 * near["panel"] + 1)]
        table = pd.concat(both, ignore_index=True)
        titles = [title + view for title in titles for view in ("", ": LAMP alone")]
    figure, panels = theme.panels(look, titles, 2, 1.65 if len(titles) > 4 else 2.1)
    theme.legend(figure, _by_order(panels, table, look))
    return figure


def all_models(table: pd.DataFrame, look: Look, curves: list[str], order: int) -> Figure:
    """For each data set, every model's perplexity at `order`, and the `curves` against order."""
    table, names = charts.by_panel(_with_range(table, "perplexity"))
    styles, views = charts.among(look.methods, table), 1 + bool(curves)
    titles = [look.name(name) for name in names for _ in range(views)]
    figure, panels = theme.panels(look, titles, views, max(1.7, 0.6 + 0.125 * len(styles)))
    headline = table[~table["curve"] | (table["order"] == order).fillna(False)]
    for axes, (_, rows) in zip(panels[::views], headline.groupby("panel"), strict=True):
        rows = rows.sort_values("perplexity").assign(row=range(len(rows)))
        charts.dots(axes, rows, "perplexity", "row", styles)
        charts.name_rows(axes, rows["model"], 0.35 * look.width)
        axes.grid(True, axis="y")
        axes.set_xlabel("perplexity")
        ends = rows["highest"].fillna(rows["perplexity"])
        charts.write_values(axes, ends, rows["perplexity"].map(text.number))
        low, high = max(rows[["perplexity", "lowest"]].min().min(), 1) / 1.05, ends.max() * 1.05
        charts.logarithmic(axes.xaxis, (low * (low / high) ** 0.05, high * (high / low) ** 0.25), 4)
    if curves:
        theme.legend(figure, _by_order(panels[1::2], table[table["key"].isin(curves)], look))
    return figure


def lag_weights(table: pd.DataFrame, look: Look, models: list[str]) -> Figure:
    table, names = charts.by_panel(_with_range(table[table["key"].isin(models)], "weight"))
    table["place"] = table["lag"] + charts.dodged(table, look.methods, 0.4)
    figure, panels = theme.panels(look, [*map(look.name, names)], 4, 1.9, sharey=True)
    charts.lines(panels, table, "place", "weight", look.methods)
    for axes in panels:
        axes.set(xlabel="lag", ylim=(-0.05, 1.05))
        charts.whole(axes.xaxis, 7)
    figure.supylabel("weight")
    theme.legend(figure, charts.handles(charts.among(look.methods, table)))
    return figure


def next_item(table: pd.DataFrame, look: Look) -> Figure:
    """Each model's NDCG@10, with the published figures of other models in grey."""
    measure, quoted = "NDCG@10", table["source"] == "published"
    published = Style("published", theme.MUTED, "", "s")
    table, names = charts.by_panel(
        table.assign(
            key=table["key"].mask(quoted, ""),
            model=table["model"].mask(quoted, table["model"] + " (published)"),
            sd=1.96 * table["NDCG se"],
        )
    )
    height = 0.7 + 0.15 * table.groupby("panel").size().max()
    figure, panels = theme.panels(look, [*map(look.name, names)], look.columns(2, 3), height)
    for axes, (_, rows) in zip(panels, _with_range(table, measure).groupby("panel"), strict=True):
        rows = rows.sort_values(measure, ascending=False).assign(row=range(len(rows)))
        charts.dots(axes, rows, measure, "row", {**look.methods, "": published})
        charts.name_rows(axes, rows["model"], 1.6)
        axes.grid(True, axis="y")
        axes.set_xlim(left=0)
        axes.locator_params(axis="x", nbins=4)
        for label, is_quoted in zip(axes.get_yticklabels(), rows["key"] == "", strict=True):
            label.set_color("#666666" if is_quoted else theme.INK)
    return figure


def exponents(table: pd.DataFrame, look: Look) -> Figure:
    table, names = charts.by_panel(table.assign(key=table["lags"]), "lags")
    styles = {name: dataclasses.replace(_LAGS[name], line="-", marker="") for name in names}
    figure, panels = theme.panels(look, names, 3, 1.9, sharey=True)
    charts.lines(panels, table.drop(columns="lowest"), "time", "mean", styles)
    for axes, name in zip(panels, names, strict=True):
        rows = table[table["lags"] == name]
        band = rows["time"], rows["lowest"], rows["highest"]
        axes.fill_between(*band, color=styles[name].colour, alpha=0.2, linewidth=0)
        handles = axes.plot(rows["time"], rows["limit"], **charts.reference("limit, 1/E[w]"))
        handles += axes.plot(
            rows["time"], rows["bound"], **charts.reference("bound, floor(t/k)/t", ":")
        )
        axes.set_xlabel("time t")
        charts.logarithmic(axes.xaxis, most=4)
    figure.supylabel("e(t) / t")
    theme.legend(figure, handles)
    return figure


def mixing(table: pd.DataFrame, look: Look) -> Figure:
    table = table.assign(key=table["lags"], panel=0)
    figure, (axes,) = theme.panels(look)
    charts.lines([axes], table, "time", "distance", _LAGS, marks=5)
    bound = table.groupby("time")["bound"].first()
    steps = axes.step(bound.index, bound, where="post", **charts.reference("bound", "-"))
    axes.set(xlabel="time t", ylabel="total variation distance")
    charts.logarithmic(axes.yaxis, most=6)
    theme.legend(figure, [*charts.handles(charts.among(_LAGS, table)), *steps])
    return figure


def expressivity(table: pd.DataFrame, look: Look) -> Figure:
    x, y, table = "order of the chain", "excess bits per item", table.assign(key=table["lags"])
    figure, (axes,) = theme.panels(look)
    charts.lines([axes], table.assign(panel=0), x, y, _LAGS)
    axes.set(xlabel=x, ylabel=y)
    charts.whole(axes.xaxis)
    theme.legend(figure, charts.handles(charts.among(_LAGS, table)))
    return figure
