"""Synthetic score intervals, as in section 5.1 of Liu, Basu, Abdessalem and Bressan (2016)."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

Spread = Annotated[float, Field(gt=0, le=1e6)] | Literal["uniform"]

SPREADS: tuple[Spread, ...] = (0.05, 0.2, 0.8, 3.2, "uniform")
"""Settings 1 to 5 of the paper's Table 1. Its data set 5(i - 1) + j has median i and width j."""


def intervals(
    rng: np.random.Generator,
    *,
    n: Annotated[int, Field(ge=1, le=10_000_000)] = 1000,
    median: Spread = 0.05,
    width: Spread = 0.05,
) -> pd.DataFrame:
    """`n` objects, each with a score uniform on median +- width / 2.

    A number stands for the normal with mean 0.5 and that standard deviation, truncated to [0, 1];
    "uniform" for U[0, 1]. The intervals themselves are not clipped.
    """
    centre, half = _draw(rng, median, n), _draw(rng, width, n) / 2
    ids = [f"o{index}" for index in range(n)]
    return pd.DataFrame({"id": ids, "lower": centre - half, "upper": centre + half})


def _draw(rng: np.random.Generator, spread: Spread, n: int) -> np.ndarray:
    if spread == "uniform":
        return rng.random(n)
    kept = np.empty(0)
    while len(kept) < n:
        # Rejection from whichever of the normal and the uniform fits better keeps over 60%.
        if spread < 0.4:
            values = rng.normal(0.5, spread, n)
            keep = (values >= 0) & (values <= 1)
        else:
            values = rng.random(n)
            keep = rng.random(n) < np.exp(-0.5 * ((values - 0.5) / spread) ** 2)
        kept = np.concatenate([kept, values[keep]])
    return kept[:n]


def number_in_paper(*, n: int, median: Spread, width: Spread) -> int | None:
    """Which of the paper's data sets 1 to 25 these options of `intervals` give, if any."""
    if n == 1000 and median in SPREADS and width in SPREADS:
        return 5 * SPREADS.index(median) + SPREADS.index(width) + 1
    return None


def describe(table: pd.DataFrame, *, n: int, median: Spread, width: Spread) -> dict[str, object]:
    """The options that gave `table`, in the paper's notation, beside the spread that came out."""

    def law(spread: Spread) -> str:
        return "U[0, 1]" if spread == "uniform" else f"G(0.5, {spread:g})"

    return {
        "objects": n,
        "median score": law(median),
        "width": law(width),
        "sd of medians": ((table["lower"] + table["upper"]) / 2).std(),
        "sd of widths": (table["upper"] - table["lower"]).std(),
    }
