"""What a script sees of its job, and how a job logs, checks itself and ends."""

import atexit
import gc
import json
import os
import platform
import re
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from chainlab.errors import InputError
from chainlab.files import replacing
from chainlab.workflow import guard, hashing
from chainlab.workflow.runs import RECORD, Run

if TYPE_CHECKING:
    import pandas as pd

Tables = Mapping[str, "pd.DataFrame"]


@dataclass(frozen=True)
class Job:
    """A job's files and settings. The config is withheld: only settings trigger a rerun."""

    input: Any
    output: Any
    wildcards: Any
    threads: int
    settings: dict[str, Any]
    files: dict[str, str]
    """The user's files that it reads, each with its SHA-256."""
    console: TextIO
    """Reaches the person who runs the workflow, while `print` goes to the job's log."""

    def tell(self, line: str) -> None:
        """Show a line to the person who runs the workflow, and log it."""
        for stream in (sys.stdout, self.console):
            print(line, file=stream, flush=True)


def run(main: Callable[[Job], None], snakemake: Any) -> None:
    """Call `main` with its output going to the job's log, which ends with why it failed."""
    # Collecting among the libraries' objects, on import and at exit, is much of a short job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    console = os.fdopen(os.dup(2), "w", buffering=1)
    log = os.open(snakemake.log[0], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)
    print(f"{snakemake.rule} {dict(snakemake.wildcards)} on {platform.node()}")
    print(f"Started after {time.process_time():.2f} s of CPU", flush=True)
    description = snakemake.params.job
    files = snakemake.input, snakemake.output, snakemake.wildcards
    try:
        main(Job(*files, snakemake.threads, description["settings"], description["files"], console))
        guard.check(description)
    except InputError as error:
        print(f"Error: {error}")
        sys.exit(1)
    except Exception:
        print(f"Error: {traceback.format_exc()}")
        sys.exit(1)
    outputs = [Path(file) for file in snakemake.output]
    if "digest" in snakemake.wildcards.keys():  # noqa: SIM118 (a list with names, not a dict)
        _write(outputs[0].with_name(RECORD), description | {"outputs": [f.name for f in outputs]})
    elif not snakemake.wildcards:
        _retire(Path(snakemake.log[0]).with_suffix(".written.json"), outputs)
    print(f"Done: {time.process_time():.2f} s of CPU{_peak_memory()}")


def run_each(main: Callable[[Run, str], Tables], snakemake: Any) -> None:
    """Call `main` for each run of the job, with the path of the run's prepared data set.

    It returns a table for each of the rule's outputs. The runs' tables are stored as one, with the
    id of each row's run in the column `run`.
    """

    def each(job: Job) -> None:
        import pandas as pd

        tables: dict[str, list[pd.DataFrame]] = {name: [] for name in job.output.keys()}  # noqa: SIM118
        for one in map(Run.from_plain, job.settings["runs"]):
            data = [
                file for file in job.input.get("data", ()) if one.data and one.data.folder in file
            ]
            try:
                found = main(one, data[0] if data else "")
            except InputError as error:
                raise InputError(f'{one.method} on "{one.dataset}": {error}') from None
            for name, parts in tables.items():
                parts.append(found[name].assign(run=one.id))
        for name, parts in tables.items():
            pd.concat(parts, ignore_index=True).to_parquet(job.output[name], index=False)

    run(each, snakemake)


def _write(path: Path, value: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=1))


def _retire(record: Path, outputs: list[Path]) -> None:
    """Remove what this rule wrote for an earlier config and writes no more.

    A file goes only if it still has the bytes that the rule recorded writing.
    """
    try:
        written = json.loads(record.read_bytes())
    except (OSError, ValueError):
        written = {}
    for name, recorded in written.items():
        file = Path(name)
        if file not in outputs and file.is_file() and hashing.content(file) == recorded:
            file.unlink()
    _write(record, {str(file): hashing.content(file) for file in outputs})


def _peak_memory() -> str:
    """On Linux only. getrusage would count the memory of the Snakemake that started the job."""
    status = Path("/proc/self/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return f", {int(found[1]) / 1024:.0f} MB at peak" if found else ""
