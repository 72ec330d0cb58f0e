"""The two exact methods of the paper's section 3.4, to check `solve` against and time it by."""

import itertools
import math

import numpy as np

from chainlab.errors import InputError
from chainlab.jit import kernel
from chainlab.topk import limits
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration.evaluator import Evaluator, build_evaluator, log_pr
from chainlab.topk.integration.grid import build_grid, build_mesh
from chainlab.topk.integration.score_range import sequence_band
from chainlab.topk.scores.tables import ScoresLike, independent_scores
from chainlab.topk.search.branch_and_bound import Search
from chainlab.topk.search.clock import deadline_after
from chainlab.topk.search.dominance import Contest
from chainlab.topk.search.results import Solution
from chainlab.topk.search.solve import LOG_LEAK, TIE, ceiling


def exhaustive(scores: ScoresLike, k: int) -> Solution:
    """Compute Pr of all n! / (n - k)! sequences of k of the `scores`, and return the best.

    >>> from chainlab.topk import Scores
    >>> best = exhaustive(Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC"), k=2)
    >>> best.sequence, best.nodes
    (('B', 'A'), 6)
    """
    scores = independent_scores(scores)
    k = scores.check_k(k)
    if (count := math.perm(len(scores), k)) > limits.MAX_ENUMERATED:
        raise InputError(
            f"There are about 1e{math.log10(count):.0f} sequences, and the exhaustive search "
            f"visits at most {limits.MAX_ENUMERATED:,}. Use solve."
        )
    evaluator = build_evaluator(scores, k)
    sequences = itertools.permutations(range(len(scores)), k)
    value, best = -math.inf, np.arange(k)
    while len(batch := np.array(list(itertools.islice(sequences, 50_000)))):
        values = log_prs(evaluator, batch)
        if values.max() > value:
            value, best = float(values.max()), batch[values.argmax()]
    return Solution(
        scores.labels(best), count, log_probability=value, optimal=True, log_upper_bound=value
    )


@kernel
def log_prs(evaluator: Evaluator, sequences: Ints) -> Floats:
    """`log_pr` of each row."""
    values = np.empty(len(sequences))
    for i in range(len(sequences)):
        values[i] = log_pr(evaluator, sequences[i])
    return values


def branch_and_bound(scores: ScoresLike, k: int, time_limit: float = 60) -> Solution:
    """Search depth first, dropping a prefix once it is less likely than the best whole sequence.

    The arguments and the result are those of `solve`.

    >>> from chainlab.topk import Scores
    >>> branch_and_bound(Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC"), k=2).sequence
    ('B', 'A')
    """
    scores = independent_scores(scores)
    k, deadline = scores.check_k(k), deadline_after(time_limit)
    log_leak = LOG_LEAK - math.log(math.perm(len(scores), k))  # the best is no worse than the mean
    band = sequence_band(scores, k, log_leak)
    members = band.objects
    limits.check_table(len(members) ** 2)
    grid = build_grid(scores, band, build_mesh(scores, band, members), members)
    unrelated = np.zeros((len(members), len(members)), dtype=np.int8)
    search = Search(Contest(grid, unrelated), None, k, -math.inf)
    value, best = -math.inf, members[:0]
    while not len(best) and not search.finished:  # however short the time, reach one sequence
        for value, rows in search.run(deadline):
            best, search.threshold = members[list(rows)], value + TIE
    bound = value if search.finished else ceiling(search.log_bound, log_leak)
    return Solution(
        scores.labels(best),
        search.nodes,
        log_probability=value,
        optimal=search.finished,
        log_upper_bound=bound,
    )
