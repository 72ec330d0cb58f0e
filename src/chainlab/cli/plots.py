"""The figures of `--plot`. Each function gives a writer, which imports matplotlib when called."""

import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from chainlab.cli.output import printable, working
from chainlab.cli.targets import Writer

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

MOST_ROWS = 64


def captions(labels: Iterable[object]) -> list[str]:
    return [printable(label) for label in labels]


def drawing(draw: Callable[[], "Figure"], title: str) -> Writer:
    """A writer of the figure, with `title` as the small line that says what it shows."""

    def write(path: Path) -> None:
        with working("Drawing"), warnings.catch_warnings(record=True) as caught:
            from chainlab.report import theme

            figure = draw()
            theme.finish(figure, note=printable(title))
            theme.save(figure, path)
        if any("missing from font" in str(warning.message) for warning in caught):
            warnings.warn("No installed font has all the labels' characters.", stacklevel=1)

    return write


def bars(values: "pd.Series") -> "Figure":
    """One bar a row, from the top down. The names of the values and the index label the axes."""
    from chainlab.report import charts, theme

    shown = values.iloc[:MOST_ROWS]
    figure, (axes,) = theme.panels(theme.PRINT, height=0.6 + 0.17 * len(shown))
    charts.bars(axes, list(shown), [theme.ACCENT] * len(shown))
    charts.name_rows(axes, captions(shown.index), 2.6)
    axes.set(xlabel=values.name, ylabel=values.index.name)
    return figure


def surprise(probabilities: "np.ndarray", perplexity: float) -> "Figure":
    """How much probability the model gave to the items that came."""
    import numpy as np
    import seaborn as sns

    from chainlab.report import charts, theme

    edges = np.geomspace(0.9 * probabilities.min(), 1, 40)
    counts, _ = np.histogram(np.minimum(probabilities, 1), edges)
    figure, (axes,) = theme.panels(theme.PRINT)
    sns.histplot(x=edges[:-1], weights=counts, bins=list(edges), color=theme.ACCENT, ax=axes)
    label = f"1 / perplexity (perplexity {perplexity:.4g})"
    theme.legend(figure, [axes.axvline(1 / perplexity, **charts.reference(label))])
    axes.set(xlabel="probability given to the item that came", ylabel="items")
    charts.logarithmic(axes.xaxis, most=8)
    return figure
