"""Text, workbooks, JSON, Parquet and frames, all seen as cells of text."""

import contextlib
import dataclasses
import itertools
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from chainlab import checks
from chainlab.datasets.labels import tidy
from chainlab.datasets.readers import text
from chainlab.datasets.readers.options import SPACES, FileOptions, Source, separator_named
from chainlab.errors import InputError, nearest

SEPARATORS = ("\t", ";", "|", "::", ",")
LIST = "\0"
"""What joins the items of a cell that is a list."""

# Items such as <rare> and <s> are followed by a separator, and a tag is not.
_MARKUP = re.compile(r"(?i)<([?!]\w|html|(?!rare>)[\w:]+(\s+[\w:]+=|>(\n\s*)?<|>[^\s,;|].*</))")
_JSON = re.compile(r'\s*(\{\s*["\']|\[\s*([\[{"\]]|-?\d[\d.]*\s*[,\]]))')
# Numbers stay as they were typed, since they may be labels.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


@dataclasses.dataclass(frozen=True)
class Grid:
    """A source's cells. `head` has the first rows, after the `skipped` ones.

    Text, a sheet or JSON lists have `rows(n)`: blocks of the rows after the head's first n. Other
    sources have `column(place)`, and the names of their columns as the head's first row.
    """

    name: str
    form: str
    head: list[list[str]]
    rows: Callable[[int], Iterator[pa.ListArray]] | None = None
    column: Callable[[int], pa.ChunkedArray] | None = None
    skipped: int = 0
    separator: str | None = None
    lines: Sequence[str] = ()
    sheet: str | None = None


def grids(source: Source, options: FileOptions, wide: bool) -> list[Grid]:
    """The ways to see `source` as cells: one for each sheet, or each separator that it has."""
    decimal = options.get("decimal") or "."
    if not isinstance(source, str | os.PathLike):
        return [_frame(source, decimal)]
    path = Path(source)
    skipped = checks.whole("skip_rows", options.get("skip_rows") or 0, 0, 10**9)
    if path.is_file() and _is_workbook(path):
        return _sheets(path, options.get("sheet"), skipped, decimal)
    if next(text.blocks(path, None, size=8), b"").startswith(b"PAR1\x15"):
        return [_parquet(path, decimal)]
    if options.get("sheet"):
        raise InputError(f"{path} is not a workbook, so `sheet` has no effect. Remove it.")
    encoding = options.get("encoding") or "utf-8"
    lines = text.head(path, encoding, skipped, wide)
    if not (top := "".join(lines).strip()):
        raise InputError(f"{path} is empty.")
    if _MARKUP.match(top):
        raise InputError(f"{path} is XML or HTML, which is not read. Export its table as CSV.")
    given = separator_named(options.get("separator"))
    if _JSON.match(re.sub(r"^((#|//).*\s+)+", "", top)) and not given:
        return [_json(path, encoding, skipped)]
    marks = [given] if given and given in top else [m for m in SEPARATORS if m in top] + [SPACES]
    return [text_grid(path, lines, mark, options) for mark in marks]


def text_grid(path: Path, lines: Sequence[str], separator: str, options: FileOptions) -> Grid:
    """The text file that begins with `lines`, split at `separator`."""
    encoding, skipped = options.get("encoding") or "utf-8", options.get("skip_rows") or 0
    found = list(text.head_rows(list(lines), separator))
    used = [0, *(count for _, count in found)]
    mark = {SPACES: "spaces", "\t": "tabs"}.get(separator, f'"{separator}"')
    return Grid(
        str(path),
        f"text separated by {mark}",
        [[cell.strip() for cell in cells] for cells, _ in found],
        lambda start: text.rows(path, separator, encoding, skipped + used[start]),
        skipped=skipped,
        separator=separator,
        lines=lines,
    )


def whole_lines(grid: Grid, options: FileOptions) -> Grid:
    """The same text file, with each line as one cell."""
    whole = text_grid(Path(grid.name), grid.lines, LIST + LIST, options)
    return dataclasses.replace(whole, form="text")


