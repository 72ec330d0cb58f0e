"""Reuters-21578 in NLTK's ApteMod layout: a document is a trail of words."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from chainlab.data.trails import Trails
from chainlab.datasets.events import MinCount
from chainlab.errors import InputError

_DOCUMENT = re.compile(r"(?:^|/)(training|test)/(\d+)$")
_WORD = re.compile("[a-z]{2,}")


def read_trails(path: Path, *, min_count: MinCount = 10) -> Trails:
    """Lower-case runs of two or more letters, split as the corpus itself is."""
    words = {}
    try:
        for (part, number), content in _documents(Path(path)):
            words[part == "test", int(number)] = _WORD.findall(content.decode("latin-1").lower())
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as reuters.zip or its folder: {error}") from None
    documents = sorted(key for key in words if words[key])
    test = [held_out for held_out, _ in documents]
    if all(test) or not any(test):
        raise InputError(f"{path} does not hold both training/N and test/N documents.")
    return Trails.from_sequences(map(words.__getitem__, documents), test, min_count)


def _documents(path: Path) -> Iterator[tuple[tuple[str, ...], bytes]]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.name == "reuters.zip":
                yield from _documents(file)
            elif file.is_file() and (match := _DOCUMENT.search(file.as_posix())):
                yield match.groups(), file.read_bytes()
        return
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if match := _DOCUMENT.search(name):
                yield match.groups(), archive.read(name)
