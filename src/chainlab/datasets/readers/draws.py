"""Joint draws of the scores: a row a draw, a column an object."""

import collections
import dataclasses
import re

import pandas as pd

from chainlab.datasets.description import some
from chainlab.datasets.readers.header import find_header
from chainlab.datasets.readers.numbers import numbers
from chainlab.datasets.readers.options import FileOptions, Source
from chainlab.errors import InputError

# The columns that pandas, Stan, ArviZ and R's posterior write beside the draws.
_BOOKKEEPING = re.compile(r"|\.?(chain|draw|iter|iteration|sample)|Unnamed: 0|\w+__", re.IGNORECASE)


def read_draws(source: Source, options: FileOptions) -> pd.DataFrame:
    """The draws, with a column for each object. Without a header the objects are numbered."""
    header = find_header(source, [], {}, options, wide=True)
    if not header.present and not options.get("no_header"):
        first, *rest = header.grid.head[header.start :]
        # Whole numbers above fractions are the objects' ids.
        if not all(map(str.isdecimal, filter(None, first))) or all(
            "".join(row).isdecimal() for row in rest
        ):
            raise InputError(
                f"{header.where} is data, so the objects have no names. Set `no_header`, "
                "which numbers them from 1."
            )
        header = dataclasses.replace(header, names=first, start=header.start + 1, present=True)
    places = [at for at, name in enumerate(header.names) if not _BOOKKEEPING.fullmatch(name)]
    ids = [header.names[at] if header.present else str(at + 1) for at in places]
    if not ids:
        raise InputError(f"{header.where}: there is no column of draws.")
    if twice := [name for name, count in collections.Counter(ids).items() if count > 1]:
        raise InputError(f'{header.where}: two columns are called "{twice[0]}". Rename one.')
    table = dataclasses.replace(header.read_places({"draw": places}), names={"draw": "a draw"})
    table.check(table.blank("draw"), "draw", "but every object needs a number in every row.")
    frame = pd.DataFrame(numbers(table, ["draw"])["draw"].reshape(-1, len(ids)), columns=ids)
    if isinstance(source, pd.DataFrame) and places[-1] < source.shape[1]:
        frame.columns = source.columns[places]  # Integers stay integers.
    description = {
        "table": f"{len(frame):,} rows of {header.grid.form}; {len(ids):,} objects: {some(ids)}",
        "scores": f"{len(frame):,} joint draws",
    }
    if others := list(filter(_BOOKKEEPING.fullmatch, filter(None, header.names))):
        description["columns skipped"] = some(others)
    frame.attrs = {"draws": True, "description": description}
    return frame
