"""The look that all figures share, and their layout for print. Importing this module applies it."""

import os
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from chainlab.files import replacing
from chainlab.report import text

INK, MUTED, ACCENT = "#222222", "#8c8c8c", "#0072B2"
"""For what is not a method: a reference line, the background data and the data that matters."""
SMALL = 7
"""The size of the smallest text, in points."""
CHARACTER = 0.059
"""The usual width of a character of that size, in inches."""
_LINE = 0.125  # the height of a line of it
_NARROWEST = 1.25  # inches for a panel

_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Droid Sans Fallback")
_INSTALLED = set(font_manager.get_font_names())

sns.set_theme(
    "paper",
    "ticks",
    "colorblind",
    rc={
        "axes.edgecolor": "#555555",
        "axes.formatter.useoffset": False,
        "axes.grid": True,
        "axes.linewidth": 0.6,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlepad": 3,
        "axes.titley": 1.0,  # a fixed place saves measuring every panel at every drawing
        "font.family": ["DejaVu Sans", *(font for font in _OTHER_SCRIPTS if font in _INSTALLED)],
        "grid.color": "#ebebeb",
        "grid.linewidth": 0.5,
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 4,
        "pdf.fonttype": 42,  # TrueType; publishers refuse the default, Type 3
        "svg.hashsalt": "chainlab",  # the same figure gives the same bytes
        "text.hinting": "no_hinting",  # text is as wide in every format as when it was laid out
        "text.parse_math": False,  # a label such as "$5 to $9" is text
        **dict.fromkeys(["axes.labelsize", "axes.titlesize", "figure.labelsize"], 8),
        **dict.fromkeys(["font.size", "legend.fontsize"], SMALL),
        **{f"{axis}tick.labelsize": SMALL for axis in "xy"},
        **{f"{axis}tick.major.{name}": 2 for axis in "xy" for name in ("size", "pad")},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    },
)


@dataclass(frozen=True)
class Style:
    """How one method, or one other series, is named and drawn."""

    label: str
    colour: str
    line: str = "-"
    marker: str = "o"


@dataclass(frozen=True)
class Look:
    """What a figure takes from the config."""

    width: float = 6.5
    """In inches."""
    methods: Mapping[str, Style] = field(default_factory=dict)
    """By key, in the legend's order."""
    origins: Mapping[str, str] = field(default_factory=dict)
    """Whether each data set is real or synthetic."""

    def name(self, dataset: str) -> str:
        """A data set's name, with its origin if the figure mixes real and synthetic data."""
        mixed = len(set(self.origins.values())) > 1
        return f"{dataset} ({self.origins[dataset]})" if mixed else dataset

    def columns(self, most: int, narrowest: float = _NARROWEST) -> int:
        """How many panels fit side by side."""
        return max(1, min(most, int(self.width / narrowest)))


PRINT = Look()


def shorten(label: object, inches: float) -> str:
    """A label on one line of about that width."""
    return text.shorten(" ".join(str(label).split()), max(8, int(inches / CHARACTER)))


def wrap(words: str, inches: float, points: float = SMALL) -> str:
    """`words` in lines of about that width. matplotlib's own wrapping reads "$" as mathtext."""
    most = max(8, int(inches / CHARACTER * SMALL / points))
    return "\n".join(textwrap.fill(line, most) for line in words.splitlines())


