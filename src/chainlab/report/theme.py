"""The look that all figures share. Importing this module applies it."""

import os
import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager, rcsetup, ticker
from matplotlib.figure import Figure

from chainlab.files import replacing

# Okabe and Ito's colour-blind-safe colours, then some of Paul Tol's.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"),
    *("#332288", "#999933", "#882255", "#44AA99", "#777777", "#661100"),
)
REFERENCE = "#222222"
"""For what is not a method: an optimum, a theoretical value, a diagonal."""

_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Droid Sans Fallback")
_INSTALLED = set(font_manager.get_font_names())

mpl.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.grid": True,
        "axes.prop_cycle": rcsetup.cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "figure.titlesize": 12,
        "figure.labelsize": 10,
        "font.family": ["DejaVu Sans", *(font for font in _OTHER_SCRIPTS if font in _INSTALLED)],
        "font.size": 9,
        "grid.color": "#e6e6e6",
        "image.cmap": "viridis",
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "savefig.dpi": 130,
        "text.parse_math": False,  # a label such as "$5 to $9" is text
    }
)


class _PlainPowers(ticker.LogFormatterSciNotation):
    """Ticks of a log axis, written without mathtext."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        label = super().__call__(x, pos)
        if not label or 1e-2 <= abs(x) < 1e4:
            return label and f"{x:g}"
        label = label.removeprefix(r"$\mathdefault{").removesuffix("}$").replace(r"\times", "·")
        raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
        return re.sub(r"\^\{(.*?)\}", lambda power: power[1].translate(raised), label)


def colours(known: Sequence[str], present: Iterable[str] = ()) -> dict[str, str]:
    """A colour for each method: fixed by its place in `known`, then the others by name."""
    return dict(zip([*known, *sorted(set(present) - set(known))], cycle(PALETTE), strict=False))


def panels(
    count: int = 1, columns: int = 3, size: tuple[float, float] = (3.4, 2.6), **options: Any
) -> tuple[Figure, list[Any]]:
    """A figure of `count` panels, each of `size` inches. `options` go to `subplots`."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure((max(size[0] * columns, 6.4), size[1] * rows + 0.9), layout="constrained")
    axes = list(np.ravel(figure.subplots(rows, columns, squeeze=False, **options)))
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def legend(figure: Figure) -> None:
    """Gather the panels' labelled lines and bars into one legend under the figure."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if inner := axes.get_legend():
            inner.remove()
    width = 0.6 + 0.075 * max(map(len, entries), default=0)
    columns = max(1, min(len(entries), int(figure.get_figwidth() / width)))
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def save(figure: Figure, *paths: str | os.PathLike[str], title: str = "") -> None:
    """Write `figure` to each path, in the format that its suffix names."""
    if title:
        # matplotlib's own wrapping would read dollars as mathtext.
        figure.suptitle(textwrap.fill(title, int(10.5 * figure.get_figwidth())))
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter(_PlainPowers())
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(_PlainPowers(labelOnlyBase=False))
    for path in paths:
        undated = {"metadata": {"CreationDate": None}} if Path(path).suffix == ".pdf" else {}
        with replacing(path) as draft:
            figure.savefig(draft, **undated)  # type: ignore[arg-type]
        figure.set_layout_engine("none")  # laying out is half the cost, and once is enough
