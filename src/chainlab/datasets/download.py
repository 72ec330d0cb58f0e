"""Fetching, checking and unpacking a data set that has an address."""

import gzip
import hashlib
import lzma
import re
import shutil
import tarfile
import time
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import IO, TextIO
from urllib.parse import urlsplit

from rich.console import Console
from xopen import xopen

from chainlab.datasets.transfer import TransferError, discard, size_of, transfer
from chainlab.errors import InputError

PAUSES = (0, 1, 2, 4, 8)
"""Seconds before each round of attempts."""

TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_MAGIC = {".gz": b"\x1f\x8b", ".bz2": b"BZh", ".xz": b"\xfd7zXZ", ".parquet": b"PAR1"}
_MARKUP = re.compile(
    rb"<(!--|(!doctype|\?xml|html|head|body|meta|title|script|div|h1|p|br)[\s/>])", re.IGNORECASE
)
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error)


class _NotTheDataError(Exception):
    """What is wrong with a complete file."""


def fetch(
    url: str | Sequence[str],
    folder: Path,
    checksum: str | None = None,
    checksum_of: str | None = None,
    progress: TextIO | None = None,
) -> dict[str, str]:
    """Bring a file into `folder` unless it is there, check it, and unpack it if it is an archive.

    Args:
        url: Its address, or several to try in order. The first gives the file its name.
        folder: Also keeps an unfinished transfer, which a later call resumes.
        checksum: Such as "sha256:...": the file's, or that of its member `checksum_of`.
        checksum_of: A path inside the archive.
        progress: The stream for a progress bar and for word of each failed attempt.

    Returns:
        A receipt. Its `path` is the file or, for an archive, the folder it was unpacked in.
    """
    urls = [url] if isinstance(url, str) else list(url)
    file = folder / (PurePosixPath(urlsplit(urls[0]).path).name.lstrip(".") or "data")
    if file.exists():
        source = urls[0]
        try:
            _check(file, checksum, checksum_of)
        except _NotTheDataError as error:
            raise InputError(
                f"{file}: {error}. Delete it to fetch it again, or put a sound copy in its place."
            ) from None
    else:
        console = Console(file=progress, quiet=not progress, markup=False, soft_wrap=True)
        source = _download(urls, file, checksum, checksum_of, console)
    return {
        "url": source,
        "path": str(_contents(file)),
        "sha256": _digest(file, "sha256"),
        "checked_against": checksum or "nothing: no checksum is known",
    }


def _download(
    urls: list[str], file: Path, checksum: str | None, checksum_of: str | None, console: Console
) -> str:
    """Make `file` from the first address that gives the right content, and return that address."""
    file.parent.mkdir(parents=True, exist_ok=True)
    # Each address has its own draft: two publishers' copies need not be the same bytes.
    drafts = {
        url: file.with_name(f".part-{hashlib.sha256(url.encode()).hexdigest()[:8]}-{file.name}")
        for url in urls
    }
    causes: dict[str, Exception] = {}
    hopeful = list(drafts)
    for pause in PAUSES:
        time.sleep(pause if hopeful else 0)
        for url in list(hopeful):
            console.print(f"Fetching {url}")
            try:
                _check(drafts[url], checksum, checksum_of, _complete(url, drafts[url], console))
            except (TransferError, _NotTheDataError) as error:
                console.print(f"{url}: {error}.")
                causes[url] = error
                if isinstance(error, _NotTheDataError):
                    discard(drafts[url])
                if not (isinstance(error, TransferError) and error.temporary):
                    hopeful.remove(url)
            else:
                drafts[url].replace(file)
                for draft in drafts.values():
                    discard(draft)
                return url
    raise InputError(
        "".join(f"{url}: {cause}.\n" for url, cause in causes.items())
        + f"Try later, or fetch that file elsewhere, save it as {file.absolute()} and run again."
    )


def _complete(url: str, draft: Path, console: Console) -> str:
    """Resume the transfer for as long as each attempt gets further than the one before."""
    while True:
        before = size_of(draft)
        try:
            return transfer(url, draft, console)
        except TransferError as error:
            if not error.temporary or size_of(draft) <= before:
                raise


def _check(file: Path, checksum: str | None, checksum_of: str | None, media_type: str = "") -> None:
    """Raise unless `file` can be the data. An archive is checked by unpacking it."""
    unpacked = _contents(file)
    checks_file = checksum and not checksum_of
    # A file with the right checksum is the data, whatever it looks like.
    mismatch = _mismatch(file, checksum) if checksum and checks_file else None
    if mismatch or not checks_file:
        _check_start(file, media_type)
    if mismatch:
        raise _NotTheDataError(mismatch)
    try:
        if unpacked != file:
            _unpack(file, unpacked)
        elif file.suffix in (".gz", ".bz2", ".xz") and not checks_file:
            _decompress(file)
        if checksum and checksum_of:
            if not (unpacked / checksum_of).is_file():
                raise _NotTheDataError(f"it holds no {checksum_of}")
            if mismatch := _mismatch(unpacked / checksum_of, checksum):
                raise _NotTheDataError(f"in {checksum_of}, {mismatch}")
    except _NotTheDataError:
        shutil.rmtree(unpacked, ignore_errors=True)
        raise


def _check_start(file: Path, media_type: str) -> None:
    with file.open("rb") as stream:
        start = stream.read(1024)
    text = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise _NotTheDataError("it is empty")
    # Data may quote markup, so a tag further in counts only if the server calls the file HTML.
    if _MARKUP.match(text) or ("html" in media_type and _MARKUP.search(text)):
        raise _NotTheDataError("it is a web page, not the data")
    if not start.startswith(_MAGIC.get(file.suffix, b"")):
        raise _NotTheDataError(f"it is not a {file.suffix} file")


def _digest(file: Path, algorithm: str) -> str:
    with file.open("rb") as stream:
        digest = hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return digest.hexdigest()


def _mismatch(file: Path, checksum: str) -> str | None:
    algorithm, expected = checksum.lower().split(":")
    found = _digest(file, algorithm)
    if found == expected:
        return None
    return (
        f"the {algorithm} checksum is {found}, not {expected} "
        "(if the publisher has changed the file, correct `checksum` in the config)"
    )


def _contents(file: Path) -> Path:
    return file.with_name("unpacked") if file.name.endswith((".zip", *TARS)) else file


def _read_to_end(stream: IO[bytes]) -> None:
    """A compressed stream checks itself at its end."""
    while stream.read(1 << 20):
        pass


def _decompress(file: Path) -> None:
    try:
        with xopen(file, "rb", threads=0) as stream:
            _read_to_end(stream)
    except Exception as error:  # each of xopen's libraries has errors of its own
        raise _NotTheDataError(f"it is damaged ({error})") from None


def _safe_member(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo:
    """Without the archive's own permissions, so that the umask decides them."""
    return tarfile.data_filter(member, folder).replace(mode=None)  # type: ignore[arg-type]


def _unpack(archive: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                for name in zipped.namelist():
                    if not (folder / name).resolve().is_relative_to(folder.resolve()):
                        raise zipfile.BadZipFile(f"{name!r} would land outside the destination")
                zipped.extractall(folder)
        else:
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter=_safe_member)
                _read_to_end(tar.fileobj)  # type: ignore[arg-type]
    except (*_DAMAGE, EOFError) as error:
        raise _NotTheDataError(f"it cannot be unpacked safely ({error})") from None