def panels(
    look: Look, titles: Sequence[str] = ("",), columns: int = 2, height: float = 2.2, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with a panel, `height` inches tall, for each title. `shared` goes to `subplots`."""
    columns = look.columns(min(columns, len(titles)))
    rows = -(-len(titles) // columns)
    figure = Figure((look.width, height * rows), layout="constrained")
    found = list(np.ravel(figure.subplots(rows, columns, squeeze=False, **shared)))
    for spare in found[len(titles) :]:
        spare.remove()
    for axes, title in zip(found, titles, strict=False):
        axes.set_title(wrap(title, look.width / columns - 0.35, 8))
    return figure, found[: len(titles)]


def grid(
    look: Look,
    titles: Sequence[str],
    columns: int,
    labels: tuple[str, str],
    gap: float,
    headings: Sequence[str],
    right: float,
) -> tuple[Figure, list[Axes]]:
    """Many small panels at fixed places, because fitting a layout to them takes seconds.

    `labels` name the x and y axes. `gap` is the inches between columns, and `right` after the last.
    `headings` stand above the columns.
    """
    rows, left = -(-len(titles) // columns), 0.62
    wide = (look.width - left - right - gap * (columns - 1)) / columns
    titles = [wrap(title, wide + gap) for title in titles]
    above, below = 0.06 + _LINE * (1 + max(title.count("\n") for title in titles)), 0.36
    tall = float(np.clip(0.55 * wide, 0.95, 2.4))
    size = np.array([look.width, below + rows * (tall + above + 0.04) + 0.15 * bool(headings)])
    figure = Figure(tuple(size))
    for place, title in enumerate(titles):
        row, column = divmod(place, columns)
        corner = left + column * (wide + gap), below + (rows - 1 - row) * (tall + above + 0.04)
        axes = figure.add_axes((*corner / size, *(wide, tall) / size))
        axes.set_title(title, fontsize=SMALL)
        axes.grid(False)
        axes.tick_params(labelbottom=place + columns >= len(titles))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0, 0)  # these labels are empty, so need not be placed
    for column, heading in enumerate(headings):
        middle = left + column * (wide + gap) + wide / 2
        figure.text(middle / size[0], 1 - 0.04 / size[1], heading, ha="center", va="top")
    figure.supxlabel(labels[0], x=(1 + (left - right) / size[0]) / 2, y=0.03 / size[1])
    figure.supylabel(wrap(labels[1], size[1] - 0.1, 8), x=0.03 / size[0], ma="center")
    return figure, figure.axes


def legend(figure: Figure, handles: Iterable[Artist]) -> None:
    """One legend under the panels, in as few rows as fit."""
    handles, width = list(handles), figure.get_figwidth()
    labels = [wrap(str(handle.get_label()), width - 0.7) for handle in handles]
    sizes = [0.56 + CHARACTER * max(map(len, label.split("\n"))) for label in labels]
    for rows in range(1, len(handles) + 1):
        columns = np.array_split(sizes, -(-len(handles) // rows))
        if sum(map(max, columns)) <= width:
            break
    if handles:
        spacing = {"handlelength": 3, "columnspacing": 1.4, "borderaxespad": 0.1}
        figure.legend(
            handles, labels, loc="lower center", ncols=len(columns), **spacing
        ).set_in_layout(False)


def finish(figure: Figure, title: str = "", note: str = "", tag: str = "") -> None:
    """Lay the panels out once, then add room for the legend below and these texts above.

    `note` says what the figure was computed with, and `tag` that its data is synthetic.
    """
    renderer = FigureCanvasAgg(figure).get_renderer()
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    width, body = figure.get_size_inches()
    title, note = wrap(title, width - 0.2, 9.5), wrap(note, width - 0.4 - CHARACTER * len(tag))
    heading = 0.17 * len(title.splitlines())
    above = (
        heading + _LINE * max(len(note.splitlines()), bool(tag)) + 0.08 * any([title, note, tag])
    )
    below = sum(key.get_window_extent(renderer).height / figure.dpi for key in figure.legends)
    height = below + body + above
    figure.set_figheight(height)
    for axes in figure.axes:
        x, y, wide, tall = axes.get_position(original=True).bounds
        axes.set_position((x, (below + y * body) / height, wide, tall * body / height))
    for label in figure.texts:
        label.set_y((below + label.get_position()[1] * body) / height)
    edge, top = 0.06 / width, 1 - (0.05 + heading) / height
    figure.text(0.5, 1 - 0.04 / height, title, size=9, ha="center", va="top")
    figure.text(edge, top, note, va="top")
    frame = {"boxstyle": "round,pad=0.25", "facecolor": "#f2f2f2", "linewidth": 0}
    figure.text(1 - edge, top, tag, ha="right", va="top", bbox=frame)


def save(figure: Figure, *paths: str | os.PathLike[str], dpi: int = 200) -> None:
    """Write a finished figure to each path, in the format that its suffix names."""
    undated: dict[str, Any] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}
    for path in paths:
        with replacing(path) as draft:
            figure.savefig(draft, dpi=dpi, metadata=undated.get(Path(path).suffix))
