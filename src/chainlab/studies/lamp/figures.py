"""The figures of the LAMP study."""

import itertools
from typing import Any

import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from chainlab.report import theme

MODELS = (
    *("LAMP, our fit", "LAMP, authors' fit", "Kneser-Ney", "Naive n-gram"),
    *("LAMP, weight only", "LAMP, initial weights", "Blend", "LSTM, short", "LSTM, long"),
    *("Recency", "First-order chain", "First-order chain, authors' smoothing"),
)
LAGS = ("decaying weights", "equal weights", "growing weights", "first-order chain")
MARKERS = dict(zip(MODELS, "osD^vx", strict=False))
NAIVE = "Naive n-gram"


def perplexity(table: pd.DataFrame) -> Figure:
    """A row for each data set. The naive n-gram dwarfs the rest, so they get a second panel."""
    colours = theme.colours(MODELS, table["model"])
    views = {"": table}
    if NAIVE in set(table["model"]) and table["model"].nunique() > 1:
        views[", closer"] = table[table["model"] != NAIVE]
    datasets = table["dataset"].unique()
    figure, panels = theme.panels(len(datasets) * len(views), columns=2, size=(4.4, 2.7))
    for axes, (dataset, view) in zip(panels, itertools.product(datasets, views), strict=True):
        rows = views[view][views[view]["dataset"] == dataset]
        for model, line in rows.groupby("model", sort=False):
            if line["curve"].all():
                _curve(axes, line["order"], line["perplexity"], line["sd"], model, colours[model])
            else:
                level = line["perplexity"].item()
                axes.axhline(level, color=colours[model], linestyle="--", lw=1.2, label=model)
        axes.set(title=dataset + view, xlabel="order", ylabel="perplexity", yscale="log")
        _whole_ticks(axes)
        span = rows["perplexity"].max() / rows["perplexity"].min()
        rounded = ticker.LogLocator(subs=(1, 2, 5) if span < 200 else (1,))
        axes.yaxis.set_major_locator(ticker.MaxNLocator(5) if span < 6 else rounded)
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.yaxis.set_minor_locator(ticker.NullLocator())
    theme.legend(figure)
    return figure


def lag_weights(table: pd.DataFrame) -> Figure:
    colours = theme.colours(MODELS, table["model"])
    figure, panels = theme.panels(table["dataset"].nunique(), columns=2, size=(4.2, 2.4))
    for axes, (dataset, rows) in zip(panels, table.groupby("dataset", sort=False), strict=True):
        for model, line in rows.groupby("model", sort=False):
            _curve(axes, line["lag"], line["weight"], line["sd"], model, colours[model])
        axes.set(title=dataset, xlabel="lag", ylabel="weight", ylim=(-0.04, 1.04))
        _whole_ticks(axes)
    theme.legend(figure)
    return figure


def exponents(table: pd.DataFrame) -> Figure:
    colours = theme.colours(LAGS)
    figure, panels = theme.panels(table["lags"].nunique(), size=(2.8, 2.4), sharey=True)
    for axes, (lags, rows) in zip(panels, table.groupby("lags", sort=False), strict=True):
        time, colour = rows["time"], colours[lags]
        axes.fill_between(time, rows["lowest"], rows["highest"], color=colour, alpha=0.2, lw=0)
        axes.plot(time, rows["mean"], color=colour)
        axes.plot(time, rows["limit"], "--", color=theme.REFERENCE, lw=1, label="1/E[w]")
        axes.plot(time, rows["bound"], ":", color=theme.REFERENCE, label="floor(t/k)/t")
        axes.set(title=lags, xlabel="time t", xscale="log")
    panels[0].set_ylabel("e(t)/t")
    theme.legend(figure)
    return figure


def mixing(table: pd.DataFrame) -> Figure:
    colours = theme.colours(LAGS)
    figure, (axes,) = theme.panels(size=(6.4, 3))
    for lags, rows in table.groupby("lags", sort=False):
        axes.plot(rows["time"], rows["distance"], color=colours[lags], label=lags)
    bound = table.groupby("time")["bound"].first()
    axes.step(bound.index, bound, ":", where="post", color=theme.REFERENCE, label="bound")
    axes.set(xlabel="time t", ylabel="total variation distance", yscale="log")
    theme.legend(figure)
    return figure


def expressivity(table: pd.DataFrame) -> Figure:
    colours = theme.colours(LAGS)
    figure, (axes,) = theme.panels(size=(6.4, 3))
    x, y = "order of the chain", "excess bits per item"
    for lags, rows in table.groupby("lags", sort=False):
        axes.plot(rows[x], rows[y], "o-", color=colours[lags], label=lags)
    axes.set(xlabel=x, ylabel=y)
    _whole_ticks(axes)
    theme.legend(figure)
    return figure


def _curve(axes: Any, x: pd.Series, y: pd.Series, sd: pd.Series, model: str, colour: str) -> None:
    x, marker = x.astype(int), MARKERS.get(model, "o")
    axes.plot(x, y, color=colour, marker=marker, markersize=4, label=model)
    axes.fill_between(x, y - sd.fillna(0), y + sd.fillna(0), color=colour, alpha=0.2, lw=0)


def _whole_ticks(axes: Any) -> None:
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
