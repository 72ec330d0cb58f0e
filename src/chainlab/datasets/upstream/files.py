"""Finding and reading a publisher's files."""

from collections.abc import Iterator
from pathlib import Path

from chainlab.datasets.readers.text import blocks
from chainlab.errors import InputError


def locate_all(path: Path, pattern: str) -> list[Path]:
    """`path` itself if it is a file, or else the files below it that match, at any depth."""
    path = Path(path)
    if not path.is_dir():
        return [path]
    if found := sorted(file for file in path.rglob(pattern) if file.is_file()):
        return found
    raise InputError(f"{path} holds no {pattern}. Give the folder with the unpacked download.")


def locate(path: Path, name: str) -> Path:
    """`path` itself if it is a file, or else the one file `name` below it, compressed or not."""
    first, *others = locate_all(path, f"{name}*")
    if copies := [file for file in others if file.parent != first.parent]:
        raise InputError(f"{path} holds both {first} and {copies[0]}. Give the one to read.")
    return first


def records(path: Path, separator: str, encoding: str = "utf-8") -> Iterator[tuple[int, list[str]]]:
    """The row number and fields of each line that is neither blank nor a comment."""
    lines = (
        line
        for block in blocks(path, encoding)
        for line in block.removeprefix("\ufeff").removesuffix("\n").split("\n")
    )
    empty = True
    for row, line in enumerate(lines, 1):
        if not line.startswith("#") and (fields := line.rstrip(separator + " \t")):
            empty = False
            yield row, [field.strip() for field in fields.split(separator)]
    if empty:
        raise InputError(f"{path} has no rows.")
