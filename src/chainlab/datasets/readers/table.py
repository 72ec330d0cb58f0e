"""A table with a header, in CSV, TSV or Parquet, as columns of text that know their rows."""

import dataclasses
import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator

from chainlab.datasets.labels import tidy
from chainlab.datasets.readers import text
from chainlab.errors import InputError, nearest

SEPARATORS = (",", "\t", ";", "|")
_SEPARATOR = r'^([^"\r\n]|space|tab|\\t)$'


def key(name: str) -> str:
    """A column's name, whatever its letter case, spaces and underscores."""
    return re.sub(r"[\s_\ufeff]", "", unicodedata.normalize("NFC", name)).casefold()


def character(separator: str | None) -> str | None:
    if separator is not None and not re.fullmatch(_SEPARATOR, separator):
        raise InputError(f'The separator must be one character, tab or space, not "{separator}".')
    return {"tab": "\t", r"\t": "\t", "space": text.SPACES}.get(separator or "", separator)


Separator = Annotated[str, AfterValidator(character)]


def column_names(roles: Collection[str], columns: Mapping[str, str] | None) -> dict[str, str]:
    """The column for each role: the user's, or else the one named after the role, if free."""
    named = dict(columns or {})
    for role in named.keys() - set(roles):
        raise InputError(f'columns: "{role}" is not a role here. {nearest(role, roles)}')
    taken = {key(name) for name in named.values()}
    return {role: role for role in roles if key(role) not in taken} | named


@dataclasses.dataclass(frozen=True)
class Table:
    """Cells by role. `rows` numbers them as a spreadsheet would; `names` has the headers."""

    path: Path
    separator: str | None
    names: dict[str, str]
    cells: dict[str, pa.ChunkedArray]
    rows: np.ndarray

    def __contains__(self, role: str) -> bool:
        return role in self.cells

    def refuse(self, index: int | np.integer, cause: str) -> NoReturn:
        raise InputError(f"{self.path}, row {self.rows[index]}: {cause}")

    def check(self, wrong: np.ndarray, role: str, cause: str) -> None:
        """Refuse the first row marked `wrong`, showing its cell for `role`."""
        if wrong.any():
            index = wrong.argmax()
            self.refuse(index, f"{self.names[role]} is {self.show(role, index)}, {cause}")

    def show(self, role: str, index: int | np.integer) -> str:
        cell = self.cells[role][int(index)].as_py()
        return f'"{cell[:60]}{"..." * (len(cell) > 60)}"' if cell else "empty"

    def blank(self, role: str) -> np.ndarray:
        return pc.equal(self.cells[role], "").to_numpy()

    def labels(self, role: str) -> pa.ChunkedArray:
        self.check(self.blank(role), role, "but every row needs one. Fill it or remove the row.")
        return self.cells[role]

    def unique_labels(self, role: str) -> pa.ChunkedArray:
        labels = self.labels(role)
        codes = pc.dictionary_encode(labels).combine_chunks().indices.to_numpy()
        repeated = codes != np.arange(len(codes))  # Codes count up until the first repeat.
        first = self.rows[codes[repeated.argmax()]]
        self.check(repeated, role, f"as in row {first}. Give each {role} one row.")
        return labels

    def captions(self, fallback: str) -> pa.ChunkedArray:
        """The `label` column, with `fallback`'s cell where it is empty."""
        return pc.if_else(self.blank("label"), self.cells[fallback], self.cells["label"])