def as_text(column: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """A column of any type as the text that a file would hold; empty where it has no value."""
    kind = column.type
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column).cast(pa.string())
        column = column if decimal == "." else pc.replace_substring(column, ".", decimal)
    elif pa.types.is_timestamp(kind):
        column = column.cast(pa.timestamp(kind.unit))  # UTC
    elif pa.types.is_dictionary(kind):
        column = column.cast(pa.dictionary(kind.index_type, pa.string()))
    elif hasattr(kind, "value_field"):
        column = pc.binary_join(column.cast(text.CELLS), LIST)
    return pa.chunked_array(map(tidy, column.cast(pa.string()).fill_null("").chunks), pa.string())


def _of_columns(
    name: str, form: str, top: pa.Table, column: Callable[[int], pa.ChunkedArray], decimal: str
) -> Grid:
    samples = [[""] * len(top)] * top.num_columns
    for place, values in enumerate(top.columns):
        with contextlib.suppress(pa.ArrowException):
            samples[place] = as_text(values, decimal).to_pylist()
    names = ["" if own == "__index_level_0__" else own for own in top.column_names]
    return Grid(name, form, [names, *map(list, zip(*samples, strict=True))], column=column)


def _of_rows(name: str, form: str, blocks: list[pa.ListArray], skipped: int) -> Grid:
    rows = pa.chunked_array(blocks, text.CELLS)
    head = [[cell.strip() for cell in row] for row in rows[: text.HEAD_ROWS].to_pylist()]

    def after(start: int) -> Iterator[pa.ListArray]:
        return (pa.concat_arrays([block]) for block in rows[start:].chunks)  # without an offset

    return Grid(name, form, head, after, skipped=skipped)


def _frame(frame: Any, decimal: str) -> Grid:
    if isinstance(frame, pd.DataFrame):
        levels = [frame.index.get_level_values(n) for n in range(frame.index.nlevels)]
        series: list[pd.Series[Any] | pd.Index[Any]] = [values for _, values in frame.items()]
        series += [level for level in levels if level.name not in frame.columns]

        def column(place: int, rows: int | None = None) -> pa.ChunkedArray:
            values = series[place].array[:rows]
            try:
                return pa.table([pa.array(values, from_pandas=True)], [""]).column(0)
            except (pa.ArrowException, OverflowError):  # labels of several types
                return pa.table([pa.array(values.astype("str"), from_pandas=True)], [""]).column(0)

        names = ["" if values.name is None else str(values.name) for values in series]
        top = pa.table([column(place, text.HEAD_ROWS) for place in range(len(names))], names)
        return _of_columns("The frame", "a frame", top, column, decimal)
    try:
        table = pa.table(frame)
    except (TypeError, ValueError):
        kind = type(frame).__name__
        raise InputError(f"Give a path or a pandas, polars or Arrow frame, not a {kind}.") from None
    return _of_columns("The frame", "a frame", table[: text.HEAD_ROWS], table.column, decimal)


def _parquet(path: Path, decimal: str) -> Grid:
    from pyarrow import parquet

    plain = text.begins_with(path, b"PAR1")
    content = path if plain else pa.py_buffer(b"".join(text.blocks(path, None)))

    @contextlib.contextmanager
    def opened() -> Iterator[parquet.ParquetFile]:
        try:
            with parquet.ParquetFile(content) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{path} is a damaged Parquet file: {error}") from None

    with opened() as file:
        first = itertools.islice(file.iter_batches(text.HEAD_ROWS), 1)
        top = pa.Table.from_batches(first, file.schema_arrow)
        whole = file.read() if top.num_columns > text.HEAD_ROWS else None

    def column(place: int) -> pa.ChunkedArray:
        with opened() as file:
            return file.read([top.column_names[place]]).column(0)

    # Opening a wide file anew for each column would take quadratic time.
    return _of_columns(str(path), "Parquet", top, whole.column if whole else column, decimal)


