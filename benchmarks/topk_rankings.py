"""Rankings: rank intervals, joint draws and a hard search, in Python and on the command line."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import CHAINLAB, Row, best, case, command
from benchmarks.topk_exact import SEED, timed, verdict
from chainlab import topk

EXAMPLES = Path(__file__).parents[1] / "examples"


def normals(n: int) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    return pd.DataFrame({"mean": rng.normal(size=n), "sd": rng.uniform(0.5, 1.5, n)})


def simulated_intervals(table: pd.DataFrame, draws: int) -> np.ndarray:
    """The usual way: draw scores, rank them and count."""
    rng, n = np.random.default_rng(SEED), len(table)
    mean, sd = table["mean"].to_numpy(), table["sd"].to_numpy()
    counts = np.zeros(n * n, dtype=np.int64)
    for _ in range(draws // 5000):
        order = np.argsort(-mean - sd * rng.standard_normal((5000, n)))
        counts += np.bincount((order * n + np.arange(n)).ravel(), minlength=n * n)
    cumulative = counts.reshape(n, n).cumsum(axis=1) / draws
    return np.transpose([(cumulative < level).sum(axis=1) + 1 for level in (0.5, 0.025, 0.975)])


@case
def hospitals(data: Path | None) -> Iterator[Row]:
    if data is None:
        return
    table = pd.read_csv(data / "scores/hospitals.csv")
    found, seconds = topk.rank_intervals(table), best(partial(topk.rank_intervals, table))
    peer_seconds, peer = timed(partial(simulated_intervals, table, 100_000))
    error, apart = found.attrs["error"], np.abs(found.to_numpy() - peer).mean()
    yield Row(
        f"`rank_intervals`, {len(table):,} hospitals",
        seconds,
        "100,000 numpy draws",
        peer_seconds,
        "5x, to 1e-6",
        peer_seconds > 5 * seconds and error <= 1e-6,
        f"stated error {error:.0e}; the draws' ranks differ by {apart:.1f} on average",
    )


@case
def many_objects(data: Path | None) -> Iterator[Row]:
    topk.rank_intervals(normals(10))
    for n in (10_000, 100_000):
        seconds, found = timed(partial(topk.rank_intervals, normals(n)))
        goal = {"target": "60 s, 2 GB", "met": seconds < 60} if n == 100_000 else {}
        note = f"stated error {found.attrs['error']:.0e}"
        yield Row(f"`rank_intervals`, {n:,} overlapping normals", seconds, note=note, **goal)


@case
def joint_draws(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    table = rng.standard_normal((10_000, 10_000))
    table += rng.normal(size=10_000)
    total, draws = timed(partial(topk.Scores.draws, table))
    parts = [f"`Scores.draws` {total:.1f} s"]
    for question, arguments in {
        topk.best_sequences: (10, 10),
        topk.best_set: (10,),
        topk.rank_probabilities: (10,),
        topk.top_k_probabilities: (10,),
        topk.rank_intervals: (),
    }.items():
        seconds, _ = timed(partial(question, draws, *arguments))
        total += seconds
        parts.append(f"`{question.__name__}` {seconds:.1f} s")
    work = "10,000 draws of 10,000 objects, all questions together, k = 10"
    yield Row(work, total, target="5 s", met=total < 5, note=", ".join(parts))


@case
def twenty_of_a_crowd(data: Path | None) -> Iterator[Row]:
    topk.solve(normals(100), 6)
    seconds, found = timed(partial(topk.solve, normals(2000), 20))
    work = "`solve`, 2,000 overlapping normals, k = 20"
    yield Row(work, seconds, target="aim: proved in 60 s", met=found.optimal, note=verdict(found))


@case
def command_line(data: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | {"CHAINLAB_CACHE": folder}}

        def row(work: str, *arguments: object, repeat: int = 2, target: float = 0) -> Row:
            runs = [command([*CHAINLAB, "topk", *arguments], **options) for _ in range(repeat)]
            seconds, peak = min(runs)
            goal = {"target": f"{target} s", "met": seconds < target} if target else {}
            work = f"`chainlab topk`, {work}"
            return Row(work, seconds, interface="command line", peak_mb=peak, **goal)

        yield row("first use, ten hotels", EXAMPLES / "hotels.csv", repeat=1, target=4)
        normals(10_000).to_csv(Path(folder, "scores.csv"), index_label="id")
        yield row("10,000 normals, `--ranks`", "scores.csv", "--ranks", "ranks.csv")
        draws = pd.DataFrame(np.random.default_rng(SEED).normal(size=(4000, 1000)))
        draws.add_prefix("m").round(5).to_csv(Path(folder, "draws.csv"), index=False)
        yield row("4,000 draws of 1,000 objects", "draws.csv", "--draws", "--best-set", "-m", 10)
        if data:
            hospitals = data / "scores/hospitals.csv"
            yield row("2,720 hospitals, `--ranks`", hospitals, "--lowest", "--ranks", "ranks.csv")
