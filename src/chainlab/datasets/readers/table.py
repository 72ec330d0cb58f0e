"""A table's columns by role, as text that knows its rows."""

import dataclasses
import re
from collections.abc import Mapping
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from chainlab.datasets.description import quote
from chainlab.datasets.events import Mask
from chainlab.datasets.labels import tidy
from chainlab.datasets.readers.options import SPACES
from chainlab.datasets.readers.sources import LIST, Grid, as_text
from chainlab.errors import InputError

TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|all|overall|average|mean)\W*", re.IGNORECASE
)


@dataclasses.dataclass(frozen=True)
class Table:
    """Cells by role. `rows` numbers them as a spreadsheet would; `names` has the headers.

    `integers` are the roles that a frame in memory held as integers.
    """

    grid: Grid
    decimal: str | None
    names: dict[str, str]
    cells: dict[str, pa.ChunkedArray]
    rows: NDArray[np.int64]
    integers: frozenset[str] = frozenset()
    skipped: int = 0

    def __contains__(self, role: str) -> bool:
        return role in self.cells

    def refuse(self, index: int | np.integer, cause: str) -> NoReturn:
        raise InputError(f"{self.grid.name}, row {self.rows[index]}: {cause}")

    def check(self, wrong: Mask, role: str, cause: str) -> None:
        """Refuse the first row marked `wrong`, showing its cell for `role`."""
        if wrong.any():
            index = wrong.argmax()
            if self.cells[role][int(index)].as_py() == self.names[role]:
                self.refuse(index, "a second table starts here. Remove it, and any total row.")
            self.refuse(index, f"{self.names[role]} is {self.show(role, index)}, {cause}")

    def show(self, role: str, index: int | np.integer) -> str:
        cell = self.cells[role][int(index)].as_py()
        return quote(cell.replace(LIST, ", ")) if cell else "empty"

    def blank(self, role: str) -> Mask:
        return pc.equal(self.cells[role], "").to_numpy()

    def matches(self, role: str, pattern: str) -> Mask:
        return pc.match_substring_regex(self.cells[role], pattern).to_numpy()

    def labels(self, role: str) -> pa.ChunkedArray:
        cause = "but every row needs one. Fill it, or remove the row if it is a total row."
        self.check(self.blank(role), role, cause)
        return self.cells[role]

    def unique_labels(self, role: str) -> pa.ChunkedArray:
        labels = self.labels(role)
        codes = pc.dictionary_encode(labels).combine_chunks().indices.to_numpy()
        repeated = codes != np.arange(len(codes))  # Codes count up until the first repeat.
        first = self.rows[codes[repeated.argmax()]]
        self.check(repeated, role, f"as in row {first}. Give each {role} one row.")
        return labels

    def series(self, role: str) -> "pd.Series[str] | pd.Series[int]":
        """The labels for a result: text, or the integers that a frame had."""
        labels = self.labels(role)
        return (labels.cast(pa.int64()) if role in self.integers else labels).to_pandas()

    def captions(self, fallback: str) -> pa.ChunkedArray:
        """The `label` column, with `fallback`'s cell where it is empty."""
        return pc.if_else(self.blank("label"), self.cells[fallback], self.cells["label"])

    def only(self, keep: Mask) -> "Table":
        cells = {role: column.filter(keep) for role, column in self.cells.items()}
        return dataclasses.replace(self, cells=cells, rows=self.rows[keep])

    def describe(self, *roles: str) -> str:
        """The number of rows and the columns used, with what the first row has in them."""
        origins = {role: f" from {name}" * (name != role) for role, name in self.names.items()}
        used = (f"{role}{origins[role]} ({self.show(role, 0)})" for role in roles)
        skipped = f", less {self.skipped:,} comments or repeated headers" * bool(self.skipped)
        return (
            f"{len(self.rows):,} rows of {self.grid.form}{skipped}; "
            f"the first, row {self.rows[0]}, has {', '.join(used)}"
        )


def read_table(
    grid: Grid, header: list[str], start: int, places: Mapping[str, list[int]], decimal: str | None
) -> Table:
    """The rows after the first `start`. A role with several places gets them row after row."""
    names = {role: header[at[0]] or f"column {at[0] + 1}" for role, at in places.items()}
    table = Table(grid, decimal, names, {}, np.empty(0, np.int64))
    table = (_from_columns if grid.column else _from_rows)(table, header, start, places)
    if not len(table.rows):
        raise InputError(f"{grid.name} has a header but no rows.")
    return table


