"""The files that a command writes: checked before the work, and put in place together after it."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from chainlab.cli.output import say
from chainlab.errors import InputError
from chainlab.files import replacing

PLOT_FORMATS = (".png", ".pdf", ".svg")

Writer = Callable[[Path], object]


def check(inputs: Iterable[Path | None], plot: Path | None, *others: Path) -> None:
    """Refuse a target that cannot be written, or that would take an input's place."""
    if plot and plot.suffix.lower() not in PLOT_FORMATS:
        raise InputError(f"--plot {plot}: the name must end in {', '.join(PLOT_FORMATS)}.")
    sources = [path for path in inputs if path and path.exists()]
    targets = [*others, plot] if plot else others
    if len({target.resolve() for target in targets}) < len(targets):
        raise InputError(f"{plot} is named for two outputs. Give each its own file.")
    for target in targets:
        folder = next(parent for parent in target.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{target} cannot be written: {folder} is not a writable folder.")
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is a folder or a device. Name a file to write.")
        if target.exists() and any(target.samefile(source) for source in sources):
            raise InputError(f"{target} is an input. Write the result somewhere else.")


def write(writers: Mapping[Path | None, Writer]) -> None:
    """Write every file that has a path, or, if one fails, none."""
    wanted = {path: writer for path, writer in writers.items() if path}
    with contextlib.ExitStack() as drafts:
        for path, writer in wanted.items():
            writer(drafts.enter_context(replacing(path)))
    if wanted:
        say(f"Wrote {', '.join(map(str, wanted))}")
