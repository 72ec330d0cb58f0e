"""Where each object ranks: its chance of each rank, of the top k, and its rank interval.

Each result has `attrs["error"]`. For independent scores it estimates the most by which any of the
underlying probabilities is off. For draws it is the largest Monte Carlo standard error.
"""

import itertools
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
    if isinstance(scores, Draws):
        chances = scores.top_chances(k)
        error = scores.standard_error(chances).max()
    else:
        integral, chances = RankIntegral(scores, k), np.zeros(len(scores))
        rows, error = np.arange(len(integral.crowd.objects)), integral.error
        chances[integral.objects] = integral.at_most(rows, np.full(len(rows), k))[integral.rows, 0]
    return _stating(error, pd.Series(_cleaned(chances), _index(scores), name="probability"))


def rank_intervals(
    scores: ScoresLike, level: float = 0.95, depth: int | None = None
) -> pd.DataFrame:
    """The range of ranks that each object is likely to have. Rank 1 is the top.

    Args:
        scores: `Scores`, or a table from `read_scores`.
        level: The least chance that an object's rank lies in its interval. At most half of the
            rest lies on each side, so an object whose `best` is above k is ruled out of the top k.
        depth: If given, any later rank is reported as depth + 1, which saves time on many objects.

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
    last = len(scores)
    if depth is not None:
        last = min(checks.whole("depth", depth, 1, limits.MAX_OBJECTS) + 1, last)
    if isinstance(scores, Draws):
        ranks, error = scores.rank_quantiles(levels).clip(max=last), scores.standard_error(0.5)
    else:
        integral, ranks = RankIntegral(scores, last), np.full((len(levels), len(scores)), last)
        for row, chance in zip(ranks, levels, strict=True):
            row[integral.objects] = _quantile(integral, chance, last)[integral.rows]
        error = integral.error
    return _stating(error, pd.DataFrame(ranks.T, _index(scores), ["median", "best", "worst"]))


def _quantile(integral: RankIntegral, level: float, last: int) -> Ints:
    """For each row of the crowd, the first rank whose cumulative chance is `level`; or `last`."""
    guess = integral.typical_rank(level)
    low, high = np.ones_like(guess), np.full_like(guess, last)
    for attempt in itertools.count():
        if not len(rows := np.flatnonzero(low < high)):
            break
        ranks = guess[rows].clip(low[rows], high[rows])
        before, at = found = integral.at_most(rows, ranks - 1, width=2).T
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
