"""A sweep's figure: its measure against the first varied setting."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from chainlab.errors import InputError, nearest
from chainlab.report import charts, theme

MOST_PANELS = 60


def _text(value: Any) -> str:
    """A setting's value. A list comes back from the table as an array."""
    if isinstance(value, np.ndarray | list):
        return ", ".join(map(_text, value))
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, int | float | np.number) and pd.notna(value):
        short = charts.number(float(value))
        return short if float(f"{value:g}") == value and len(short) < 8 else f"{value:,.12g}"
    return "null" if pd.isna(value) else str(value)


def spread(table: pd.DataFrame, name: str, vary: Sequence[str], measure: Mapping[str, Any]) -> Any:
    """The measure's `mean`, `lowest` and `highest` over runs that differ in seed or fold alone.

    The index has the varied settings, the data set and `measure["apart"]`, as text, then `key`.
    """
    column = measure["column"]
    measures = [c for c in table.select_dtypes("number") if c not in (*vary, "seed", "fold")]
    if column not in measures:
        raise InputError(
            f'sweeps.{name}.measure: there is no measure "{column}". {nearest(column, measures)}'
        )
    apart = dict.fromkeys([*vary, "dataset", *measure["apart"]])
    keys = [*(table[setting].astype(object).map(_text) for setting in apart), table["key"]]
    return table[column].groupby(keys, sort=False).agg(mean="mean", lowest="min", highest="max")


def draw(table: pd.DataFrame, sweep: Mapping[str, Any], look: theme.Look) -> tuple[Figure, str]:
    """The figure, and a note of what all its panels have in common."""
    first, measure = sweep["vary"][0], sweep["measure"]
    rows = spread(table, sweep["name"], sweep["vary"], measure)
    settings = rows.index.to_frame(index=False).drop(columns=[first, "key"])
    for name in settings:
        settings[name] = settings[name].map(
            look.name if name == "dataset" else f"{name} = {{}}".format
        )
    differ = settings.nunique() > 1
    notes = list(settings.loc[0, ~differ])
    titles = ["\n".join(values) for values in settings.loc[:, differ].to_numpy()]
    rows, titles = charts.by_panel(rows.reset_index().assign(title=titles), "title")
    if len(titles) > MOST_PANELS:
        notes.append(f"the first {MOST_PANELS} of {len(titles):,} panels; the table has all")
        rows, titles = rows[rows["panel"] < MOST_PANELS], titles[:MOST_PANELS]

    values = dict(zip(table[first].astype(object).map(_text), table[first], strict=True))
    numeric = table[first].dtype.kind in "iuf" and table[first].notna().all()
    places = pd.Series(values if numeric else range(len(values)), list(values), dtype=float)
    if numeric and 0 < 16 * places.min() <= places.max():
        places = places.map(np.log10)
    shifts = charts.dodged(rows, look.methods, 0.07 * (np.ptp(places) or 1))
    rows = rows.assign(place=rows[first].map(places) + shifts).sort_values("place")

    columns = 2 if len(titles) in (2, 4) else 3
    figure, panels = theme.panels(look, titles, columns, 2.8 if len(titles) < 3 else 2)
    charts.lines(panels, rows, "place", "mean", look.methods)
    room = look.width / look.columns(min(columns, len(titles))) - 0.6
    ticks = _spaced(places.sort_values(), room) if numeric else places
    for axes in panels:
        axes.set_xticks(ticks, [theme.wrap(text, room / len(ticks)) for text in ticks.index])
        axes.set_xlim(np.array([-0.1, 1.1]) * (np.ptp(places) or 1) + places.min())
        axes.set_xlabel(first)
        if measure["logarithmic"] and rows["lowest"].min() > 0 and axes.lines:
            charts.logarithmic(axes.yaxis)
        else:
            axes.yaxis.set_major_formatter(ticker.FuncFormatter(charts.number))
        for line in axes.lines if not numeric else ():
            line.set_linestyle("")  # nothing lies between two names
    figure.supylabel(theme.wrap(measure["label"], figure.get_figheight(), 8), ma="center")
    theme.legend(figure, charts.handles(charts.among(look.methods, rows)))
    return figure, "; ".join(notes)


def _spaced(places: "pd.Series[float]", inches: float) -> "pd.Series[float]":
    """Those of the ascending `places` whose labels do not touch."""
    needed = theme.CHARACTER * (2 + max(map(len, places.index))) / inches * 1.2 * np.ptp(places)
    kept = [places.index[0]]
    for text, place in places.iloc[1:].items():
        if place - places[kept[-1]] >= needed:
            kept.append(text)
    return places[kept]
