"""The top-k samplers: one evaluation, the paper's grid, other sizes and a sampler of one's own."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np

from benchmarks.harness import Row, best, case, first_calls
from chainlab import datasets, topk
from chainlab.datasets.synthetic.scores import SPREADS, intervals
from chainlab.jit import inner
from chainlab.topk.integration.evaluator import log_pr
from chainlab.topk.mcmc.estimators import build_estimator

EXAMPLE = Path(__file__).parents[1] / "examples" / "nearby_swap.py"
SAMPLERS = "soliman", "swap", "swap_exp", "resample", "resample_exp", "resample_all"
ESTIMATORS = {"exact": "exact Pr", "equation5": "Equation 5 with S = 1e6"}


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


def likely_sequences(scores: topk.Scores, rng: np.random.Generator) -> np.ndarray:
    draws = rng.uniform(scores.lower, scores.upper, (5000, len(scores)))
    return np.ascontiguousarray(np.argsort(-draws, axis=1)[:, :5])


@inner(forceinline=True)
def full_integral(tables, sequence, rng):
    return log_pr(tables.evaluator, sequence)


def over_all(estimate):
    """A compiled loop that evaluates many sequences."""

    @numba.njit(_nrt=False)
    def evaluate_all(tables, sequences, rng):
        total = 0.0
        for row in range(len(sequences)):
            total += estimate(tables, sequences[row], rng)
        return total

    return evaluate_all


@case
def one_evaluation(data: Path | None) -> Iterator[Row]:
    scores, rng = paper_like(), np.random.default_rng(0)
    likely = likely_sequences(scores, rng)
    plain = np.mean([best(lambda s=s: numpy_equation5(scores, s, rng), 1) for s in likely[:10]])
    for estimator, name in [("exact", "Exact Pr"), ("equation5", "Equation 5, S = 1e6,")]:
        estimate, tables = build_estimator(scores, 5, estimator, 1_000_000)
        seconds = best(functools.partial(over_all(estimate), tables, likely, rng)) / len(likely)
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
def series_for_exact_pr(data: Path | None) -> Iterator[Row]:
    scores, rng = paper_like(), np.random.default_rng(0)
    estimate, tables = build_estimator(scores, 5, "exact", 1)
    arguments = tables, likely_sequences(scores, rng), rng
    series, integral = (
        best(functools.partial(over_all(function), *arguments)) / len(arguments[1])
        for function in (estimate, full_integral)
    )
    work = "Exact Pr by the samplers' series of moments, n = 1,000, k = 5"
    yield Row(work, series, "the full polynomial integral", integral)


@case
def papers_grid(data: Path | None) -> Iterator[Row]:
    """A fifth of the grid: the data sets on the diagonal, which have every setting of Table 1."""
    rng = np.random.default_rng(0)
    tables = [topk.Scores.from_frame(intervals(rng, median=s, width=s)) for s in SPREADS]
    for estimator, name in ESTIMATORS.items():
        size, total = f"{name}, 5 of the paper's data sets, 10 x 100,000 steps", 0.0
        for method in SAMPLERS:
            run = functools.partial(topk.sample, k=5, method=method, estimator=estimator)
            run(tables[0], steps=1)
            seconds = best(lambda run=run: [run(scores) for scores in tables], 1)
            total += seconds
            yield Row(f"`sample`, `{method}`, {size}", seconds)
        yield Row(f"The six samplers, {size}", total)


@case
def own_sampler(data: Path | None) -> Iterator[Row]:
    scores = paper_like()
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
        yield Row(f"`sample`, `{method}`, 10 x 3,000 steps, {name}", seconds)
    betas = topk.Scores.beta(1 + 20 * rng.random(1000), 1 + 20 * rng.random(1000))
    topk.sample(betas, 5, "soliman", steps=1)
    seconds = best(lambda: topk.sample(betas, 5, "soliman", steps=3000), 1)
    yield Row("`sample`, `soliman`, 10 x 3,000 steps, 1,000 beta scores, k = 5", seconds)
    found = topk.sample(betas, 5, chains=1, steps=10, estimator="equation5")
    work = "Equation 5, S = 1e6, of a new sequence, 1,000 beta scores, k = 5"
    yield Row(work, found.seconds / 10, note="only uniform scores have the fast draw")


@case
def first_call(data: Path | None) -> Iterator[Row]:
    code = "from chainlab import topk; topk.sample(topk.Scores.uniform([0, 1], [2, 3]), 1, steps=9)"
    yield from first_calls("`sample`, a tiny case", code)
