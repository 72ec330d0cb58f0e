"""The figures of `--plot`. Each function gives a writer, which imports matplotlib when called."""

import textwrap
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
_LONGEST_LABEL = 45


def captions(labels: Iterable[object]) -> list[str]:
    texts = map(printable, labels)
    return [t if len(t) <= _LONGEST_LABEL else t[: _LONGEST_LABEL - 1] + "…" for t in texts]


def drawing(draw: Callable[[], "Figure"], title: str) -> Writer:
    def write(path: Path) -> None:
        with working("Drawing"), warnings.catch_warnings(record=True) as caught:
            from chainlab.report import theme

            figure = draw()
            # matplotlib's own wrapping would parse "$" as mathtext.
            figure.suptitle(textwrap.fill(printable(title), 55, max_lines=2))
            theme.save(figure, path)
        if any("missing from font" in str(warning.message) for warning in caught):
            warnings.warn("No installed font has all the labels' characters.", stacklevel=1)

    return write


def bars(values: "pd.Series") -> "Figure":
    """One bar a row, from the top down. The names of the values and the index label the axes."""
    from chainlab.report import theme

    shown = values.iloc[:MOST_ROWS]
    figure, (axes,) = theme.panels(size=(6.4, 0.6 + 0.22 * len(shown)))
    axes.barh(range(len(shown)), shown, tick_label=captions(shown.index))
    axes.set(xlabel=values.name, ylabel=values.index.name, ylim=(len(shown) - 0.4, -0.6))
    axes.grid(False, axis="y")
    return figure


def surprise(probabilities: "np.ndarray", perplexity: float) -> "Figure":
    """How much probability the model gave to the items that came."""
    import numpy as np

    from chainlab.report import theme

    figure, (axes,) = theme.panels(size=(6.4, 3))
    axes.hist(probabilities, np.geomspace(0.9 * probabilities.min(), 1, 40))
    label = f"1 / perplexity (perplexity {perplexity:.4g})"
    axes.axvline(1 / perplexity, color=theme.REFERENCE, linestyle="--", label=label)
    axes.set(xscale="log", xlabel="probability given to the item that came", ylabel="items")
    theme.legend(figure)
    return figure