def _from_columns(
    table: Table, header: list[str], start: int, places: Mapping[str, list[int]]
) -> Table:
    grid, cells, integers = table.grid, {}, set()
    assert grid.column
    for role, at in places.items():
        columns = list(map(grid.column, at))
        kind = getattr(columns[0].type, "value_type", columns[0].type)  # of a list or a category
        if grid.form == "a frame" and pa.types.is_integer(kind) and kind != pa.uint64():
            integers.add(role)
        try:
            chunks = [c for one in columns for c in as_text(one, table.decimal or ".").chunks]
        except pa.ArrowException:
            name = table.names[role]
            raise InputError(f'{grid.name}: "{name}" holds no text, numbers or times.') from None
        cells[role], count = pa.chunked_array(chunks, pa.string()), len(columns[0])
        if len(at) > 1:
            cells[role] = cells[role].take(
                np.arange(len(at) * count).reshape(len(at), -1).T.ravel()
            )
    rows = np.arange(1, count + 1).repeat(len(at))
    table = dataclasses.replace(table, cells=cells, rows=rows, integers=frozenset(integers))
    filled = ~np.all([table.blank(role) for role in cells], axis=0)
    if filled.all() or len(at) > 1:
        return table
    # A row is blank only if the columns that we do not use are too.
    for place, name in enumerate(header):
        if name and [place] not in places.values():
            filled |= ~pc.is_null(grid.column(place), nan_is_null=True).to_numpy()
    return table.only(filled)


def _from_rows(
    table: Table, header: list[str], start: int, places: Mapping[str, list[int]]
) -> Table:
    assert table.grid.rows
    chunks: dict[str, list[pa.Array]] = {role: [] for role in places}
    rows, skipped = [table.rows], 0
    first_row = table.grid.skipped + start + 1
    for block in table.grid.rows(start):
        filled, comments = _filled_rows(table.grid, header, block, first_row)
        starts = block.offsets.to_numpy()[filled, None]
        cells = {r: tidy(block.values.take((starts + at).ravel())) for r, at in places.items()}
        # Files joined end to end repeat their header.
        is_data = np.zeros(len(filled), bool)
        for role, at in places.items():
            differs = pc.not_equal(cells[role], header[at[0]])
            is_data |= differs.to_numpy(zero_copy_only=False)[:: len(at)]
        for role, column in cells.items():
            chunks[role].append(column if is_data.all() else column.filter(is_data.repeat(len(at))))
        rows.append((first_row + filled[is_data]).repeat(len(at)))
        skipped += comments + int((~is_data).sum())
        first_row += len(block)
    columns = {role: pa.chunked_array(parts, pa.string()) for role, parts in chunks.items()}
    return dataclasses.replace(table, cells=columns, rows=np.concatenate(rows), skipped=skipped)


def _filled_rows(
    grid: Grid, header: list[str], block: pa.ListArray, first_row: int
) -> tuple[NDArray[np.intp], int]:
    """The rows that hold data, whose cells must line up with the header's, and the comments."""
    offsets = block.offsets.to_numpy()
    spaces = pc.utf8_is_space(block.values).to_numpy(zero_copy_only=False)
    used_before = np.append(0, np.cumsum((pc.binary_length(block.values).to_numpy() > 0) & ~spaces))
    starts, stops = offsets[:-1], offsets[1:]
    filled = used_before[stops] > used_before[starts]
    named = max(place for place, name in enumerate(header) if name) + 1
    beyond = used_before[stops] > used_before[np.minimum(starts + named, stops)]
    wrong = filled & ((stops - starts < named) | (beyond & (stops - starts != len(header))))
    if grid.separator == SPACES and filled.any():  # A comment may have as many words as a row.
        firsts = block.values.take(starts[filled])
        wrong[filled] |= pc.is_in(firsts, pa.array(["#", "%"])).to_numpy(zero_copy_only=False)
    for index in np.flatnonzero(wrong):
        cells = block[int(index)].as_py()
        if re.match(r"[#%]+(\s|$)", cells[0]):
            continue
        cure = "Complete the row or remove it."
        if any(TOTAL.fullmatch(cell.strip()) for cell in cells):
            cure = "It looks like a total row. Remove it."
        elif len(cells) > named:
            cure = "Put quotation marks around a cell that holds the separator."
        raise InputError(
            f"{grid.name}, row {first_row + index}: the header has {named} columns, but this "
            f"row has {len(cells)}. {cure}"
        )
    return np.flatnonzero(filled & ~wrong), int(wrong.sum())
