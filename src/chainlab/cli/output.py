"""Results go to stdout and everything else to stderr. A label is never more than text."""

import contextlib
import json
import math
import re
import sys
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_PATIENCE = 2.0  # seconds of work before it is worth a line in a log


def printable(text: object) -> str:
    """`text` with the characters that would steer a terminal spelled out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(message: str) -> None:
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def show_json(result: dict[str, Any]) -> None:
    print(json.dumps(_plain(result), allow_nan=False))


def _plain(value: Any) -> Any:
    if hasattr(value, "columns"):
        return _plain(value.to_dict("records"))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show_facts(facts: dict[str, Any]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        style = {float: ",.4f", int: ","}.get(type(value), "")
        print(f"{name.replace('_', ' '):{width}}  {value:{style}}")


def show_table(table: "pd.DataFrame", title: str = "", first: bool = False) -> None:
    """Print `table` under `title`, after a blank line unless it is the `first` output."""
    from chainlab.report.tables import terminal

    if not first:
        print()
    if title:
        print(title)
    print(terminal(table, printable))


@contextlib.contextmanager
def working(stage: str) -> Iterator[None]:
    """Show what is going on: a spinner and a clock in a terminal, a line in a log if it is slow."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TextColumn("{task.description}", markup=False)
        with Progress(
            *columns, TimeElapsedColumn(), console=Console(stderr=True), transient=True
        ) as progress:
            progress.add_task(printable(stage), total=None)
            yield
        return
    notice = threading.Timer(_PATIENCE, say, [f"{stage} ..."])
    notice.start()
    try:
        yield
    finally:
        notice.cancel()
