"""What a script sees of its job, and how it reports."""

import atexit
import gc
import os
import platform
import resource
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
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
    atexit.register(gc.freeze)  # spares the last collection, a third of a short job's time
    console = os.fdopen(os.dup(2), "w", buffering=1)
    log = os.open(snakemake.log[0], os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    os.dup2(log, 1)
    os.dup2(log, 2)

    def tell(line: str) -> None:
        for stream in (sys.stdout, console):
            print(line, file=stream, flush=True)

    print(f"{snakemake.rule} {dict(snakemake.wildcards)} on {platform.node()}", flush=True)
    settings = snakemake.params.job["settings"]
    try:
        main(Job(snakemake.input, snakemake.output, snakemake.wildcards, settings, tell))
    except InputError as error:
        tell(f"Error: {error}")
        sys.exit(1)
    except Exception:
        tell(traceback.format_exc())
        sys.exit(1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    peak /= 1024 if sys.platform == "darwin" else 1
    print(f"Done: {time.process_time():.2f} s of CPU, {peak:.0f} MB at peak")
