"""Numbers as people write them: decimal commas, grouped thousands, typographic minus signs."""

import contextlib
import dataclasses
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from chainlab.datasets.readers.table import TOTAL, Table

Numbers = dict[str, NDArray[np.float64]]

_SPACING = " \u00a0\u202f\u2009'\u2019"
_OTHER = {".": ",", ",": "."}


def _grammar(decimal: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{_OTHER[decimal]}{_SPACING}]\d{{3}})+)"
    return rf"^([-+\x{{2212}}]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?)?$"


def numbers(table: Table, roles: Sequence[str], *, counts: bool = False) -> Numbers:
    """The roles' columns as finite floats, NaN where empty. All share one decimal mark.

    Without `decimal`, the mark is the one that every cell fits. If both fit, 1.234 is a fraction,
    unless the file has semicolons or the numbers are `counts`: then the user must say.
    Numbers that are all in percent give shares.
    """
    if not roles:
        return {}
    if any(table.cells[role][0].as_py().endswith("%") for role in roles):
        for role in roles:
            wrong = ~table.matches(role, r"^$|\d\s*.?%$")
            table.check(wrong, role, "but other numbers are in percent. Write all or none so.")
        bare = {role: pc.utf8_rtrim(table.cells[role], "%" + _SPACING) for role in roles}
        shares = numbers(dataclasses.replace(table, cells=bare), roles)
        return {role: values / 100 for role, values in shares.items()}
    separator = table.grid.separator
    decimal = "." if table.grid.form.startswith("JSON") else table.decimal
    in_doubt = separator == ";" or (counts and separator not in (",", None))
    columns = None
    if decimal == "." or not (decimal or in_doubt):
        with contextlib.suppress(pa.ArrowInvalid):
            columns = {role: _floats(table.cells[role]) for role in roles}
    if columns is None:
        mark = _decimal_mark(table, roles, decimal, in_doubt)
        columns = {role: _floats(_plain(table.cells[role], mark)) for role in roles}
    for role, values in columns.items():
        wrong = ~(np.isfinite(values) | table.blank(role))
        table.check(wrong, role, "which is not a finite number. Correct it or remove the row.")
    return columns


def check_amounts(table: Table, columns: Numbers, filled: bool = True) -> None:
    """Refuse a negative number and, if the columns must be `filled`, an empty cell."""
    for role, values in columns.items():
        table.check(values < 0, role, "but cannot be negative.")
        if filled:
            table.check(np.isnan(values), role, "but needs a number. Write 0 for none.")


def check_no_total(table: Table, role: str, columns: Numbers) -> None:
    """Refuse a spreadsheet's row of totals or averages, which would pass for one more entry."""
    for index in (len(table.rows) - 1, 0):
        if len(table.rows) > 1 and TOTAL.fullmatch(table.cells[role][index].as_py()):
            for values in columns.values():
                others = (np.nansum(values) - values[index]) / np.array([1, len(values) - 1])
                if values[index] and np.isclose(values[index], others, 2e-3, 0).any():
                    table.refuse(
                        index, "this row is the total of the others, or their mean. Remove it."
                    )


def _floats(cells: pa.ChunkedArray) -> NDArray[np.float64]:
    return pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64()).to_numpy()


def _plain(cells: pa.ChunkedArray, mark: str) -> pa.ChunkedArray:
    cells = pc.replace_substring_regex(cells, f"[{_OTHER[mark]}{_SPACING}]", "")
    return pc.replace_substring(pc.replace_substring(cells, mark, "."), "\u2212", "-")


def _decimal_mark(table: Table, roles: Sequence[str], decimal: str | None, in_doubt: bool) -> str:
    marks = [decimal] if decimal else [".", ","]
    fits = {mark: {role: table.matches(role, _grammar(mark)) for role in roles} for mark in marks}
    cause = f'with the decimal mark "{decimal}"' if decimal else "in plain digits, with no unit"
    for role in roles:
        wrong = ~np.any([fits[mark][role] for mark in marks], axis=0)
        table.check(wrong, role, f"which is not a number {cause}. Correct it or remove the row.")
    misfits = {mark: sum((~fit).sum() for fit in fits[mark].values()) for mark in marks}
    mark = min(marks, key=misfits.__getitem__)
    for role in roles:
        wrong = ~fits[mark][role]
        table.check(wrong, role, f'but other numbers have the decimal mark "{mark}". Use one mark.')
        # A workbook's or a frame's own numbers were written out with a point.
        if not decimal and not (table.grid.separator and any(misfits.values())):
            table.check(
                table.matches(role, "[.,]" if in_doubt else ","),
                role,
                'which may be a fraction or thousands. Set `decimal` to "." or ",".',
            )
    return mark
