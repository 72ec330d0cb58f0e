"""The top-k samplers: one evaluation, whole runs, and the paper's grid through the workflow."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np
import platformdirs
import yaml

from benchmarks.harness import CHAINLAB, Row, best, case, command, first_calls
from chainlab import datasets, topk
from chainlab.datasets.synthetic.scores import intervals
from chainlab.topk.mcmc.loop import evaluate
from chainlab.topk.mcmc.methods import METHODS
from chainlab.topk.mcmc.sampling import build_target

EXAMPLE = Path(__file__).parents[1] / "examples" / "nearby_swap.py"


def paper_like(n: int = 1000) -> topk.Scores:
    return topk.Scores.from_frame(intervals(np.random.default_rng(7), n=n, median=0.8, width=0.8))


def numpy_equation5(scores: topk.Scores, sequence: np.ndarray, rng: np.random.Generator) -> float:
    """The paper's estimator with S = 1e6, skipping only unordered samples and factors of 1."""
    lower, upper = scores.lower, scores.upper
    x = rng.uniform(lower[sequence], upper[sequence], (1_000_000, len(sequence)))
    last = x[np.all(x[:, :-1] >= x[:, 1:], axis=1), -1]
    rest = np.setdiff1d(np.flatnonzero(upper > last.min(initial=np.inf)), sequence)
    below = np.clip((last[:, None] - lower[rest]) / (upper - lower)[rest], 0, 1)
    return below.prod(axis=1).sum() / len(x)


@numba.njit
def evaluate_all(laws, target, sequences, rng):
    total = 0.0
    for sequence in sequences:
        total += np.exp(evaluate(laws, target, sequence, rng))
    return total


@case
def one_evaluation(data: Path | None) -> Iterator[Row]:
    scores, rng = paper_like(), np.random.default_rng(0)
    draws = rng.uniform(scores.lower, scores.upper, (5000, len(scores)))
    likely = np.ascontiguousarray(np.argsort(-draws, axis=1)[:, :5])
    plain = np.mean([best(lambda s=s: numpy_equation5(scores, s, rng), 1) for s in likely[:10]])
    for estimator, name in [("exact", "Exact Pr"), ("equation5", "Equation 5, S = 1e6,")]:
        target = build_target(scores, 5, estimator, 1_000_000)
        seconds = best(lambda t=target: evaluate_all(scores.laws, t, likely, rng)) / len(likely)
        goal = {"target": "30,000x", "met": bool(plain / seconds >= 30_000)}
        yield Row(
            f"{name} of a new sequence inside a sampler, n = 1,000, k = 5",
            seconds,
            "Equation 5 in numpy, S = 1e6",
            float(plain),
            note="sequences drawn from Pr",
            **(goal if estimator == "exact" else {}),
        )


@case
def whole_runs(data: Path | None) -> Iterator[Row]:
    scores = paper_like()
    topk.sample(scores, 5, steps=10)
    for name, method in METHODS.items():
        seconds = best(lambda name=name: topk.sample(scores, 5, name), 1)
        yield Row(f"`sample`, {method.title}, 10 x 100,000 steps, n = 1,000, k = 5", seconds)
    own = topk.load_sampler(EXAMPLE)
    for kind, propose in [("numba", own.propose), ("plain Python", own.propose.py_func)]:
        seconds = best(lambda p=propose: topk.sample(scores, 5, topk.Sampler(p), steps=10_000), 1)
        note = "with its compilation" if kind == "numba" else ""
        yield Row(f"`sample`, an own sampler in {kind}, 10 x 10,000 steps", seconds, note=note)


@case
def other_sizes(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    tables = {
        "n = 20, k = 3": (paper_like(20), 3),
        "n = 100,000, k = 5": (paper_like(100_000), 5),
        "n = 1,000, k = 20": (paper_like(), 20),
        "1,000 normal scores, k = 5": (topk.Scores.normal(rng.random(1000), rng.random(1000)), 5),
    }
    if data:
        votes = datasets.read_scores(data / "comedy/video-votes.csv", columns={"id": "video_id"})
        tables[f"{len(votes):,} videos' votes (beta), k = 5"] = topk.Scores.from_frame(votes), 5
    for (name, (scores, k)), method in itertools.product(tables.items(), ["swap", "resample_all"]):
        topk.sample(scores, k, method, steps=1)
        seconds = best(lambda s=scores, k=k, m=method: topk.sample(s, k, m, steps=3000), 1)
        yield Row(f"`sample`, {METHODS[method].title}, 10 x 3,000 steps, {name}", seconds)
    betas = topk.Scores.beta(1 + 20 * rng.random(1000), 1 + 20 * rng.random(1000))
    seconds = best(lambda: topk.sample(betas, 5, "soliman", steps=3000), 1)
    yield Row("`sample`, Soliman, 10 x 3,000 steps, 1,000 beta scores, k = 5", seconds)
    found = topk.sample(betas, 5, chains=1, steps=10, estimator="equation5")
    work = "Equation 5, S = 1e6, of a new sequence, 1,000 beta scores, k = 5"
    yield Row(work, found.seconds / 10, note="only uniform scores have the fast draw")


@case
def first_call(data: Path | None) -> Iterator[Row]:
    code = "from chainlab import topk; topk.sample(topk.Scores.uniform([0, 1], [2, 3]), 1, steps=9)"
    yield from first_calls("`sample`, a tiny case", code)


@case
def grid(data: Path | None) -> Iterator[Row]:
    """A fifth of the grid: the data sets on the diagonal, which have every setting of Table 1."""
    names = [f"intervals{number}" for number in (1, 7, 13, 19, 25)]
    inputs = [f"results/data/scores/{name}.parquet" for name in names]
    traces = [
        f"results/runs/topk/exact/{name}/{method}/seed0.trace.json"
        for name, method in itertools.product(names, METHODS)
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(yaml.safe_dump({"studies": ["topk"]}))
        cache = os.environ.get("CHAINLAB_CACHE") or platformdirs.user_cache_dir("chainlab")
        options = {"cwd": folder, "env": os.environ | {"CHAINLAB_CACHE": cache}}
        run = [*CHAINLAB, "run", "--cores", "2", "--"]
        command([*run, *inputs, "results/runs/topk/compiled"], **options)
        seconds, peak = command([*run, *traces], **options)
    yield Row(
        "The paper's grid with exact Pr, one seed, 5 of its 25 data sets (30 jobs), two cores",
        seconds,
        target="28 s (a fifth of 140 s), 1 GB a job",
        met=seconds < 28 and peak < 1024,
        interface="workflow",
        peak_mb=peak,
    )
