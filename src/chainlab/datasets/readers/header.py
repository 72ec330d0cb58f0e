"""Finding a table's columns: by name in a header, or by position if it has none."""

import collections
import dataclasses
import functools
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

from chainlab.datasets.description import some
from chainlab.datasets.labels import tidy_text
from chainlab.datasets.readers.options import SPACES, FileOptions, Source
from chainlab.datasets.readers.sources import Grid, grids, whole_lines
from chainlab.datasets.readers.table import Table, read_table
from chainlab.errors import InputError, nearest

COMMENT = re.compile(r"([#%]|//)+(\s|-*$)")
_WIDEST_SEARCHED = 2000


def key(name: str) -> str:
    """A column's name, whatever its letter case, spaces and underscores, and less a leading #."""
    return re.sub(r"^#+(?=.)|[\s_\ufeff]", "", unicodedata.normalize("NFC", name)).casefold()


def column_names(roles: Collection[str], named: Mapping[str, str]) -> dict[str, str]:
    """The column for each role: the user's, or else the one named after the role, if free."""
    for role in named.keys() - set(roles):
        raise InputError(f'columns: "{role}" is not a role here. {nearest(role, roles)}')
    taken = {key(name) for name in named.values()}
    return {role: role for role in roles if key(role) not in taken} | dict(named)


@dataclasses.dataclass(frozen=True)
class Header:
    """A grid's columns. Its data begins after `start` rows; `present` is false if none is a header.

    Columns are named by their header or by their position, from 1. A `place` counts from 0.
    """

    grid: Grid
    options: FileOptions
    names: list[str]
    start: int
    present: bool = True

    @property
    def where(self) -> str:
        if self.grid.column:
            return f"{self.grid.name} ({self.grid.form})".removesuffix(" (a frame)")
        return f"{self.grid.name}, row {self.grid.skipped + self.start + (not self.present)}"

    def as_data(self) -> "Header":
        """The same columns, if this row is no header after all."""
        width = len(self.grid.head[self.start - 1])
        names = [f"column {place}" for place in range(1, width + 1)]
        return Header(self.grid, self.options, names, self.start - 1, present=False)

    def place(self, name: str) -> int | None:
        found = [i for i, own in enumerate(self.names) if own == name] or self._places[key(name)]
        if len(found) > 1:
            raise InputError(f'{self.grid.name}: two columns are called "{name}". Rename one.')
        if not found and name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        return found[0] if found else None

    @functools.cached_property
    def _places(self) -> dict[str, list[int]]:
        places = collections.defaultdict(list)
        for place, name in enumerate(self.names):
            places[key(name)].append(place)
        return places

    def has(self, name: str) -> bool:
        return bool(self._places[key(name)]) or self.place(name) is not None

    def sample(self, place: int) -> list[str]:
        """The first filled cells of a column."""
        rows = filter(has_content, self.grid.head[self.start :])
        return [row[place] for row in rows if place < len(row) and row[place]]

    def unused(self, names: Iterable[str]) -> list[int]:
        used = set(map(self.place, names))
        return [place for place in range(len(self.names)) if place not in used]

    def name_of(self, place: int) -> str:
        """What a user can call a column."""
        name = self.names[place]
        return name if self.present and name and self.names.count(name) == 1 else str(place + 1)

    def advise(self, **places: int) -> str:
        """The settings that give these roles these columns."""
        pairs = ",".join(f"{role}={self.name_of(place)}" for role, place in places.items())
        pairs = pairs if re.fullmatch(r"[\w=,.:-]+", pairs) else f'"{pairs}"'
        return "`no_header` and " * (not self.present) + f"`columns` to {pairs}"

    def missing(self, role: str, name: str, **example: int) -> InputError:
        """The error for a column that is not there. `example` gives likely places for the roles."""
        if not self.present:
            return InputError(
                f"{self.where} is data ({some(self.grid.head[self.start], 4)}), so there is no "
                f"header. Number the columns from 1: set {self.advise(**example or {role: 0})}, "
                "if those are the right ones. If the row is a header after all, also set "
                f"`skip_rows` to {self.grid.skipped + self.start + 1}."
            )
        cure = f"Name the column that holds {role} in `columns`, as in {role}=NAME."
        if example:
            cure = f"Set {self.advise(**example)}, if those are the right ones."
        if self.grid.rows and self.start == 1:
            cure += " If this row is data, number the columns from 1 and add `no_header`."
        names = filter(None, self.names)
        return InputError(
            f'{self.where}: there is no column "{name}". {nearest(name, names)} {cure}'
        )

    def with_index(self, role: str, names: Mapping[str, str]) -> dict[str, str]:
        """`names`, with an unnamed column of labels standing in if there is none for `role`."""
        unused = self.unused(filter(self.has, names.values()))
        if names.get(role) == role and not self.has(role) and "" in self.names:
            place = self.names.index("")
            if unused == [place] or not all(map(str.isdecimal, self.sample(place))):
                return {**names, role: str(place + 1)}
        return dict(names)

    def read(self, columns: Mapping[str, str], required: Collection[str], **example: int) -> Table:
        """Read the roles' columns. Those not `required` may be absent."""
        for role in required:
            if role not in columns or not self.has(columns[role]):
                raise self.missing(role, columns.get(role, role), **example)
        found = {role: self.place(name) for role, name in columns.items()}
        return self.read_places({role: [at] for role, at in found.items() if at is not None})

    def read_places(self, places: Mapping[str, list[int]]) -> Table:
        return read_table(self.grid, self.names, self.start, places, self.options.get("decimal"))


