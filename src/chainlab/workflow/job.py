"""What a script sees of its job, and how it reports."""

import atexit
import gc
import os
import platform
import re
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from chainlab.errors import InputError


@dataclass(frozen=True)
class Job:
    """A job's files and settings. The config is withheld: only settings trigger a rerun."""

    input: Any
    output: Any
    wildcards: Any
    settings: dict[str, Any]
    tell: Callable[[str], None]
    """Show a line to the person running the workflow, and log it."""


def run(main: Callable[[Job], None], snakemake: Any) -> None:
    """Call `main` with its output going to the job's log, which ends with why it failed."""
    # Collecting among the libraries' objects, on import and at exit, is much of a short job.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    console = os.fdopen(os.dup(2), "w", buffering=1)
    log = os.open(snakemake.log[0], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)

    def tell(line: str) -> None:
        for stream in (sys.stdout, console):
            print(line, file=stream, flush=True)

    print(f"{snakemake.rule} {dict(snakemake.wildcards)} on {platform.node()}")
    print(f"Started after {time.process_time():.2f} s of CPU", flush=True)
    settings = snakemake.params.job["settings"]
    try:
        main(Job(snakemake.input, snakemake.output, snakemake.wildcards, settings, tell))
    except InputError as error:
        dataset = snakemake.wildcards.get("dataset")
        tell(f'Error in the data set "{dataset}": {error}' if dataset else f"Error: {error}")
        sys.exit(1)
    except Exception:
        tell(traceback.format_exc())
        sys.exit(1)
    print(f"Done: {time.process_time():.2f} s of CPU{_peak_memory()}")


def _peak_memory() -> str:
    """On Linux only. getrusage would count the memory of the Snakemake that started the job."""
    status = Path("/proc/self/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return f", {int(found[1]) / 1024:.0f} MB at peak" if found else ""
