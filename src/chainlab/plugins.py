"""Loading a method of the user's own from a Python file."""

import os
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from chainlab.errors import InputError


def load(path: str | os.PathLike[str], function: str) -> Callable[..., Any]:
    """Run the Python file at `path`, and return its function of this name.

    The file may import the modules that lie beside it.
    """
    file = Path(path)
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check the path.")
    if sys.path[:1] != [folder := str(file.resolve().parent)]:
        sys.path.insert(0, folder)  # as `python FILE` does
    # Not imported, because Python's bytecode cache can miss an edit.
    module = types.ModuleType(f"own_method_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    if not callable(found := getattr(module, function, None)):
        raise InputError(f"{file} has no function named {function}. Define one.")
    return found
