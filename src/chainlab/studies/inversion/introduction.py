"""How the report introduces the inversion study."""

from collections.abc import Iterator, Sequence

from chainlab.report.introduction import Finding, Introduction, Tables, Term, lowest_by_dataset
from chainlab.report.text import listed, shorten

_NAMED = 3  # nodes that a sentence names

TERMS = [
    Term(
        "Score",
        "how strongly a node draws visitors when a link to it is on offer. Inversion finds the "
        "scores that reproduce every node's visits.",
        "scores?",
    ),
    Term(
        "RMSE",
        "the root mean square error of the predicted transition probabilities, as a multiple of "
        "Popularity's. Lower is better.",
    ),
    Term(
        "Popularity",
        "the baseline in which a visitor picks a link in proportion to its target's visits.",
    ),
    Term("Steady state", "a flow in which as many visitors leave each node as arrive at it."),
    Term("Position", "the visits that a node would get if all scores were equal."),
    Term(
        "Group",
        "nodes that compete for the same visitors. Scores compare only within a group.",
        "groups?",
    ),
    Term(
        "Planted scores", "the true scores from which a synthetic graph was generated.", "planted"
    ),
    Term(
        "Epsilon", "the share of its visits that a node may lack when the slides' algorithm stops."
    ),
    Term("Underweight", "said of a node that lacks more than the share epsilon of its visits."),
]


def answers(tables: Tables, dataset: str) -> Iterator[Finding]:
    assumed = tables["assumptions"]
    for sentence in assumed.loc[assumed["dataset"] == dataset, "assumed"].head(1):
        yield Finding(sentence, "assumptions", "Assumed")
    rows = tables["ranking"]
    rows = rows[(rows["dataset"] == dataset) & (rows["list"] == "best ranked")]
    if len(rows):
        rivals = rows.loc[rows["group"] == rows["group"].iloc[0], "node"].head(_NAMED)
        best = listed(shorten(node, 40) for node in rivals)
        yield Finding(f"Best ranked by score, in the busiest group: {best}.", "ranking")


def comparison(tables: Tables, datasets: Sequence[str]) -> Iterator[Finding]:
    rows = tables.get("rmse")
    if rows is not None and "RMSE" in rows:
        best = lowest_by_dataset(rows[rows["dataset"].isin(datasets)], "RMSE", "method")
        if best:
            yield Finding(f"The lowest RMSE: {best}.", "rmse")


INTRODUCTION = Introduction(
    title="Inverting a Markov chain",
    question="Given a graph and each node's visits, which nodes are good, and which only well "
    "placed?",
    citation="the authors' slides on Kumar, Tomkins, Vassilvitskii and Vee, “Inverting a "
    "Steady-State”, WSDM 2015",
    terms=TERMS,
    answers=answers,
    comparison=comparison,
    opening="assumptions",
)
