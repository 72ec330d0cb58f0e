"""A table as LaTeX that fits the page of an `article`.

pandas and tabulate write one row after another, whatever the width. Here the type shrinks to 8 pt
and text wraps. If that is not enough, leading columns that repeat become headings between the rows,
and then the columns are dealt into several tables, one under another.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from chainlab.report import text

PACKAGES = ("array", "booktabs", "longtable")
WIDTH, HEIGHT = 345.0, 480.0
"""In points: the text of a 10 pt `article`, less room for a caption."""
_GAP = 8.0  # points between columns
_SIZES = (9, 8)
_LONGEST_WORD = 16  # characters; a longer word may break anywhere
_READABLE = 9.0  # ems that a column of sentences gets at least

_SYMBOLS = {"±": "pm", "≤": "leq", "≥": "geq", "→": "rightarrow", "≈": "approx", "∞": "infty"}
_ESCAPES = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", '"': r"\texttt{\char34}", "`": r"\texttt{\char18}"}
    | {symbol: rf"\(\{name}\)" for symbol, name in _SYMBOLS.items()}
    | {chr(code): " " for code in (*range(32), 127)}
)
# Upper bounds on the widths of Computer Modern's characters at 8 pt, in ems.
_EMS = {
    character: ems
    for characters, ems in [
        ("ijl.,:;'!-/ ", 0.36),
        ("frstI()[]", 0.43),
        ("0123456789acegoz", 0.535),
        ("bdhknpquvxy_", 0.6),
        ("ABCDEFGHJKLNOPQRSTUVXYZw", 0.84),
        ("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", 0.68),
    ]
    for character in characters
}

Headings = dict[int, tuple[str, float]]
"""Each heading as LaTeX and its length in ems, under the number of the row that follows it."""


def _ems(words: str) -> float:
    return sum(_EMS.get(character, 1.1) for character in words)


def _pieces(word: str) -> Sequence[str]:
    """The parts of a word between which a line may break."""
    return word if len(word) > _LONGEST_WORD else [word]


def _escape(label: str) -> str:
    def escaped(piece: str) -> str:
        return re.sub("-(?=-)", "-{}", "".join(_ESCAPES.get(c, c) for c in piece))

    return " ".join(r"\hspace{0pt}".join(map(escaped, _pieces(w))) for w in label.split(" "))


def _mathematics(plain: str) -> str:
    digits, _, power = plain.replace(",", "{,}").replace("inf", r"\infty").partition("e")
    return plain and (rf"\({digits}{{\times}}10^{{{int(power)}}}\)" if power else rf"\({digits}\)")


@dataclass(frozen=True)
class _Column:
    cells: Sequence[str]
    """As LaTeX, the header first."""
    lengths: Sequence[float]
    """Of each cell on one line, in ems."""
    least: float
    """The width in ems that it needs when its text wraps."""
    right: bool


def _columns(table: pd.DataFrame) -> Iterator[_Column]:
    shown = zip(*text.cells(table, style=str), strict=True)
    for (name, *values), right in zip(shown, text.numeric(table), strict=True):
        if right:
            source = [_escape(name), *map(_mathematics, values)]
            ems = {v: _ems(text.typeset(v)) + 0.5 * v.startswith("-") for v in set(values)}
            least, wrapped = max(ems.values(), default=0), {name}
        else:
            source = list(map(_escape, [name, *values]))
            ems = {value: _ems(value) for value in set(values)}
            least, wrapped = min(_READABLE, max(ems.values(), default=0)), {name, *ems}
        words = {word for label in wrapped for word in label.split(" ")}
        least = max([least, 2.0, *(_ems(piece) for word in words for piece in _pieces(word))])
        least = max(least, min(_READABLE, _ems(name) / 3))
        yield _Column(source, [_ems(name), *map(ems.__getitem__, values)], least, right)


def _spare(columns: Sequence[_Column], size: int) -> float:
    """The ems left on a line when every column is as narrow as it can be."""
    return (WIDTH - 1 - _GAP * (len(columns) - 1)) / size - sum(c.least for c in columns)


def _headings(columns: Sequence[_Column]) -> tuple[int, Headings]:
    """How many leading columns can become headings, and those headings."""
    names = list(itertools.takewhile(lambda column: not column.right, columns))
    for count in range(len(names) - 1, 0, -1):
        labels = list(zip(*(column.cells[1:] for column in names[:count]), strict=True))
        starts = [row for row, label in enumerate(labels) if not row or label != labels[row - 1]]
        if 2 * len(starts) <= len(labels):
            return count, {
                row: (", ".join(labels[row]), sum(c.lengths[row + 1] + 1 for c in names[:count]))
                for row in starts
            }
    return 0, {}


def _parts(columns: list[_Column], size: int) -> list[list[_Column]]:
    """`columns` in groups that fit. Each starts with the columns that name the rows."""
    if _spare(columns, size) >= 0:
        return [columns]
    names = list(itertools.takewhile(lambda column: not column.right, columns)) or columns[:1]
    while len(names) > 1 and _spare(names, size) < WIDTH / size / 3:
        names.pop()
    rest = columns[len(names) :]
    for count in range(2, len(rest)):
        cuts = [len(rest) * part // count for part in range(count + 1)]
        parts = [names + rest[start:end] for start, end in itertools.pairwise(cuts)]
        if all(_spare(part, size) >= 0 for part in parts):
            return parts
    return [[*names, column] for column in rest]


def _widths(columns: Sequence[_Column], size: int) -> list[float]:
    """Each column's width in ems. Spare room goes first to the rows' text, then to the header."""
    widths, spare = [column.least for column in columns], max(_spare(columns, size), 0)
    for first in (1, 0):
        longest = (max(column.lengths[first:], default=0) for column in columns)
        wants = [max(most - width, 0) for most, width in zip(longest, widths, strict=True)]
        share = min(1, spare / sum(wants)) if any(wants) else 0
        widths = [width + share * want for width, want in zip(widths, wants, strict=True)]
        spare -= share * sum(wants)
    return widths


def _height(columns: Sequence[_Column], headings: Headings, size: int) -> float:
    """An upper estimate in points, which allows for ragged lines."""
    widths = _widths(columns, size)
    lines = [
        [1 if ems <= width + 1e-6 else math.ceil(1.3 * ems / width) for ems in column.lengths]
        for column, width in zip(columns, widths, strict=True)
    ]
    between = sum(0.5 + math.ceil(1.3 * ems / sum(widths)) for _, ems in headings.values())
    return 20 + (size + 2) * (between + sum(map(max, zip(*lines, strict=True))))


def _environment(
    columns: Sequence[_Column], headings: Headings, size: int, long: bool
) -> list[str]:
    kinds, header, widths = "", [], _widths(columns, size)
    for column, width in zip(columns, widths, strict=True):
        ragged = r"\raggedleft" if column.right else r"\raggedright"
        points = f"{width * size:.1f}pt"
        wraps = max(column.lengths[1:], default=0) > width + 1e-6
        kinds += rf">{{{ragged}\arraybackslash}}p{{{points}}}" if wraps else "lr"[column.right]
        name = column.cells[0]
        if column.lengths[0] > width + 1e-6:
            name = rf"\parbox[b]{{{points}}}{{{ragged}\strut {name}\strut}}"
        header.append(name)
    rows = [" & ".join(row) + r" \\" for row in zip(*(c.cells[1:] for c in columns), strict=True)]
    for row, (words, ems) in headings.items():
        wrapping = rf">{{\raggedright\arraybackslash}}p{{{sum(widths) * size:.1f}pt}}"
        kind = "l" if ems < sum(widths) else wrapping
        heading = rf"\multicolumn{{{len(columns)}}}{{@{{}}{kind}@{{}}}}{{\textsl{{{words}}}}} \\*"
        rows[row] = r"\addlinespace" * (row > 0) + f"{heading}\n{rows[row]}"
    name = "longtable" if long else "tabular"
    return [
        r"\noindent" * (not long) + rf"\begin{{{name}}}{{@{{}}{kinds}@{{}}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule" + r"\endhead" * long,
        *rows,
        r"\bottomrule",
        rf"\end{{{name}}}\par\medskip",
    ]


def latex(table: pd.DataFrame) -> str:
    """`table` as a `tabular`, or as a `longtable` if it is taller than a page."""
    columns = list(_columns(table))
    taken, headings = _headings(columns) if _spare(columns, _SIZES[-1]) < 0 else (0, {})
    columns = columns[taken:]
    size = next((size for size in _SIZES if _spare(columns, size) >= 0), _SIZES[-1])
    parts = _parts(columns, size)
    long = sum(_height(part, headings, size) for part in parts) > HEIGHT
    lines = [
        rf"% Needs \usepackage{{{','.join(PACKAGES)}}}."
        + " It breaks over pages, so keep it out of a float." * long,
        rf"\begingroup\fontsize{{{size}}}{{{size + 2}}}\selectfont",
        rf"\setlength{{\tabcolsep}}{{{_GAP / 2:g}pt}}",
        *(line for part in parts for line in _environment(part, headings, size, long)),
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"
