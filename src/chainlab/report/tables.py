"""Tables as CSV, Markdown and LaTeX, in which a label is never anything but text."""

import os
import re
from collections.abc import Callable, Mapping
from numbers import Real

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from chainlab.files import replacing

# What a spreadsheet would run: a leading = + - or @, unless it is all there is or starts a number.
_FORMULA = re.compile(r"(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?\Z)(\s*[=+\-@][\s\S]|[\t\r])")
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_SPECIAL = r'[,"\r\n]|^[^0-9A-Za-z]'  # A quick test that passes over most plain labels.
_BLOCK_ROWS = 1 << 16
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "±": r"\(\pm\)"}
)


def _is_number(kind: object) -> bool:
    return is_numeric_dtype(kind) and not is_bool_dtype(kind)


def _field(text: str) -> str:
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _fields(column: pd.Series) -> pa.Array:
    """A column's cells as they stand in a CSV file; null where there is no value."""
    if not _is_number(column.dtype):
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


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) >= 10_000 else str(value)
    if isinstance(value, Real):
        return f"{value:,.0f}" if 1e4 <= abs(float(value)) < 1e12 else f"{value:.4g}"
    return " ".join(str(value).splitlines())


def cells(table: pd.DataFrame, escape: Callable[[str], str] = str) -> list[list[str]]:
    """The header and the rows as text for people to read, numbers to four digits."""
    rows = table.astype(object).itertuples(index=False)
    return [[escape(_cell(value)) for value in row] for row in (table.columns, *rows)]


def numeric(table: pd.DataFrame) -> list[bool]:
    """Which columns to align to the right."""
    return [_is_number(kind) for kind in table.dtypes]


def markdown(table: pd.DataFrame) -> str:
    header, *rows = cells(table, lambda text: re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text))
    rule = ["---:" if right else "---" for right in numeric(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs the booktabs package."""
    header, *rows = (
        " & ".join(row) + r" \\" for row in cells(table, lambda t: t.translate(_LATEX))
    )
    columns = "".join("r" if right else "l" for right in numeric(table))
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def with_origin(table: pd.DataFrame, origins: Mapping[str, str]) -> pd.DataFrame:
    """`table` with a column `data`, real or synthetic, after its column `dataset`."""
    if "dataset" in table and "data" not in table and origins:
        table = table.copy()
        table.insert(list(table).index("dataset") + 1, "data", table["dataset"].map(origins))
    return table


def publish(summary: str, stem: str, draw: str, origins: Mapping[str, str]) -> None:
    """Write a summary as `<stem>.csv` and, unless it is drawn, as `.md` and `.tex`."""
    table = with_origin(pd.read_parquet(summary).drop(columns="key", errors="ignore"), origins)
    write_csv(table, f"{stem}.csv")
    for suffix, write in {} if draw else {"md": markdown, "tex": latex}.items():
        with replacing(f"{stem}.{suffix}") as draft:
            draft.write_text(write(table), encoding="utf-8")
