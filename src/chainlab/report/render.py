"""Drawing a study's figures from its summary tables."""

import functools
import multiprocessing
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from chainlab.report import theme

Fields = Mapping[str, Any]


def look_of(settings: Fields, methods: Iterable[Fields], origins: Mapping[str, str]) -> theme.Look:
    """`settings` are the config's `figures`, and `methods` have a key and a `Style`'s fields."""
    styles = {
        m["key"]: theme.Style(m["label"], m["colour"], m["line"], m["marker"]) for m in methods
    }
    return theme.Look(settings["width"], styles, origins)


def publish(figure: Figure, exhibit: Fields, settings: Fields, note: str) -> None:
    """Finish a figure and write the exhibit's `files`. One with no data set is a simulation."""
    origins = set(exhibit["origins"].values())
    tag = "" if origins == {"real"} else f"{'partly ' * ('real' in origins)}synthetic data"
    theme.finish(figure, exhibit["title"] if settings["titles"] else "", note, tag)
    theme.save(figure, *exhibit["files"].values(), dpi=settings["dpi"])


def _drawer(exhibit: Fields) -> Callable[..., Figure]:
    name = f"chainlab.studies.{exhibit['study']}.figures:{exhibit['draw']}"
    return pkgutil.resolve_name(name)


def render(exhibit: Fields, methods: Sequence[Fields], settings: Fields) -> Figure:
    """Draw one exhibit, and write it in each of its formats."""
    table = pd.read_parquet(exhibit["summary"], use_threads=False)
    look = look_of(settings, methods, exhibit["origins"])
    figure = _drawer(exhibit)(table, look=look, **exhibit["options"])
    publish(figure, exhibit, settings, exhibit["note"])
    return figure


def _write(exhibit: Fields, methods: Sequence[Fields], settings: Fields) -> None:
    render(exhibit, methods, settings)


def render_all(
    exhibits: Sequence[Fields], methods: Sequence[Fields], settings: Fields, processes: int
) -> None:
    """Draw the exhibits side by side, the largest first."""
    for exhibit in exhibits:
        _drawer(exhibit)  # imported before forking, so once, and where the job checks its code
    ordered = sorted(exhibits, key=lambda exhibit: -Path(exhibit["summary"]).stat().st_size)
    with ProcessPoolExecutor(processes, multiprocessing.get_context("fork")) as pool:
        list(pool.map(functools.partial(_write, methods=methods, settings=settings), ordered))
