"""The model file: a zip of .npy arrays, one of which is a JSON header. It holds no pickles."""

import io
import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from chainlab.errors import InputError
from chainlab.files import replacing
from chainlab.sequences.arrays import State

FORMAT = "chainlab-sequence-model"
VERSION = 1

_UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    KeyError,
    TypeError,
    ValueError,
)


def write(path: str | os.PathLike[str], header: dict[str, Any], state: State) -> None:
    """Write a model file, replacing any at `path` only when it is complete."""
    header = {"format": FORMAT, "version": VERSION, **header, "arrays": len(state)}
    text = json.dumps(header, default=np.generic.item)
    arrays: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **state}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], State]:
    """The header and the arrays of a model file."""
    try:
        with zipfile.ZipFile(path) as archive:
            state = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
        header = json.loads(state.pop("header").tobytes())
        ours, version = header["format"] == FORMAT, int(header["version"])
    except OSError as error:
        raise InputError(f"{path}: cannot read the model: {error.strerror}.") from error
    except _UNREADABLE as error:
        raise damaged(path) from error
    # The zip format checks each member, but not that its list of members is whole.
    if not ours or header.get("arrays", len(state)) != len(state):
        raise damaged(path)
    if version > VERSION:
        raise InputError(
            f"{path}: this model has format version {version}, and this chainlab reads up to "
            f"version {VERSION}. Upgrade chainlab, or fit the model again."
        )
    return header, state


def damaged(path: str | os.PathLike[str]) -> InputError:
    """The error for a file that is no whole model."""
    return InputError(
        f"{path}: this file is truncated, damaged or not a chainlab model. "
        "Copy it again, or fit the model again."
    )