@dataclasses.dataclass(frozen=True)
class Header:
    """Where a table's columns are. Parquet has no `separator`; `lines` end with the header."""

    path: Path
    names: list[str]
    separator: str | None = None
    encoding: str = "utf-8"
    row: int = 0
    lines: int = 0

    def has(self, name: str) -> bool:
        return key(name) in map(key, self.names)

    def missing(self, role: str, name: str) -> InputError:
        names = [found for found in self.names if found]
        place = f"{self.path}, row {self.row}" if self.row else self.path
        return InputError(
            f'{place}: there is no column "{name}". {nearest(name, names)} '
            f"Name the column that holds `{role}` in `columns`, as in {role}=NAME."
        )

    def read(self, columns: Mapping[str, str], required: Collection[str]) -> Table:
        """Read the roles' columns. Those not `required` may be absent."""
        places = {}
        for role, name in columns.items():
            found = [i for i, own in enumerate(self.names) if own == name] or [
                i for i, own in enumerate(self.names) if key(own) == key(name)
            ]
            if len(found) > 1:
                raise InputError(f'{self.path}: two columns are called "{name}". Rename one.')
            if found:
                places[role] = found[0]
            elif role in required:
                raise self.missing(role, name)
        for role in set(required) - places.keys():
            raise self.missing(role, role)
        cells, rows = self._text(places) if self.separator else self._parquet(places)
        if not len(rows):
            raise InputError(f"{self.path} has a header but no rows.")
        names = {role: self.names[place] for role, place in places.items()}
        return Table(self.path, self.separator, names, cells, rows)

    def _parquet(self, places: dict[str, int]) -> tuple[dict[str, pa.ChunkedArray], np.ndarray]:
        table = _open_parquet(self.path, [self.names[place] for place in places.values()])
        cells = {}
        for role, place in places.items():
            name = self.names[place]
            try:
                column = table[name].cast(pa.string()).fill_null("")
            except pa.ArrowException:
                raise InputError(
                    f'{self.path}: "{name}" holds no text, numbers or times.'
                ) from None
            cells[role] = pa.chunked_array(map(tidy, column.chunks), pa.string())
        filled = np.any([pc.not_equal(column, "").to_numpy() for column in cells.values()], axis=0)
        if not filled.all():  # A row is blank only if the columns that we do not use are too.
            others = set(self.names) - {*table.column_names, "__index_level_0__"}
            for other in _open_parquet(self.path, list(others)).columns:
                filled |= pc.invert(pc.is_null(other, nan_is_null=True)).to_numpy()
            cells = {role: column.filter(filled) for role, column in cells.items()}
        return cells, np.flatnonzero(filled) + 1

    def _text(self, places: dict[str, int]) -> tuple[dict[str, pa.ChunkedArray], np.ndarray]:
        assert self.separator
        chunks: dict[str, list[pa.Array]] = {role: [] for role in places}
        rows = [np.empty(0, np.int64)]
        first_row = self.row + 1
        for block in text.rows(self.path, self.separator, self.encoding, self.lines, first_row):
            filled = self._filled_rows(block, first_row)
            starts = block.offsets.to_numpy()[filled]
            cells = {role: tidy(block.values.take(starts + at)) for role, at in places.items()}
            # Files joined end to end repeat their header.
            is_data = np.zeros(len(filled), bool)
            for role, place in places.items():
                differs = pc.not_equal(cells[role], self.names[place])
                is_data |= differs.to_numpy(zero_copy_only=False)
            for role, column in cells.items():
                chunks[role].append(column if is_data.all() else column.filter(is_data))
            rows.append(first_row + filled[is_data])
            first_row += len(block)
        columns = {role: pa.chunked_array(parts, pa.string()) for role, parts in chunks.items()}
        return columns, np.concatenate(rows)

    def _filled_rows(self, block: pa.ListArray, first_row: int) -> np.ndarray:
        """The rows that are not blank. Their cells must line up with the header's."""
        offsets = block.offsets.to_numpy()
        used = pc.binary_length(pc.utf8_trim_whitespace(block.values)).to_numpy() > 0
        used_before = np.append(0, np.cumsum(used))
        starts, stops = offsets[:-1], offsets[1:]
        filled = used_before[stops] > used_before[starts]
        named = max(place for place, name in enumerate(self.names) if name) + 1
        beyond = used_before[stops] > used_before[np.minimum(starts + named, stops)]
        wrong = filled & ((stops - starts < named) | (beyond & (stops - starts != len(self.names))))
        if wrong.any():
            index = wrong.argmax()
            found = stops[index] - starts[index]
            cure = (
                "Put quotation marks around a cell that holds the separator."
                if found > named
                else "Complete the row or remove it."
            )
            raise InputError(
                f"{self.path}, row {first_row + index}: the header has {named} columns, but this "
                f"row has {found}. {cure}"
            )
        return np.flatnonzero(filled)


def find_header(path: Path, names: Collection[str], separator: str | None, encoding: str) -> Header:
    """The row near the top with most of `names`, under the separator that shows most of them."""
    path = Path(path)
    if text.is_parquet(path):
        return Header(path, _open_parquet(path, None).names)
    lines = text.head(path, encoding)
    wanted = {key(name) for name in names}
    given = character(separator)
    headers = [
        Header(path, cells, candidate, encoding, row, used)
        for candidate in ([given] if given else [*SEPARATORS, text.SPACES])
        for row, (cells, used) in enumerate(text.head_rows(lines, candidate), 1)
        if any(map(key, cells))
    ]
    if not headers:
        raise InputError(f"{path} is empty.")

    def merit(header: Header) -> tuple[int, ...]:
        keys = set(map(key, header.names)) - {""}
        found = len(wanted & keys)
        if header.separator == text.SPACES and 2 * found < len(keys):
            return 0, 0  # A sentence that happens to use the names.
        # Where the names are not found, the row with most words makes the most helpful message.
        words = sum(any(map(str.isalpha, name)) for name in keys)
        return (found, 0) if found > 1 else (0, words if words > 1 else 0, len(keys))

    best = max(headers, key=merit)
    return dataclasses.replace(best, names=tidy(pa.array(best.names, pa.string())).to_pylist())


def _open_parquet(path: Path, columns: list[str] | None) -> pa.Table | pa.Schema:
    """The table of `columns`, or without them the schema."""
    from pyarrow import parquet

    plain = text.begins_with(path, b"PAR1")
    source = path if plain else pa.BufferReader(b"".join(text.blocks(path, None)))
    try:
        with parquet.ParquetFile(source) as stored:
            return stored.schema_arrow if columns is None else stored.read(list(set(columns)))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is a damaged Parquet file: {error}") from None
