"""From a file, compressed or not, to rows of cells, a block at a time."""

import contextlib
import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from chainlab.datasets.readers.options import SPACES, known_encoding
from chainlab.errors import InputError

BLOCK_SIZE = 1 << 22
CELLS = pa.list_(pa.string())
HEAD_ROWS = 100
_HEAD_SIZE = 1 << 16
_QUOTED_ROWS = 1 << 12


def blocks(path: Path, encoding: str | None, size: int | None = None) -> Iterator[Any]:
    """The file in blocks of whole lines: text, or bytes if `encoding` is None."""
    if not path.is_file():
        cause = "is a folder or a pipe, not a file" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}.")
    try:
        with _open(path) as raw:
            file: IO[Any] = (
                raw if encoding is None else io.TextIOWrapper(raw, known_encoding(encoding))
            )
            while block := file.read(size or BLOCK_SIZE):
                yield block + file.readline()
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError as error:
        near = ascii(error.object[max(0, error.start - 15) : error.end + 15])[1:]
        raise _undecodable(path, encoding, f"near {near}") from None
    except UnicodeError:  # UTF-16 without a byte-order mark
        raise _undecodable(path, encoding, "having no byte-order mark") from None
    except Exception as error:  # The decompressors' errors have no other common base.
        raise InputError(f"{path} cannot be read: {error}") from None


def _undecodable(path: Path, encoding: str | None, evidence: str) -> InputError:
    with _open(path) as file:
        start = file.read(200)
    likely = "cp1252" if encoding == "utf-8" else "utf-8"
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        likely = "utf-16"
    elif b"\0" in start:
        likely = "utf-16-be" if start.startswith(b"\0") else "utf-16-le"
    return InputError(
        f"{path} is not {encoding} text, {evidence}. Set `encoding` to {likely} or whatever else "
        "it was saved in, or save it as UTF-8."
    )


@contextlib.contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    if not begins_with(path, b"PK\x03\x04"):
        with xopen(path, "rb", threads=0) as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise InputError(f"{path} is an archive of {len(names)} files. Unpack the one to read.")
        with archive.open(names[0]) as file:
            yield file


def begins_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(signature)) == signature


def texts(path: Path, encoding: str, skip_lines: int, size: int | None = None) -> Iterator[str]:
    """The blocks of text after the first `skip_lines` lines."""
    for text in blocks(path, encoding, size):
        *skipped, rest = text.removeprefix("\ufeff").split("\n", skip_lines)
        skip_lines -= len(skipped)
        if rest and not skip_lines:
            yield rest


def head(path: Path, encoding: str, skip_lines: int, wide: bool) -> list[str]:
    """The first lines, in which to look for a header. Only if `wide` are long ones whole."""
    first = itertools.islice(texts(path, encoding, skip_lines, _HEAD_SIZE), 2)
    lines = list(itertools.islice(_lines(first), HEAD_ROWS))
    if any("\0" in line for line in lines):
        raise _undecodable(path, encoding, "having zero bytes")
    return lines if wide else [line[:_HEAD_SIZE] for line in lines]


def head_rows(lines: list[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row of `lines`, read leniently, with the number of lines used up so far."""
    if separator == SPACES or len(separator) > 1:
        yield from zip((_cells(line, separator) for line in lines), itertools.count(1))
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    with contextlib.suppress(csv.Error):
        for cells in reader:
            yield cells, reader.line_num


def split(lines: pa.Array, separator: str) -> pa.ListArray:
    """The cells of each line, where a quotation mark has no meaning."""
    if separator == SPACES:
        return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
    return pc.split_pattern(lines, separator)


def rows(path: Path, separator: str, encoding: str, skip_lines: int) -> Iterator[pa.ListArray]:
    """Every row after the first `skip_lines` lines, blank ones too, as lists of cells."""
    remaining, row = texts(path, encoding, skip_lines), skip_lines + 1
    for text in remaining:
        if '"' not in text:
            lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").values
            row += len(lines)
            yield split(lines, separator)
        elif separator == SPACES or len(separator) > 1:
            yield pa.array((_cells(line, separator) for line in _lines([text])), CELLS)
        else:
            yield from _quoted_rows(itertools.chain([text], remaining), separator, path, row)


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    return itertools.chain.from_iterable(map(io.StringIO, blocks))


def _cells(line: str, separator: str) -> list[str]:
    """A line's cells. Quotation marks are text unless they enclose a whole cell."""
    if '"' not in line:
        return line.split() if separator == SPACES else line.rstrip("\n").split(separator)
    if separator == SPACES:
        found = re.findall(r'"(\S(?:[^"]|"")*+)"(?!\S)|(\S+)', line)
    else:
        cell = rf'(?: *"((?:[^"]|"")*+)" *|(.*?)){re.escape(separator)}'
        found = re.findall(cell, line.rstrip("\n") + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in found]


def _quoted_rows(
    blocks: Iterable[str], separator: str, path: Path, row: int
) -> Iterator[pa.ListArray]:
    # Arrow's own parser would let an unclosed quotation mark swallow the rows after it.
    lines, again = itertools.tee(_lines(blocks))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    batch: list[list[str]] = []
    while True:
        first_line, first = reader.line_num, len(batch)
        try:
            batch.extend(itertools.islice(reader, _QUOTED_ROWS - first))
        except csv.Error:
            used = list(itertools.islice(again, reader.line_num - first_line))
            whole = sum(1 + "".join(cells).count("\n") for cells in batch[first:])
            if len(used) > whole + 1 or used[-1].count('"') % 2:
                raise InputError(
                    f"{path}, row {row + len(batch)}: a quotation mark opens a cell but does not "
                    'close it. Write a mark that is part of the text twice: """Ace"" Hotel".'
                ) from None
            batch.append(_cells(used[-1], separator))  # such as "Blue"_(song)
            continue
        if not batch:
            return
        list(itertools.islice(again, reader.line_num - first_line))
        row += len(batch)
        yield pa.array(batch, CELLS)
        batch = []