def find_header(
    source: Source,
    wanted: Iterable[str],
    named: Mapping[str, str],
    options: FileOptions,
    wide: bool = False,
) -> Header:
    """The row near the top with most of the names `wanted`, or else the top of the table.

    `named` has the columns that the user gave. A row of data is never the header. A `wide`
    table may have thousands of columns.
    """
    ways = grids(source, options, wide)
    if ways[0].column:
        return Header(ways[0], options, list(map(tidy_text, ways[0].head[0])), 1)
    keys = {key(name) for name in wanted if not name.isdecimal()}
    own = {name for role, name in named.items() if name != role}
    if len(named) == 1 and ways[0].lines and key(ways[0].lines[0]) in set(map(key, own)):
        return _header_at(whole_lines(ways[0], options), 0, options)  # a table of one column
    scored = [
        (_names_in(grid, row, keys, own), grid, row)
        for grid in ways
        for row in range(len(grid.head))
    ]
    sheets = {grid.sheet: 0 for found, grid, _ in scored if found > 1} or [w.sheet for w in ways]
    if len(set(sheets)) > 1:
        choices = " or ".join(f'"{sheet}"' for sheet in sheets)
        raise InputError(f"{ways[0].name} has several sheets. Set `sheet` to {choices}.")
    found, grid, row = max(scored, key=lambda way: way[0], default=(0, ways[0], 0))
    if found > 1:
        header = _header_at(grid, row, options)
        above, below = grid.head[row - 1], grid.head[row + 1 : row + 20]
        if row and all(above) and len(above) == len(header.names) and _is_like(above, below):
            raise InputError(
                f"{header.where}: this is the header, but the row above it looks like data. Move "
                f"the header to the top, or set `skip_rows` to {grid.skipped + row}."
            )
        return header

    grid = max(ways, key=lambda w: (w.separator != SPACES and regularity(w) > 0.5, regularity(w)))
    top = _top(grid)
    header, first = _header_at(grid, top, options), grid.head[top]
    by_place = named and all(n.isdecimal() and 0 < int(n) <= len(first) for n in named.values())
    signs = [re.sub(r"^(19|20)\d\d$", "", cell) for cell in first]  # "page,2024" may be a header
    below = grid.head[top + 1 :][:20]
    is_data = not any(map(str.isalpha, "".join(first))) or _is_like(signs, below)
    is_data = is_data or _names_data(grid, top, own)
    if not (options.get("no_header") or (by_place and is_data)):
        if _names_in(grid, top, keys, own):
            return header
        is_prose = grid.separator == SPACES and (regularity(grid) <= 0.5 or not header.sample(0))
        if not (is_prose or is_data):
            if by_place:
                places = {role: int(name) - 1 for role, name in named.items()}
                raise InputError(
                    f"{header.where} ({some(header.names, 4)}) may be a header or data. If it is a "
                    f"header, set {header.advise(**places)}. If it is data, set `no_header`."
                )
            return header
    return header.as_data()


