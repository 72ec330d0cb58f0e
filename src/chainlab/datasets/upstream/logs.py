"""BrightKite's check-ins and Last.fm's plays: one trail a user, split at a date."""

import datetime
import logging
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from chainlab.data.trails import Trails
from chainlab.datasets.events import Events, MinCount
from chainlab.datasets.labels import encode, tidy
from chainlab.datasets.readers.text import blocks
from chainlab.datasets.upstream.files import locate
from chainlab.errors import InputError

_BRIGHTKITE = ["user", "time", "latitude", "longitude", "item"]
_LASTFM = ["user", "time", "artist id", "item", "track id", "track"]
_KEPT = ["user", "time", "item"]
_TIME = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$"
_NO_PLACE = "0" * 32
_MOST_MALFORMED = 0.01


def read_brightkite(
    path: Path,
    *,
    min_count: MinCount = 10,
    drop_repeats: bool = True,
    test_from: datetime.date = datetime.date(2010, 1, 1),
) -> Trails:
    """The places each user checked in at, less the all-zero place."""
    file = locate(path, "*rightkite_totalCheckins.txt")
    return _split(_events(file, _BRIGHTKITE, _NO_PLACE), min_count, drop_repeats, test_from)


def read_lastfm(
    path: Path,
    *,
    min_count: MinCount = 50,
    drop_repeats: bool = True,
    test_from: datetime.date = datetime.date(2009, 2, 1),
) -> Trails:
    """The artists each user played, by name, since many have no id."""
    file = locate(path, "userid-timestamp-artid-artname-traid-traname.tsv")
    return _split(_events(file, _LASTFM), min_count, drop_repeats, test_from)


def _split(events: Events, min_count: int, drop_repeats: bool, test_from: datetime.date) -> Trails:
    if drop_repeats:
        events = events.without_repeats()
    assert events.times is not None
    return events.hold_out(events.times >= np.datetime64(test_from), min_count)


def _events(file: Path, columns: list[str], ignored_item: str = "") -> Events:
    users, times, items = [], [], []
    malformed = 0
    for block in blocks(file, None):
        try:
            table, skipped = _parse(block, columns)
            table = table.filter(pc.not_equal(table["item"], ignored_item))
            times.append(table["time"].cast(pa.timestamp("s", "UTC")).to_numpy())
        except pa.ArrowInvalid as error:
            raise InputError(f"{file} cannot be read: {error}") from None
        malformed += skipped
        users += pc.dictionary_encode(table["user"]).chunks
        items += pc.dictionary_encode(table["item"]).chunks
    total = sum(map(len, times))
    # The publishers' files have a few broken lines; many mean that this is another file.
    if not total or malformed > max(10, _MOST_MALFORMED * total):
        raise InputError(
            f"{file} has {total:,} usable lines and {malformed:,} others. It should have the "
            f"tab-separated columns {', '.join(columns)}, with times like 2009-05-04T23:08:57Z."
        )
    if malformed:
        logging.getLogger(__name__).warning("%s: skipped %d malformed lines.", file, malformed)
    trail, _ = encode(pa.chunked_array(users))
    codes, labels = encode(pa.chunked_array(items))
    del users, items
    merged, labels = encode(pa.chunked_array([tidy(pa.array(labels))]))
    return Events.from_log(trail, merged[codes], labels, np.concatenate(times))


def _parse(block: bytes, columns: list[str]) -> tuple[pa.Table, int]:
    """A block's well-formed lines, and the number of the others."""
    ragged = []

    def skip(row: csv.InvalidRow) -> str:
        ragged.append(row.number)
        return "skip"

    table = csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(column_names=columns, block_size=len(block) + 1, use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip),
        csv.ConvertOptions(include_columns=_KEPT, column_types=dict.fromkeys(_KEPT, pa.string())),
    )
    table = table.set_column(_KEPT.index("item"), "item", pc.utf8_trim_whitespace(table["item"]))
    timed = pc.match_substring_regex(table["time"], _TIME)
    good = table.filter(pc.and_(timed, pc.not_equal(table["item"], "")))
    return good, len(ragged) + len(table) - len(good)
