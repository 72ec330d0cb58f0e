"""Exact top-k: Pr of a sequence, the proved optimum, runners-up, the best set and the ranks."""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from benchmarks.harness import Row, best, case, first_calls
from chainlab import topk
from chainlab.datasets.synthetic.scores import SPREADS, intervals
from chainlab.topk.integration.evaluator import build_evaluator
from chainlab.topk.search.references import log_prs
from chainlab.topk.search.results import Answer

PREFIX_SEARCH = "the paper's prefix branch-and-bound, compiled"
SEED = 2016  # not one that the search was tuned on


def paper_sets() -> list[topk.Scores]:
    rng = np.random.default_rng(SEED)
    return [
        topk.Scores.from_frame(intervals(rng, median=median, width=width))
        for median, width in itertools.product(SPREADS, SPREADS)
    ]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def warm_up() -> None:
    scores = topk.Scores.uniform([0, 1, 0], [2, 3, 4])
    topk.solve(scores, 2)
    topk.rank_probabilities(scores, 2)


def verdict(found: Answer) -> str:
    if found.optimal:
        return "proved"
    gap = found.log_upper_bound - found.log_probability
    times = f"{math.exp(gap):.3g}" if gap < 700 else f"1e{gap / math.log(10):.0f}"
    return f"not proved; bound {times}x"


@case
def solve_paper_sets(data: Path | None) -> Iterator[Row]:
    warm_up()
    sets = paper_sets()
    for k, limit, target in [(5, 0.02, "20 ms"), (10, 10.0, "10 s")]:
        seconds = [best(partial(topk.solve, scores, k)) for scores in sets]
        proved = sum(topk.solve(scores, k).optimal for scores in sets)
        slowest = sets[int(np.argmax(seconds))]
        peer_seconds, peer = timed(partial(topk.branch_and_bound, slowest, k, time_limit=10))
        yield Row(
            f"`solve`, n = 1,000, k = {k}, slowest of the 25 data sets",
            max(seconds),
            PREFIX_SEARCH + ("" if peer.optimal else " (stopped unproved)"),
            peer_seconds,
            target,
            proved == len(sets) and max(seconds) < limit,
            f"{proved} of {len(sets)} proved; median {np.median(seconds) * 1e3:.0f} ms",
        )


@case
def solve_fifty(data: Path | None) -> Iterator[Row]:
    warm_up()
    sets = paper_sets()
    for number in (1, 25):
        seconds, found = timed(partial(topk.solve, sets[number - 1], 50, time_limit=10))
        work = f"`solve`, k = 50, data set {number}, time limit 10 s"
        met = seconds <= 10 and found.probability > 0
        yield Row(work, seconds, target="an answer in the limit", met=met, note=verdict(found))


@case
def solve_million(data: Path | None) -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(SEED)
    median, half = rng.random(10**6), rng.random(10**6) / 2
    identical = np.zeros(10**6), np.ones(10**6)
    for name, ends in [("intervals", (median - half, median + half)), ("identical", identical)]:
        start = time.perf_counter()
        found = topk.solve(topk.Scores.uniform(*ends), 5)
        seconds = time.perf_counter() - start
        met = found.optimal and seconds < 5
        work = f"`solve`, n = 1,000,000 {name}, k = 5"
        yield Row(work, seconds, target="5 s, 1 GB", met=met, note=verdict(found))


def questions(name: str, scores: topk.Scores, k: int) -> Iterator[Row]:
    seconds, found = timed(partial(topk.solve, scores, k))
    yield Row(f"`solve`, {name}, k = {k}", seconds, note=verdict(found))
    calls: dict[str, Callable[[], object]] = {
        "`probability`": partial(topk.probability, scores, found.sequence),
        "`best_sequences`, m = 100": partial(topk.best_sequences, scores, k, 100),
        "`best_set`": partial(topk.best_set, scores, k),
        "`rank_probabilities`": partial(topk.rank_probabilities, scores, k),
    }
    for label, work in calls.items():
        yield Row(f"{label}, {name}, k = {k}", best(work, repeat=2))


@case
def other_questions(data: Path | None) -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(SEED)
    yield from questions("data set 25", paper_sets()[24], 5)
    for n in (1000, 50_000):
        scores = topk.Scores.normal(rng.normal(size=n), rng.uniform(0.5, 1.5, n))
        yield from questions(f"{n:,} normal scores", scores, 5)


@case
def integrators(data: Path | None) -> Iterator[Row]:
    """Why there are three forms of Pr: each is far faster than the more general one before it."""
    scores, rng = paper_sets()[24], np.random.default_rng(SEED)
    sequences = np.array(
        [rng.choice(np.argsort(-scores.upper)[:60], 5, False) for _ in range(5000)]
    )
    polynomial = build_evaluator(scores, 5)
    with mock.patch("chainlab.topk.integration.evaluator.build_pieces", return_value=None):
        grid = build_evaluator(scores, 5)
    named = [scores.labels(row) for row in sequences[:20]]
    adaptive = best(lambda: [topk.log_probability(scores, ids) for ids in named]) / 20
    on_grid, by_pieces = (
        best(partial(log_prs, one, sequences)) / 5000 for one in (grid, polynomial)
    )
    work = "Pr of one sequence, data set 25, k = 5"
    yield Row(f"{work}, on the grid", on_grid, "the adaptive integral", adaptive)
    yield Row(f"{work}, as polynomials", by_pieces, "the grid", on_grid)


@case
def time_limit(data: Path | None) -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    scores = topk.Scores.normal(rng.normal(0, 0.01, 20_000), rng.uniform(0.99, 1.01, 20_000))
    topk.best_set(scores, 2)
    seconds, found = timed(partial(topk.best_set, scores, 200, time_limit=10))
    work = "`best_set`, 20,000 near-equal normals, k = 200, time limit 10 s"
    yield Row(work, seconds, target="11 s", met=seconds < 11, note=verdict(found))


@case
def real_scores(data: Path | None) -> Iterator[Row]:
    if data is None:
        return
    warm_up()
    majors = pd.read_csv(data / "scores/college-majors.csv")
    votes = pd.read_csv(data / "comedy/video-votes.csv")
    stars = pd.read_csv(data / "scores/books.csv").filter(like="ratings_")
    steps = np.arange(5)
    for name, scores in {
        "college majors": topk.Scores.uniform(majors.P25th, majors.P75th),
        "comedy videos": topk.Scores.beta(votes.wins + 1, votes.losses + 1),
        "books": topk.Scores.beta(stars @ steps + 1, stars @ steps[::-1] + 1),
    }.items():
        yield from questions(name, scores, 10)


@case
def first_call(data: Path | None) -> Iterator[Row]:
    code = "from chainlab import topk; topk.solve(topk.Scores.uniform([0, 1, 0], [2, 3, 4]), 2)"
    yield from first_calls("`solve`", code)
