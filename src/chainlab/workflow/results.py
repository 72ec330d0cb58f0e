"""Reading the runs' tables back, for a job that gathers them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd


class Results:
    """The tables of some runs.

    `files` gives the jobs' outputs by name. Each of `runs` has the run's id as `run`, and the
    columns that say what it is, such as `dataset` and `seed`.
    """

    def __init__(self, files: Mapping[str, Sequence[str]], runs: Sequence[Mapping[str, Any]]):
        # Snakemake gives a list of one file as that file.
        self._files = {name: [f] if isinstance(f, str) else f for name, f in files.items()}
        self._runs = runs
        self._read: dict[str, dict[object, pd.DataFrame]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def only(self, runs: Sequence[Mapping[str, Any]]) -> "Results":
        """The results of other runs from the same files, which are not read again."""
        other = Results(self._files, runs)
        other._read = self._read
        return other

    def _rows(self, name: str) -> dict[object, pd.DataFrame]:
        if name not in self._read:
            tables = map(pd.read_parquet, self._files.get(name, ()))
            groups = (table.groupby(table.pop("run"), sort=False) for table in tables)
            self._read[name] = {run: rows for group in groups for run, rows in group}
        return self._read[name]

    def each(self, name: str) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        """What each run is, and its rows of the table `name`. Runs with no rows are left out."""
        rows = self._rows(name)
        for run in self._runs:
            if run["run"] in rows:
                about = {key: value for key, value in run.items() if key != "run"}
                yield about, rows[run["run"]].reset_index(drop=True)

    def table(self, name: str) -> pd.DataFrame:
        """All runs' rows of the table `name`, after the columns that say what each run is."""
        found = list(self.each(name))
        if not found:
            return pd.DataFrame()
        about = pd.DataFrame([about for about, _ in found])
        about = about.loc[about.index.repeat([len(rows) for _, rows in found])]
        rows = pd.concat([rows for _, rows in found], ignore_index=True)
        return about.reset_index(drop=True).join(rows.drop(columns=about.columns, errors="ignore"))

    def by_dataset(self, name: str) -> dict[str, pd.DataFrame]:
        """The table `name` of each data set, where each has one run."""
        return {about["dataset"]: rows for about, rows in self.each(name)}


def swept(
    results: Results,
    points: Sequence[Mapping[str, Any]],
    rows_of: Callable[[Results], pd.DataFrame],
) -> pd.DataFrame:
    """A sweep's table: each combination's rows, after a column for each varied setting."""
    parts = []
    for point in points:
        rows = rows_of(results.only(point["runs"]))
        varied = {key: value for key, value in point["values"].items() if key not in rows}
        columns = [*point["values"], *(key for key in rows if key not in point["values"])]
        parts.append(rows.assign(**varied)[columns])
    return pd.concat(parts, ignore_index=True)


def labelled(
    table: pd.DataFrame, columns: Sequence[str], labels: Mapping[str, str]
) -> pd.DataFrame:
    """`table` with the methods' labels in `columns`. The first one's keys stay, as `key`."""
    named = [column for column in columns if column in table]
    if not named:
        return table
    shown = {column: table[column].map(lambda key: labels.get(key, key)) for column in named}
    return table.assign(**shown, key=table[named[0]])


def write_summaries(
    tables: Mapping[str, pd.DataFrame],
    paths: Iterable[str],
    columns: Sequence[str],
    labels: Mapping[str, str],
) -> None:
    """Write each path's table, which has the path's name. `columns` hold the methods' keys."""
    for path in paths:
        labelled(tables[Path(path).stem], columns, labels).to_parquet(path, index=False)
