"""Joint draws of the scores: a row a draw, a column an object."""

import collections
import dataclasses
import os
import re

import pandas as pd
import pyarrow as pa

from chainlab.datasets.description import some
from chainlab.datasets.readers.header import COMMENT, Header, find_header
from chainlab.datasets.readers.numbers import numbers
from chainlab.datasets.readers.options import FileOptions, Source
from chainlab.errors import InputError

# The columns that pandas, Stan, ArviZ, R's posterior and people write beside the draws.
_BOOKKEEPING = re.compile(
    r"(?i)|Unnamed: 0|\w+__|"
    r"\.?(chain|draw|iter(ation)?|sample|index|rep(licate)?|boot(strap)?|seed)"
)


def read_draws(source: Source, options: FileOptions) -> pd.DataFrame:
    """The draws, with a column for each object. Without a header the objects are numbered."""
    if (frame := _in_memory(source)) is not None:
        names, form = list(map(str, frame.columns)), "a frame"
        frame = frame.iloc[:, _objects(names, "The frame")].astype(float)
    else:
        header = _named(find_header(source, [], {}, options, wide=True))
        names, form = header.names, header.grid.form
        places = _objects(names, header.where)
        table = dataclasses.replace(header.read_places({"draw": places}), names={"draw": "a draw"})
        table.check(table.blank("draw"), "draw", "but every object needs a number in every row.")
        values = numbers(table, ["draw"])["draw"].reshape(-1, len(places))
        frame = pd.DataFrame(values, columns=[names[at] for at in places])
    objects = f"{frame.shape[1]:,} objects: {some(frame.columns)}"
    description = {
        "table": f"{len(frame):,} rows of {form}; {objects}",
        "scores": f"{len(frame):,} joint draws",
    }
    if others := list(filter(_BOOKKEEPING.fullmatch, filter(None, names))):
        description["columns skipped"] = some(others)
    frame.attrs = {"draws": True, "description": description}
    return frame


def _in_memory(source: Source) -> pd.DataFrame | None:
    """The source, if it is a frame of numbers only, which need not be seen as text."""
    if isinstance(source, str | os.PathLike) or not hasattr(source, "__arrow_c_stream__"):
        return None
    frame = source if isinstance(source, pd.DataFrame) else pa.table(source).to_pandas()
    is_numeric = all(kind.kind in "iuf" for kind in frame.dtypes)
    return frame.reset_index(drop=True) if is_numeric and len(frame) else None


def _objects(names: list[str], where: str) -> list[int]:
    """The places of the columns that are objects."""
    places = [at for at, name in enumerate(names) if not _BOOKKEEPING.fullmatch(name)]
    if not places:
        raise InputError(f"{where}: there is no column of draws.")
    ((name, count),) = collections.Counter(names[at] for at in places).most_common(1)
    if count > 1:
        raise InputError(f'{where}: two columns are called "{name}". Rename one.')
    return places


def _named(header: Header) -> Header:
    """`header`, with the objects' names where its first row of data has or follows them."""
    if header.present:
        return header
    head, start, width = header.grid.head, header.start, len(header.names)
    if header.options.get("no_header"):
        return dataclasses.replace(header, names=[str(at + 1) for at in range(width)])
    first, *rest = head[start:]
    above = head[start - 1] if start and any(head[start - 1]) else []
    if above and COMMENT.match(above[0]):  # as numpy writes a header
        above = [cell for cell in [COMMENT.sub("", above[0], 1), *above[1:]] if cell]
    elif len(above) > 1:  # as R does, with no name above its numbers of the rows
        above = ["", *above]
    if len(above) == width:
        return dataclasses.replace(header, names=above, present=True)
    # Whole numbers above fractions are the objects' ids.
    are_whole = all(map(str.isdecimal, filter(None, first)))
    if are_whole and not all("".join(row).isdecimal() for row in rest):
        return dataclasses.replace(header, names=first, start=start + 1, present=True)
    raise InputError(
        f"{header.where} is data, so the objects have no names. Set `no_header`, which numbers "
        "them from 1."
    )
