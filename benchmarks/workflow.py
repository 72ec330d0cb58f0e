"""The whole workflow through `chainlab run` on two cores, from an empty folder and cache."""

import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import CHAINLAB, Row, case, command

STUDIES = ("topk", "lamp", "inversion")


def _run(folder: Path, *arguments: object) -> tuple[float, float]:
    environment = os.environ | {
        "CHAINLAB_CACHE": str(folder / "cache"),
        "PYTHONPROFILEIMPORTTIME": "1",
    }
    return command([*CHAINLAB, "run", "--cores", 2, *arguments], cwd=folder, env=environment)


def _row(work: str, run: tuple[float, float], limit: float | None = None, note: str = "") -> Row:
    target, met = (f"{limit:g} s", run[0] <= limit) if limit else ("", None)
    return Row(
        work, run[0], target=target, met=met, note=note, interface="workflow", peak_mb=run[1]
    )


def _overhead(folder: Path) -> str:
    """The jobs' CPU time, and the share of start-up, later imports and the compile jobs in it."""
    total = overhead = 0.0
    for log in folder.glob("results/logs/**/*.log"):
        text = log.read_text()
        start, end = map(float, re.findall(r"([\d.]+) s of CPU", text))
        imports = sum(map(int, re.findall(r"import time: +(\d+)", text))) / 1e6
        total += end
        overhead += end if "compile" in log.name else start + imports
    return f"jobs use {total:.0f} s of CPU, {overhead / total:.0%} of it to start, import, compile"


@case
def quick(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = _run(folder, "--preset", "quick")
        yield _row("Quick preset, cold", run, 90, _overhead(folder))
        yield _row("Quick preset, nothing to do", _run(folder, "--preset", "quick"))
        run = _run(folder, "--preset", "quick", "--forceall")
        yield _row("Quick preset, kernels cached", run, note=_overhead(folder))


@case
def default(data: Path | None) -> Iterator[Row]:
    """Keeps its results in $CHAINLAB_KEEP, if that names a new folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(os.environ.get("CHAINLAB_KEEP", name), "default")
        folder.mkdir(parents=True)
        yield _row("Default config, dry run", _run(folder, "--dry-run"), 3)
        runs = {study: _run(folder, study) for study in STUDIES} | {"report": _run(folder)}
        for study, limit in zip(STUDIES, (540, 240, 60), strict=True):
            yield _row(f"Default config, `{study}` with its figures, cold", runs[study], limit)
        whole = sum(run[0] for run in runs.values()), max(run[1] for run in runs.values())
        yield _row("Default config, those three and the report", whole, 900, _overhead(folder))
        yield _row("Default config, nothing to do", _run(folder))
        seed = _run(folder, "topk", "--config", "topk={seeds: [0, 1, 2, 3]}")
        yield _row("One more seed of the top-k grid: 150 jobs and the figures", seed, 140)