def _is_workbook(path: Path) -> bool:
    if not (text.begins_with(path, b"PK\x03\x04") and zipfile.is_zipfile(path)):
        return text.begins_with(path, b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(path) as archive:
        return bool({"[Content_Types].xml", "mimetype"} & set(archive.namelist()))


def _sheets(path: Path, sheet: str | None, skipped: int, decimal: str) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f'{path} has no sheet "{sheet}". {nearest(sheet, book.sheet_names)}')
        sheets = map(book.get_sheet_by_name, [sheet] if sheet else book.sheet_names)
        filled = [one for one in sheets if one.height]
    except CalamineError as error:
        raise InputError(f"{path} is a damaged workbook: {error}. Save it as CSV.") from None
    if not filled:
        raise InputError(f"{path} is empty.")

    def cell(value: object) -> str:
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", decimal)
        return str(value)

    found = []
    for one in filled:
        rows = one.to_python(skip_empty_area=False)[skipped:]
        cells = pa.array((list(map(cell, row)) for row in rows), text.CELLS)
        grid = _of_rows(str(path), f'the sheet "{one.name}"', [cells], skipped)
        found.append(dataclasses.replace(grid, sheet=one.name))
    return found


def _json(path: Path, encoding: str, skipped: int) -> Grid:
    """JSON Lines, or one JSON array: of objects, which are a table's rows, or of lists."""
    lists: list[pa.ListArray] = []
    tables: list[pa.Table] = []
    for values in _json_values(path, encoding, skipped):
        if len(values) == 1 and isinstance(values[0], dict) and not (lists or tables):
            values = _unwrapped(path, values[0])
        kinds = set(map(type, values))
        if kinds == {dict} and not lists:
            names = dict.fromkeys(itertools.chain.from_iterable(values))
            columns = {name: _json_cells([row.get(name) for row in values]) for name in names}
            tables.append(pa.table(columns))
        elif kinds == {list} and not tables:
            items = _json_cells(list(itertools.chain.from_iterable(values))).fill_null("")
            lists.append(
                pa.ListArray.from_arrays([0, *itertools.accumulate(map(len, values))], items)
            )
        elif kinds:
            raise InputError(f"{path} is JSON, so it must hold only objects or only lists.")
    if not tables:
        return _of_rows(str(path), "JSON lists", lists, skipped)
    table = pa.concat_tables(tables, promote_options="default")
    return _of_columns(str(path), "JSON", table[: text.HEAD_ROWS], table.column, ".")


def _unwrapped(path: Path, only: dict[str, Any]) -> list[Any]:
    """The rows of a file that is one object, such as {"rows": [...]}."""
    lists = [value for value in only.values() if isinstance(value, list) and value]
    if len(lists) > 1:
        raise InputError(f"{path} is one JSON object of lists. Write an object or a list a line.")
    return lists[0] if lists and isinstance(lists[0][0], dict | list) else [only]


def _json_values(path: Path, encoding: str, skipped: int) -> Iterator[list[Any]]:
    """The values of each block of lines, or all those of a file that is one array."""
    blocks = text.texts(path, encoding, skipped)
    first, before = next(blocks), skipped
    try:
        values, end = _DECODER.raw_decode(first.lstrip())
        is_one = not first.lstrip()[end:].strip() and isinstance(values, list)
        is_one = "\n" in first.lstrip()[:end] or (is_one and not isinstance(values[0], str))
    except (json.JSONDecodeError, IndexError):
        is_one = True
    try:
        if is_one:
            values = _DECODER.decode(first + "".join(blocks))
            yield values if isinstance(values, list) else [values]
            return
        for block in itertools.chain([first], blocks):
            values = []
            for line in block.removesuffix("\n").split("\n"):
                if line := line.strip():
                    values.append(_DECODER.decode(line))
                before += 1
            yield values
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {before + error.lineno}: this is not valid JSON ({error.msg}). Correct "
            "it, or name its `separator` if the file is not JSON."
        ) from None


def _json_cells(values: list[Any]) -> pa.Array:
    def cell(value: Any) -> str | None:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return LIST.join(value)
        return value if value is None or isinstance(value, str) else json.dumps(value)

    try:
        return pa.array(values, pa.string())
    except pa.ArrowException:
        return pa.array(map(cell, values), pa.string())
