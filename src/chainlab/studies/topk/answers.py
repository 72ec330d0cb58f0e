"""What a person ranking things asks, as tables for people to read."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

import pandas as pd

from chainlab.topk.search.sets import BestSet
from chainlab.topk.search.solve import Solution


def captions(ids: Sequence[Hashable], labels: Sequence[str] | None) -> dict[Hashable, str]:
    """The text to show for each object: its label, with its id where the label is not unique."""
    if labels is None:
        return {key: str(key) for key in ids}
    times = Counter(labels)
    pairs = zip(ids, labels, strict=True)
    return {key: label if times[label] == 1 else f"{label} ({key})" for key, label in pairs}


def sequences_table(solutions: Iterable[Solution], text: Mapping[Hashable, str]) -> pd.DataFrame:
    """A row a sequence, best first."""
    rows = [
        {"place": place, "probability": found.probability, "proved": found.optimal}
        | {f"rank {rank}": text[key] for rank, key in enumerate(found.sequence, 1)}
        for place, found in enumerate(solutions, 1)
    ]
    return pd.DataFrame(rows)


def set_table(found: BestSet, ranks: pd.DataFrame, text: Mapping[Hashable, str]) -> pd.DataFrame:
    """A row for each member of the best set, with its own chance of being in the top k."""
    chance = ranks.loc[list(found.members)].sum(axis=1).sort_values(ascending=False, kind="stable")
    return pd.DataFrame(
        {
            "object": [text[key] for key in chance.index],
            "chance of top k": chance.to_numpy(),
            "probability of the set": found.probability,
            "proved": found.optimal,
        }
    )


def ranks_table(ranks: pd.DataFrame, count: int, text: Mapping[Hashable, str]) -> pd.DataFrame:
    """The rank probabilities of the `count` objects that are likeliest to be in the top k."""
    chance = ranks.sum(axis=1)
    shown = chance[chance > 0].round(9).nlargest(count).index
    # Objects that are certain to be in the top k go by their mean rank.
    order = pd.DataFrame({"out": -chance[shown].round(9), "mean": ranks.loc[shown] @ ranks.columns})
    table = ranks.loc[order.sort_values(["out", "mean"]).index].add_prefix("rank ")
    table.insert(0, "object", [text[key] for key in table.index])
    return table.reset_index(drop=True).rename_axis(columns=None)
