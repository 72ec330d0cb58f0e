"""Tables as CSV, Markdown, LaTeX and terminal text, in which a label is only ever text."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_float_dtype

from chainlab.files import replacing
from chainlab.report.latex import latex
from chainlab.report.text import cell, cells, is_number, numeric

# What a spreadsheet would run: a leading = + - or @, unless it is all there is or starts a number.
_FORMULA = re.compile(r"(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?\Z)(\s*[=+\-@][\s\S]|[\t\r])")
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_SPECIAL = r'[,"\r\n]|^[^0-9A-Za-z]'  # A quick test that passes over most plain labels.
_BLOCK_ROWS = 1 << 16
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def _field(text: str) -> str:
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _fields(column: pd.Series) -> pa.Array:
    """A column's cells as they stand in a CSV file; null where there is no value."""
    if not is_number(column):
        labels = column.astype("string")
        special = labels.str.contains(_SPECIAL, na=False)
        if special.any():
            labels[special] = labels[special].map({t: _field(t) for t in labels[special].unique()})
        return pa.array(labels, pa.string())
    texts = pa.array(column, from_pandas=True).cast(pa.string())
    if not is_float_dtype(column):
        return texts
    # Without its ".0", a column of whole floats would be read back as integers.
    whole = pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-"))
    return pc.binary_join_element_wise(texts, pc.if_else(whole, ".0", ""), "")


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write `table`, with an apostrophe before any text that a spreadsheet would run.

    pandas' writer is several times slower, and Arrow's puts quotation marks around every label.
    """
    empty = '""' if len(table.columns) == 1 else ""  # Readers skip a blank line.
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_field(str(name)) for name in table) + "\n")
        for start in range(0, len(table), _BLOCK_ROWS):
            block = table.iloc[start : start + _BLOCK_ROWS]
            columns = (_fields(column).fill_null(empty) for _, column in block.items())
            file.write("\n".join(pc.binary_join_element_wise(*columns, ",").to_pylist()) + "\n")


def _laid_out(table: pd.DataFrame, rows: Sequence[Sequence[str]], style: str) -> str:
    import tabulate  # a command that only writes CSV is spared the import

    tabulate.MIN_PADDING = 0
    sides = ["right" if right else "left" for right in numeric(table)]
    return tabulate.tabulate(
        rows[1:],
        rows[0],
        style,
        colalign=sides if rows[1:] else None,
        disable_numparse=True,
        preserve_whitespace=True,
    )


def terminal(table: pd.DataFrame, escape: Callable[[str], str]) -> str:
    """Aligned columns. No cell is cut or wrapped, so the rows can be searched."""
    rows = (tuple(table.columns), *table.astype(object).itertuples(index=False))
    return _laid_out(table, [[escape(cell(value)) for value in row] for row in rows], "simple")


def markdown(table: pd.DataFrame) -> str:
    rows = cells(table, lambda text: _MARKUP.sub(r"\\\g<0>", text))
    return _laid_out(table, rows, "pipe") + "\n"


def for_readers(summary: str, origins: Mapping[str, str]) -> pd.DataFrame:
    """A summary table without its methods' keys, and with each data set's origin beside it."""
    table = pd.read_parquet(summary).drop(columns="key", errors="ignore")
    if "dataset" in table and "data" not in table and origins:
        table.insert(list(table).index("dataset") + 1, "data", table["dataset"].map(origins))
    return table


def filled(table: pd.DataFrame) -> pd.DataFrame:
    """`table` without the columns that are blank in every row."""
    return table.dropna(axis="columns", how="all") if len(table) else table


def publish(summary: str, stem: str, draw: str, origins: Mapping[str, str]) -> None:
    """Write a summary as `<stem>.csv` and, unless it is drawn, as `.md` and `.tex`."""
    table = for_readers(summary, origins)
    write_csv(table, f"{stem}.csv")
    for suffix, write in {} if draw else {"md": markdown, "tex": latex}.items():
        with replacing(f"{stem}.{suffix}") as draft:
            draft.write_text(write(filled(table)), encoding="utf-8")