def _names_in(grid: Grid, row: int, keys: set[str], own: set[str]) -> int:
    """How many of the `keys` a row has, unless it is a sentence or the user has named its data."""
    cells = grid.head[row]
    found = len(keys & set(map(key, cells))) if len(cells) < _WIDEST_SEARCHED else 0
    if not found or (grid.separator == SPACES and 2 * found < len(cells) - (cells[0] == "#")):
        return 0
    return 0 if found <= len(own.intersection(cells)) and _names_data(grid, row, own) else found


def _names_data(grid: Grid, row: int, own: set[str]) -> bool:
    """Whether a name that the user gave is, but for its digits, also a value in the named columns.

    A row with a word above a column of numbers or codes is a header all the same.
    """
    cells = grid.head[row]
    named = [at for at, cell in enumerate(cells) if cell in own and not cell.isdecimal()]
    if not named:
        return False
    shape = list(map(_shape, cells))
    rows = filter(has_content, grid.head)
    others = [list(map(_shape, r)) for r in rows if r != cells and len(r) == len(cells)]
    for word, *below in zip(shape, *others, strict=True):
        are_numbers = 2 * sum("0" in cell for cell in below) > len(below)
        if are_numbers and word and "0" not in word and word not in below:
            return False
    return not {shape[at] for at in named}.isdisjoint(r[at] for r in others for at in named)


def _shape(cell: str) -> str:
    return re.sub(r"[-+]?\d+", "0", cell)


def has_content(row: list[str]) -> bool:
    """Whether a row is neither blank nor a comment."""
    return any(row) and not COMMENT.match(row[0])


def regularity(grid: Grid) -> float:
    """The share of the first rows that have one number of cells, as a table's would."""
    widths = collections.Counter(map(len, filter(has_content, grid.head)))
    return max((n for width, n in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def _top(grid: Grid) -> int:
    """The first row that is as wide and as full as most, and so is no title."""
    rows = {at: row for at, row in enumerate(grid.head) if has_content(row)}
    rows = rows or {at: row for at, row in enumerate(grid.head) if any(row)}
    if not rows:
        raise InputError(f"{grid.name} is empty.")
    width = collections.Counter(map(len, rows.values())).most_common(1)[0][0]
    return next(
        (
            at
            for at, row in rows.items()
            if len(row) >= width and sum(map(bool, row)) >= min(2, width)
        ),
        min(rows),
    )


def _is_like(first: list[str], rows: list[list[str]]) -> bool:
    """Whether a cell of `first` comes again in its column, but for its digits, or all recur."""
    rows = [row for row in rows if row != first]
    if set(filter(None, first)) <= {cell for row in rows for cell in row}:
        return True
    shape, *shapes = (list(map(_shape, row)) for row in [first, *rows])
    return any(a and a == b for other in shapes for a, b in zip(shape, other, strict=False))


def _header_at(grid: Grid, row: int, options: FileOptions) -> Header:
    names = list(map(tidy_text, grid.head[row]))
    below = next(filter(has_content, grid.head[row + 1 :]), [])
    if names[:1] in (["#"], ["%"]) and len(names) > len(below):
        names = names[1:]
    is_ruled = below and all(re.fullmatch(r"(:?-{3,}:?)?", cell) for cell in below)  # Markdown
    return Header(grid, options, names, row + 1 + bool(is_ruled))
