"""Comparing two results folders, as `chainlab diff` does."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from chainlab import checks
from chainlab.errors import InputError
from chainlab.workflow import hashing, layers

CELLS_SHOWN = 5
ROUNDING = 1e-12
"""Numbers that differ by less than this share of their column's largest are equal."""
_TABLES = ("tables/*/*.csv", "figures/*/*.csv", "sweeps/*/table.csv")
_ABSENT = "(absent)"


@dataclass(frozen=True)
class Differences:
    """A line for each difference."""

    settings: list[str]
    versions: list[str]
    verdicts: list[str]
    tables: list[str]

    @property
    def differs(self) -> bool:
        """Other versions alone do not count: the results may agree all the same."""
        return bool(self.settings or self.verdicts or self.tables)

    def lines(self) -> Iterator[str]:
        for heading, lines in vars(self).items():
            if lines:
                yield heading.title()
                # Labels are the users' text, and must not steer the terminal.
                for line in lines:
                    yield "  " + "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def compare(first: Path, second: Path, tolerance: float) -> Differences:
    """What differs between two results folders. Numbers may differ by the relative `tolerance`."""
    checks.number("tolerance", tolerance, least=0)
    first, second = _results(first), _results(second)
    return Differences(
        list(_changes(layers.read(first / "config.yaml"), layers.read(second / "config.yaml"))),
        list(_changes(_versions(first), _versions(second))),
        list(_changes(_verdicts(first), _verdicts(second))),
        list(_tables([first, second], tolerance)),
    )


def _results(folder: Path) -> Path:
    for found in (folder, folder / "results"):
        if all(
            (found / name).is_file() for name in ("config.yaml", "provenance.yaml", "claims.csv")
        ):
            return found
    raise InputError(
        f"{folder} is not the results folder of a finished run: it lacks config.yaml, "
        "provenance.yaml or claims.csv."
    )


def _changes(first: Any, second: Any, place: str = "") -> Iterator[str]:
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        for key in {**first, **second}:
            inner = f"{place}.{key}" if place else str(key)
            yield from _changes(first.get(key, _ABSENT), second.get(key, _ABSENT), inner)
    elif first != second:
        yield f"{place}: {first} | {second}"


def _versions(folder: Path) -> dict[str, Any]:
    facts = layers.read(folder / "provenance.yaml")
    found = {key: facts.get(key) for key in ("version", "revision", "source_hash", "cpu", "python")}
    packages = {name.lower(): version for name, version in facts.get("packages", {}).items()}
    return found | {name: packages.get(name) for name in sorted(hashing.LIBRARIES)}


def _read(file: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(file, dtype=str, keep_default_na=False)
    except ValueError as error:
        raise InputError(f"{file} cannot be read as a table: {error}") from None


def _verdicts(folder: Path) -> dict[str, str]:
    claims = _read(folder / "claims.csv")
    return dict(zip(claims["study"] + ": " + claims["claim"], claims["verdict"], strict=True))


def _table_names(folder: Path) -> set[Path]:
    """The tables of the folder's report, less the timings and what earlier configs left."""
    found = {file.relative_to(folder) for pattern in _TABLES for file in folder.glob(pattern)}
    shown = map(Path, layers.read(folder / "provenance.yaml").get("tables", found))
    return {name for name in found.intersection(shown) if not name.stem.endswith("timing")}


def _tables(folders: list[Path], tolerance: float) -> Iterator[str]:
    names = {folder: _table_names(folder) for folder in folders}
    for name in sorted({name for found in names.values() for name in found}):
        if lacking := [folder for folder in folders if name not in names[folder]]:
            yield f"{name}: not in {lacking[0]}"
        else:
            first, second = (_read(folder / name) for folder in folders)
            yield from (f"{name}{line}" for line in _cells(first, second, tolerance))


def _unequal(first: pd.Series, second: pd.Series, tolerance: float) -> np.ndarray:
    """Where two columns differ. Only columns of fractions get the tolerance: counts must match."""
    unlike = (first != second).to_numpy()
    a, b = (pd.to_numeric(c, errors="coerce").to_numpy(float) for c in (first, second))
    if not (unlike.any() and pd.concat([first, second]).str.contains(r"\d[.e]").any()):
        return unlike
    floor = ROUNDING * np.abs(a[np.isfinite(a)]).max(initial=0)
    return unlike & ~np.isclose(a, b, tolerance, floor)


def _cells(first: pd.DataFrame, second: pd.DataFrame, tolerance: float) -> Iterator[str]:
    if lone := sorted(set(first.columns) ^ set(second.columns)):
        yield f": columns in one table only: {', '.join(lone)}"
    if len(first) != len(second):
        yield f": {len(first):,} | {len(second):,} rows"
        return
    shared = [column for column in first.columns if column in second]
    unequal = [np.flatnonzero(_unequal(first[c], second[c], tolerance)) for c in shared]
    cells = ((row, column) for column, rows in zip(shared, unequal, strict=True) for row in rows)
    for row, column in itertools.islice(cells, CELLS_SHOWN):
        yield f", row {row + 2}, {column}: {first[column][row]} | {second[column][row]}"
    if (count := sum(map(len, unequal))) > CELLS_SHOWN:
        yield f": {count - CELLS_SHOWN:,} more cells differ"
