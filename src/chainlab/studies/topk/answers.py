"""What a person ranking things asks, as tables for people to read."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from chainlab.topk.integration.ranks import rank_intervals, rank_probabilities, top_k_probabilities
from chainlab.topk.scores.draws import Draws
from chainlab.topk.scores.objects import Scores, Table
from chainlab.topk.scores.tables import as_scores
from chainlab.topk.search.results import Answer, BestSet, Solution
from chainlab.topk.search.sets import best_set
from chainlab.topk.search.solve import best_sequences

Captions = Mapping[Hashable, str]


def ranking_tables(
    table: Table,
    *,
    k: int,
    lowest: bool,
    sequences: int,
    objects: int,
    time_limit: float,
    level: float = 0.95,
) -> dict[str, pd.DataFrame]:
    """Every answer about one data set.

    Args:
        table: Its scores or joint draws, as read or stored.
        k: The size of the top.
        lowest: Whether the lowest score ranks first.
        sequences: How many sequences to list.
        objects: How many objects the table of ranks lists.
        time_limit: Seconds for each of the two searches.
        level: Of the rank intervals.

    Returns:
        The tables "intervals", "sequences", "members" and "ranks".

    Example:
        >>> hotels = {"id": ["A", "B", "C"], "lower": [3, 4, 0], "upper": [5, 4.5, 2]}
        >>> settings = dict(k=1, lowest=False, sequences=2, objects=3, time_limit=60)
        >>> ranking_tables(hotels, **settings)["intervals"].drop(columns="error")
          object  median  best  worst  chance of top k  ruled out
        0      B       1     1      2            0.625      False
        1      A       2     1      2            0.375      False
        2      C       3     3      3            0.000       True
    """
    scores = as_scores(table, lowest)
    labelled = isinstance(scores, Scores) and "label" in table
    text = captions(scores.ids, np.asarray(table["label"]).tolist() if labelled else None)
    intervals, ranks = intervals_table(scores, k, level), rank_probabilities(scores, k)
    intervals.insert(0, "object", [text[key] for key in intervals.index])
    return {
        "intervals": intervals.reset_index(drop=True),
        "sequences": sequences_table(best_sequences(scores, k, sequences, time_limit), text),
        "members": set_table(best_set(scores, k, time_limit), ranks, text),
        "ranks": ranks_table(ranks, objects, text),
    }


def captions(ids: Sequence[Hashable], labels: Sequence[str] | None) -> dict[Hashable, str]:
    """The text to show for each object: its label, with its id where the label is not unique."""
    if labels is None:
        return {key: str(key) for key in ids}
    times = Counter(labels)
    pairs = zip(ids, labels, strict=True)
    return {key: label if times[label] == 1 else f"{label} ({key})" for key, label in pairs}


def intervals_table(
    scores: Scores | Draws, k: int, level: float, depth: int | None = None
) -> pd.DataFrame:
    """A row for every object, under its id and strongest first: its rank interval, its chance of
    the top k with that chance's error, and whether the interval rules it out of the top k."""
    table, chance = rank_intervals(scores, level, depth), top_k_probabilities(scores, k)
    table["chance of top k"] = chance.to_numpy()
    table["ruled out"] = table["best"] > k
    drawn = scores.standard_error(chance.to_numpy()) if isinstance(scores, Draws) else None
    table["error"] = chance.attrs["error"] if drawn is None else drawn
    keys = table["worst"], table["best"], -chance.round(9), table["median"]
    return table.iloc[np.lexsort(keys)]


def _certainty(answer: Answer) -> dict[str, float | bool]:
    """The columns that follow a probability. Its logarithm stands in where a float would be 0."""
    tiny = {} if answer.probability else {"log10 probability": answer.log_probability / np.log(10)}
    return tiny | ({"error": answer.error} if answer.error else {}) | {"proved": answer.optimal}


def sequences_table(solutions: Iterable[Solution], text: Captions) -> pd.DataFrame:
    """A row a sequence, best first."""
    rows = [
        {"place": place, "probability": found.probability, **_certainty(found)}
        | {f"rank {rank}": text[key] for rank, key in enumerate(found.sequence, 1)}
        for place, found in enumerate(solutions, 1)
    ]
    return pd.DataFrame(rows)


def set_table(found: BestSet, ranks: pd.DataFrame, text: Captions) -> pd.DataFrame:
    """A row for each member of the best set, with its own chance of being in the top k."""
    chance = ranks.loc[list(found.members)].sum(axis=1).sort_values(ascending=False, kind="stable")
    return pd.DataFrame(
        {
            "object": [text[key] for key in chance.index],
            "chance of top k": chance.to_numpy().clip(max=1),
            "probability of the set": found.probability,
            **_certainty(found),
        }
    )


def ranks_table(ranks: pd.DataFrame, count: int, text: Captions) -> pd.DataFrame:
    """The rank probabilities of the `count` objects that are likeliest to be in the top k."""
    chance = ranks.sum(axis=1)
    shown = chance[chance > 0].round(9).nlargest(count).index
    # Objects that are certain to be in the top k go by their mean rank.
    mean = ranks.loc[shown] @ ranks.columns.to_series()
    order = pd.DataFrame({"out": -chance[shown].round(9), "mean": mean})
    table = ranks.loc[order.sort_values(["out", "mean"]).index].add_prefix("rank ")
    table.insert(0, "object", [text[key] for key in table.index])
    return table.reset_index(drop=True).rename_axis(columns=None)
