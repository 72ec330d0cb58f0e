"""From a file, compressed or not, to rows of cells, a block at a time."""

import contextlib
import csv
import io
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator
from xopen import xopen

from chainlab.errors import InputError

SPACES = " "
"""The separator that stands for any run of spaces and tabs. It knows no quoting."""

BLOCK_SIZE = 1 << 22
_QUOTED_ROWS = 1 << 12
_HEAD_ROWS, _HEAD_SIZE = 100, 1 << 16
_CELLS = pa.list_(pa.string())


def _known(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise InputError(f'"{encoding}" is not an encoding. Try utf-8, cp1252 or utf-16.') from None
    return encoding


Encoding = Annotated[str, AfterValidator(_known)]


def blocks(path: Path, encoding: str | None, size: int | None = None) -> Iterator[Any]:
    """The file in blocks of whole lines: text, or bytes if `encoding` is None."""
    if not path.is_file():
        cause = "is a folder or a pipe, not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}.")
    try:
        with _open(path) as raw:
            file = raw if encoding is None else io.TextIOWrapper(raw, _known(encoding))
            while block := file.read(size or BLOCK_SIZE):
                yield block + file.readline()
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        near = ascii(error.object[max(0, error.start - 15) : error.end + 15])[1:]
        raise InputError(
            f"{path} is not {encoding} text, near {near}. Save it as UTF-8, or name its "
            "`encoding`, such as cp1252 or utf-16."
        ) from None
    except Exception as error:  # The decompressors' errors have no other common base.
        raise InputError(f"{path} cannot be read: {error}") from None


@contextlib.contextmanager
def _open(path: Path) -> Iterator[Any]:
    if not begins_with(path, b"PK\x03\x04"):
        with xopen(path, "rb", threads=0) as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(
                f"{path} is a workbook or an archive of {len(names)} files. "
                "Save or unpack the table as CSV."
            )
        with archive.open(names[0]) as file:
            yield file


def begins_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(signature)) == signature


def is_parquet(path: Path) -> bool:
    return next(blocks(path, None, size=8), b"").startswith(b"PAR1\x15")


def head(path: Path, encoding: str) -> list[str]:
    """The first lines, in which to look for a header and a separator."""
    text = next(blocks(path, encoding, size=_HEAD_SIZE), "").removeprefix("\ufeff")
    if not text:
        raise InputError(f"{path} is empty.")
    if "\0" in text:
        raise InputError(
            f"{path} is not {encoding} text: it has zero bytes. Save it as UTF-8, or name its "
            "`encoding`, such as utf-16."
        )
    return [line[:_HEAD_SIZE] + "\n" for line in text.split("\n", _HEAD_ROWS)[:_HEAD_ROWS]]


def head_rows(lines: list[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row of `lines`, read leniently, with the number of lines used up so far."""
    if separator == SPACES:
        yield from zip(map(str.split, lines), itertools.count(1))
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with contextlib.suppress(csv.Error):
        for cells in reader:
            yield cells, reader.line_num


def rows(
    path: Path, separator: str, encoding: str, skip_lines: int = 0, first_row: int = 1
) -> Iterator[pa.ListArray]:
    """Every row after the first `skip_lines` lines, blank ones too, as lists of cells."""
    texts = _after(blocks(path, encoding), skip_lines)
    for text in texts:
        if separator != SPACES and '"' in text:
            yield from _quoted_rows(itertools.chain([text], texts), separator, path, first_row)
            return
        lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").values
        first_row += len(lines)
        if separator == SPACES:
            yield pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
        else:
            yield pc.split_pattern(lines, separator)


def _after(texts: Iterable[str], skip_lines: int) -> Iterator[str]:
    for text in texts:
        *skipped, rest = text.removeprefix("\ufeff").split("\n", skip_lines)
        skip_lines -= len(skipped)
        if rest and not skip_lines:
            yield rest


def _quoted_rows(
    texts: Iterable[str], separator: str, path: Path, first_row: int
) -> Iterator[pa.ListArray]:
    # Arrow's own parser would let an unclosed quotation mark swallow the rows after it.
    lines = itertools.chain.from_iterable(map(io.StringIO, texts))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        batch: list[list[str]] = []
        try:
            batch.extend(itertools.islice(reader, _QUOTED_ROWS))
        except csv.Error:
            raise InputError(
                f"{path}, row {first_row + len(batch)}: a quotation mark opens a cell but does "
                'not close it. Write a mark that is part of the text twice: """Ace"" Hotel".'
            ) from None
        if not batch:
            return
        first_row += len(batch)
        yield pa.array(batch, _CELLS)
