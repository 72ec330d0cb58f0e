"""What a benchmark is made of."""

import dataclasses
import importlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CHAINLAB = (sys.executable, "-m", "chainlab")


@dataclass(frozen=True)
class Row:
    """One measurement. `peak_mb` defaults to the peak so far of the process that runs its case."""

    work: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    target: str = ""
    met: bool | None = None
    note: str = ""
    interface: str = "Python"
    peak_mb: float | None = None


Case = Callable[[Path | None], Iterator[Row]]
CASES: dict[str, Case] = {}


def case(function: Case) -> Case:
    """Register a benchmark. It gets the folder of real samples, or None, and its own process."""
    CASES[f"{function.__module__.removeprefix('benchmarks.')}.{function.__name__}"] = function
    return function


def measure(name: str, data: Path | None) -> list[Row]:
    importlib.import_module(f"benchmarks.{name.partition('.')[0]}")
    return [
        dataclasses.replace(
            row, peak_mb=row.peak_mb or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        )
        for row in CASES[name](data)
    ]


def best(work: Callable[[], object], repeat: int = 3) -> float:
    """The shortest of `repeat` runs, in seconds."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


# A child's peak memory starts from its parent's, so a bare interpreter does the starting.
_STARTER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def command(arguments: Sequence[object], **options: Any) -> tuple[float, float]:
    """Run a program; return its seconds and the peak MB of its largest process."""
    words = [str(argument) for argument in arguments]
    starter = [sys.executable, "-S", "-c", _STARTER]
    done = subprocess.run([*starter, *words], capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{words} failed:\n{done.stderr[-3000:]}")
    seconds, peak_mb = map(float, done.stdout.split())
    return seconds, peak_mb


def first_calls(work: str, code: str) -> Iterator[Row]:
    """Time `code` in a new process that has to compile its kernels, then in one that finds them."""
    with tempfile.TemporaryDirectory() as cache:
        for state in ("cold", "warm"):
            environment = os.environ | {"CHAINLAB_CACHE": cache}
            seconds, peak = command([sys.executable, "-c", code], env=environment)
            yield Row(f"{work} in a new process, {state}", seconds, peak_mb=peak)
