"""Where each object ranks: its chance of each rank, of the top k, and its rank interval.

Each result has `attrs["error"]`. For independent scores it estimates the most by which any of the
underlying probabilities is off. For draws it is the largest Monte Carlo standard error.
"""

import itertools
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

from chainlab import checks
from chainlab.errors import InputError
from chainlab.topk import limits
from chainlab.topk.arrays import Floats, Ints
from chainlab.topk.integration.rank_integral import RankIntegral
from chainlab.topk.scores.draws import Draws
from chainlab.topk.scores.ids import Objects
from chainlab.topk.scores.tables import ScoresLike, as_scores

Result = TypeVar("Result", pd.DataFrame, pd.Series)

_NOISE = 1e-11  # a smaller chance is rounding, and is given as 0
_REACHED = 1e-7  # a chance this near to a quantile's level counts as equal to it


def rank_probabilities(scores: ScoresLike, k: int) -> pd.DataFrame:
    """The chance that each object has each rank.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        k: The last rank; up to the number of objects.

    Returns:
        A row for each object, in input order, and a column for each rank from 1 to k.

    Example:
        >>> from chainlab.topk import Scores
        >>> table = rank_probabilities(Scores.uniform([2, 1], [4, 3], ids="AB"), 2)
        >>> table.loc["A"].round(6).to_dict()
        {1: 0.875, 2: 0.125}
    """
    scores = as_scores(scores)
    k = scores.check_k(k, len(scores))
    if k > limits.MAX_K and len(scores) * k > limits.MAX_TABLE:
        raise InputError(
            f"{len(scores):,} objects by {k:,} ranks is a table of over {limits.MAX_TABLE:,} "
            "entries. Lower k, or use rank_intervals or top_k_probabilities."
        )
    if isinstance(scores, Draws):
        chances = _cleaned(scores.rank_chances(k))
        error = scores.standard_error(min(chances.max(), 0.5))
    else:
        integral, chances = RankIntegral(scores, k), np.zeros((len(scores), k))
        rows, error = np.arange(len(integral.crowd.objects)), integral.error
        steps = np.diff(integral.at_most(rows, np.ones_like(rows), k), prepend=0)
        chances[integral.objects] = _cleaned(steps)[integral.rows]
    columns = pd.RangeIndex(1, k + 1, name="rank")
    return _stating(error, pd.DataFrame(chances, _index(scores), columns, copy=False))


def top_k_probabilities(scores: ScoresLike, k: int) -> pd.Series:
    """The chance that each object is in the top k.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        k: The size of the top; up to the number of objects.

    Returns:
        A probability for each object, in input order.

    Example:
        >>> from chainlab.topk import Scores
        >>> hotels = Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC")
        >>> top_k_probabilities(hotels, 2).round(6).to_dict()
        {'A': 0.875, 'B': 1.0, 'C': 0.125}
    """
    scores = as_scores(scores)
    k = scores.check_k(k, len(scores))
    chances = np.zeros(len(scores))
    if isinstance(scores, Draws):
        objects = np.flatnonzero(scores.first.min(axis=0) < k)
        chances[objects] = scores.at_most(objects, np.full(len(objects), k))
        error = scores.standard_error(chances).max()
    else:
        integral = RankIntegral(scores, k)
        rows, error = np.arange(len(integral.crowd.objects)), integral.error
        chances[integral.objects] = integral.at_most(rows, np.full(len(rows), k))[integral.rows, 0]
    return _stating(error, pd.Series(_cleaned(chances), _index(scores), name="probability"))


def rank_intervals(scores: ScoresLike, level: float = 0.95) -> pd.DataFrame:
    """The range of ranks that each object is likely to have. Rank 1 is the top.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        level: The least chance that an object's rank lies in its interval. At most half of the
            rest lies on each side, so an object whose `best` is above k is ruled out of the top k.

    Returns:
        A row for each object, in input order, with its `median`, `best` and `worst` rank.

    Example:
        >>> from chainlab.topk import Scores
        >>> table = rank_intervals(Scores.uniform([3, 4, 2], [5, 4.5, 4], ids="ABC"))
        >>> table.loc["C"].to_dict()
        {'median': 3, 'best': 2, 'worst': 3}
    """
    tail = (1 - checks.number("level", level, above=0, most=limits.MAX_LEVEL)) / 2
    scores, levels = as_scores(scores), np.array([0.5, tail, 1 - tail]) - _REACHED
    if isinstance(scores, Draws):
        ranks, error = _drawn_quantiles(scores, levels), scores.standard_error(0.5)
    else:
        integral = RankIntegral(scores, len(scores))
        ranks, error = _exact_quantiles(integral, levels)[:, integral.rows], integral.error
    return _stating(error, pd.DataFrame(ranks.T, _index(scores), ["median", "best", "worst"]))


def _drawn_quantiles(draws: Draws, levels: Floats) -> Ints:
    def chances(objects: Ints, ranks: Ints) -> Floats:
        return np.stack([draws.at_most(objects, ranks - 1), draws.at_most(objects, ranks)], axis=1)

    brackets = zip(levels, *draws.rank_brackets(levels), strict=True)
    return np.array([_quantile(chances, level, low, high, low) for level, low, high in brackets])


def _exact_quantiles(integral: RankIntegral, levels: Floats) -> Ints:
    def chances(rows: Ints, ranks: Ints) -> Floats:
        return integral.at_most(rows, ranks - 1, width=2)

    rows = np.arange(len(integral.crowd.objects))
    low, high = np.ones_like(rows), np.full_like(rows, len(integral.objects))
    guesses = [(level, integral.typical_rank(rows, level)) for level in levels]
    return np.array([_quantile(chances, level, low, high, guess) for level, guess in guesses])


def _quantile(
    chances: Callable[[Ints, Ints], Floats], level: float, low: Ints, high: Ints, guess: Ints
) -> Ints:
    """For each row, the first rank from `low` to `high` whose cumulative chance reaches `level`.

    `chances` gives that chance for some rows, at one rank before theirs and at theirs.
    """
    low, high, guess = low.copy(), high.copy(), guess.copy()
    for attempt in itertools.count():
        if not len(rows := np.flatnonzero(low < high)):
            break
        ranks = guess[rows].clip(low[rows], high[rows])
        before, at = found = chances(rows, ranks).T
        reached = np.where(before >= level, ranks - 1, np.where(at >= level, ranks, high[rows]))
        high[rows] = reached.clip(min=low[rows])
        missed = np.where(at < level, ranks + 1, np.where(before < level, ranks, low[rows]))
        low[rows] = missed.clip(max=high[rows])
        # Newton's step on the log odds, which are nearly straight; bisection where it fails.
        with np.errstate(divide="ignore", invalid="ignore"):
            odds = np.log(found / (1 - found))
            step = (np.log(level / (1 - level)) - odds[1]) / (odds[1] - odds[0])
        trusted = np.isfinite(odds).all(axis=0) & (at > before + _NOISE) & (attempt % 4 < 3)
        stride = np.sign(level - at) * np.minimum((high - low)[rows] // 2 + 1, 4.0**attempt)
        guess[rows] = ranks + np.where(trusted, np.ceil(step), stride).clip(-1e9, 1e9)
    return low


def _cleaned(chances: Floats) -> Floats:
    return np.where(chances > _NOISE, chances.clip(max=1), 0.0)


def _index(objects: Objects) -> pd.Index:
    return pd.Index(objects.ids, tupleize_cols=False, name="id")


def _stating(error: float, result: Result) -> Result:
    result.attrs["error"] = float(error)
    return result
