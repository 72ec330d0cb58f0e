"""The description of a figure or a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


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
    options: Mapping[str, object] = field(default_factory=dict)
    """That function's keyword arguments."""
    note: str = ""
    """A line inside the figure that says what it was computed with."""
    table: str = ""
    """The name of its summary table, if that is not its own."""
