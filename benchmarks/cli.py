"""The commands from start to finish, on the example files and on larger made-up ones."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import CHAINLAB, Row, case, command

EXAMPLES = Path(__file__).parents[1] / "examples"


def _row(work: str, arguments: list, repeat: int = 1, target: float = 0, **options) -> Row:
    seconds, peak = min(command([*CHAINLAB, *arguments], **options) for _ in range(repeat))
    goal = {"target": f"{target:g} s", "met": seconds < target} if target else {}
    return Row(work, seconds, interface="command line", peak_mb=peak, **goal)


@case
def examples(data: Path | None) -> Iterator[Row]:
    yield _row("`chainlab --help`", ["--help"], 5, 0.3)
    yield _row("`chainlab topk --help`", ["topk", "--help"], 5, 0.3)
    jobs = [
        ["topk", EXAMPLES / "hotels.csv", "-k", 3],
        ["fit", EXAMPLES / "museum-trails.txt", "-o", "model"],
        ["score", "model", EXAMPLES / "museum-new-trails.txt"],
        ["predict", "model", "home"],
        ["invert", EXAMPLES / "museum-links.csv", EXAMPLES / "museum-views.csv", "-o", "."],
    ]
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | {"CHAINLAB_CACHE": folder}}
        for job in jobs:
            work = f"`chainlab {job[0]}`, example file"
            if job[0] not in ("score", "predict"):
                yield _row(f"{work}, first use", job, **options)
            yield _row(f"{work}, compiled", job, 3, 2, **options)
        yield _row(f"{work}, with `--plot`", [*job, "--plot", "figure.png"], 2, **options)


def _write_large_files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    lower = rng.normal(size=100_000)
    scores = pd.DataFrame({"lower": lower, "upper": lower + rng.random(len(lower))})
    scores.to_csv(folder / "scores.csv", index_label="id")
    steps = rng.zipf(1.5, (20_000, 50)) * rng.choice([-1, 1], (20_000, 50))
    np.savetxt(folder / "trails.txt", steps.cumsum(axis=1) % 20_000, "%d")


@case
def large(data: Path | None) -> Iterator[Row]:
    jobs = {
        "`chainlab topk`, 100,000 objects": ["topk", "scores.csv"],
        "`chainlab fit`, 1M events": ["fit", "trails.txt", "-o", "model"],
        "`chainlab score`, 1M events": ["score", "model", "trails.txt"],
        "`chainlab predict`, 20,000 items": ["predict", "model", "1", "2"],
        "`chainlab invert`, 1M clicks": ["invert", "trails.txt", "-o", "."],
    }
    with tempfile.TemporaryDirectory() as folder:
        _write_large_files(Path(folder))
        for work, job in jobs.items():
            yield _row(work, job, 2, cwd=folder)
