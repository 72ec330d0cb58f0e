"""The whole workflow through `chainlab run` on two cores, from an empty folder and cache."""

import os
import re
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CHAINLAB, Row, case, command


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _work(folder: Path) -> float:
    """The CPU seconds of all jobs, less their start-up and imports. Compiling counts as work."""
    total = 0.0
    for log in folder.glob("results/logs/**/*.log"):
        text = log.read_text()
        start, end = map(float, re.findall(r"([\d.]+) s of CPU", text))
        total += end - start - sum(map(int, re.findall(r"import time: +(\d+)", text))) / 1e6
    return total


def _run(
    work: str, folder: Path, *arguments: object, limit: float = 0, shares: bool = False
) -> Row:
    """With `shares`, every job runs, and the note says where the CPU time went."""
    environment = os.environ | {"CHAINLAB_CACHE": str(folder / "cache")}
    environment |= {"PYTHONPROFILEIMPORTTIME": "1"} if shares else {}
    before = _cpu_of_children()
    words = [*CHAINLAB, "run", "--cores", 2, *arguments]
    seconds, peak_mb = command(words, cwd=folder, env=environment)
    cpu, note = _cpu_of_children() - before, ""
    if shares:
        jobs, share = len(list(folder.glob("results/logs/**/*.log"))), 1 - _work(folder) / cpu
        note = f"{jobs} jobs, {cpu:,.0f} CPU s, {share:.0%} of it Snakemake, start-up and imports"
    target, met = (f"{limit:g} s", seconds <= limit) if limit else ("", None)
    return Row(work, seconds, "", None, target, met, note, "workflow", peak_mb)


@case
def quick(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder, preset = Path(name), ("--preset", "quick")
        yield _run("Quick preset, cold", folder, *preset, limit=90, shares=True)
        yield _run("Quick preset, nothing to do", folder, *preset)


@case
def default(data: Path | None) -> Iterator[Row]:
    """Keeps its results in $CHAINLAB_KEEP, if that names a new folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(os.environ.get("CHAINLAB_KEEP", name), "default")
        folder.mkdir(parents=True)
        yield _run("Default config, cold", folder, limit=900, shares=True)
        yield _run("Default config, nothing to do", folder)
        colour = "--config", "figures={colours: {swap: teal}}"
        yield _run("Default config, dry run of a change", folder, "--dry-run", *colour)
        yield _run("From a change of colour to a new report", folder, *colour, limit=15)
        yield _run("And back", folder, limit=15)
