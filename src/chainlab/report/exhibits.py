"""The description of a figure or a table."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Exhibit:
    """A figure or table made from `results/summaries/<study>/<name>.parquet`."""

    name: str
    title: str
    caption: str
    sizes: str
    """The sizes used, such as "n = 1,000, k = 5, 3 seeds"."""
    datasets: Sequence[str] = ()
    """The data sets shown. With none, the exhibit rests on simulation alone."""
    source: str = ""
    """Its number in the paper or its slide, such as "Figure 4"; empty if the exhibit is ours."""
    draw: str = ""
    """The function in `chainlab.studies.<study>.figures` that draws it; empty for a table."""
