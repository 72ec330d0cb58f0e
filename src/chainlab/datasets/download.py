"""Fetching, checking and unpacking a data set that has an address."""

import logging
import shutil
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pooch
import requests

from chainlab.errors import InputError

TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
SECONDS_TO_CONNECT, SECONDS_OF_SILENCE = 3, 60


def fetch(
    url: str, folder: Path, checksum: str | None = None, checksum_of: str | None = None
) -> dict[str, str]:
    """Bring `url` into `folder` unless its file is there, and return a receipt.

    The receipt's `path` is the file or, for an archive, the folder it was unpacked in.
    `checksum` ("sha256:...") is the file's, or that of the archive's member `checksum_of`.
    """
    file = folder / (PurePosixPath(urlsplit(url).path).name.lstrip(".") or "data")
    if not file.exists():
        _transfer(url, file)
    if checksum and not checksum_of:
        _verify(file, checksum, file)
    path = _unpack(file) if file.name.endswith((".zip", *TARS)) else file
    if checksum and checksum_of:
        _verify(path / checksum_of, checksum, file)
    return {
        "url": url,
        "path": str(path),
        "sha256": pooch.file_hash(file),
        "checked_against": checksum or "nothing: no checksum is known",
    }


def _transfer(url: str, file: Path) -> None:
    pooch.get_logger().setLevel(logging.WARNING)
    store = pooch.create(
        file.parent, "", registry={file.name: None}, urls={file.name: url}, retry_if_failed=1
    )
    downloader = pooch.HTTPDownloader(
        timeout=(SECONDS_TO_CONNECT, SECONDS_OF_SILENCE),
        chunk_size=1 << 20,
        headers={"Accept-Encoding": "identity"},
    )
    try:
        store.fetch(file.name, downloader=downloader)
    except requests.RequestException as error:
        if error.response is not None:
            cause = f"the server answered {error.response.status_code} {error.response.reason}"
        elif isinstance(error, requests.exceptions.ChunkedEncodingError):
            cause = "the connection was cut"
        else:
            cause = f"the server cannot be reached ({type(error).__name__})"
        raise InputError(
            f"{url}: {cause}. Fetch that file elsewhere, save it as {file.absolute()} "
            "and run again."
        ) from None


def _verify(file: Path, checksum: str, download: Path) -> None:
    algorithm, expected = checksum.lower().split(":")
    found = pooch.file_hash(file, algorithm) if file.is_file() else "missing"
    if found != expected:
        raise InputError(
            f"{file}: its {algorithm} checksum is {found}, not {expected}. Delete {download} to "
            "fetch it again or, if the publisher has changed it, correct `checksum` in the config."
        )


def _unpack(archive: Path) -> Path:
    folder = archive.parent / "unpacked"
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
                tar.extractall(folder, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise InputError(
            f"{archive}: cannot be unpacked safely: {error}. Delete it to fetch it again, or "
            "put a sound copy in its place."
        ) from None
    return folder
