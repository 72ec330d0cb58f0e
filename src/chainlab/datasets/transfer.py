"""One attempt to bring a file over HTTP, which goes on where the last attempt stopped."""

import json
from pathlib import Path

import requests
import urllib3
from rich import progress
from rich.console import Console

SECONDS_TO_CONNECT = 20
SECONDS_OF_SILENCE = 60


class TransferError(Exception):
    """Why an attempt failed, and whether a later one may succeed."""

    def __init__(self, cause: str, *, temporary: bool) -> None:
        super().__init__(cause)
        self.temporary = temporary


def transfer(url: str, draft: Path, console: Console) -> str:
    """Complete the file `draft` from `url`, and return the media type that the server gave it.

    A note beside the draft says which version of the file it is the start of.
    """
    try:
        with _open(url, draft) as response:
            _receive(response, draft, console)
            return response.headers.get("Content-Type", "")
    except urllib3.exceptions.HTTPError:
        raise TransferError("the connection was cut", temporary=True) from None
    except requests.RequestException as error:
        raise TransferError(
            f"the server cannot be reached ({type(error).__name__})",
            temporary=isinstance(error, requests.ConnectionError | requests.Timeout),
        ) from None


def size_of(draft: Path) -> int:
    return draft.stat().st_size if draft.exists() else 0


def discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    _note(draft).unlink(missing_ok=True)


def _note(draft: Path) -> Path:
    return draft.with_name(f"{draft.name}.version")


def _version(response: requests.Response) -> str:
    """The whole file's size, tag and date. Parts that differ in any must not be joined."""
    headers = response.headers
    size = headers.get("Content-Range", "").partition("/")[2] or headers.get("Content-Length")
    return json.dumps([size, headers.get("ETag"), headers.get("Last-Modified")])


def _get(url: str, **headers: str) -> requests.Response:
    response = requests.get(
        url,
        headers={"Accept-Encoding": "identity", **headers},
        stream=True,
        timeout=(SECONDS_TO_CONNECT, SECONDS_OF_SILENCE),
    )
    status = response.status_code
    if status not in ((200, 206, 416) if headers else (200,)):
        response.close()
        raise TransferError(
            f"the server answered {status} {response.reason}",
            temporary=status in (408, 429) or status >= 500,
        )
    return response


def _open(url: str, draft: Path) -> requests.Response:
    """An answer that holds the rest of `draft`, which is emptied if it cannot be continued."""
    start = size_of(draft) if _note(draft).exists() else 0
    response = _get(url, Range=f"bytes={start}-") if start else _get(url)
    if response.status_code != 200:
        fits = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        if fits and _version(response) == _note(draft).read_text():
            return response
        response.close()
        response = _get(url)
    discard(draft)
    if not _compressed_in_transit(response, draft):
        _note(draft).write_text(_version(response))
    return response


def _compressed_in_transit(response: requests.Response, draft: Path) -> bool:
    # Some servers describe a .gz file's own compression as an encoding.
    encoded = response.headers.get("Content-Encoding", "identity") != "identity"
    return encoded and draft.suffix not in (".gz", ".tgz")


def _receive(response: requests.Response, draft: Path, console: Console) -> None:
    size = json.loads(_version(response))[0] or ""
    decode = _compressed_in_transit(response, draft)
    total = int(size) if size.isdecimal() and not decode else None
    columns = [progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn()]
    bar = progress.Progress(*columns, console=console, redirect_stdout=False, redirect_stderr=False)
    with bar, draft.open("ab") as file:
        task = bar.add_task("", total=total, completed=file.tell())
        # `read1` hands over what has arrived, so a cut loses nothing.
        while chunk := response.raw.read1(1 << 20, decode_content=decode):
            bar.advance(task, file.write(chunk))
    if total and size_of(draft) < total:
        raise TransferError("the connection was cut", temporary=True)
