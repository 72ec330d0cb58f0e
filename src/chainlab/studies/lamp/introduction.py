"""How the report introduces the LAMP study."""

from collections.abc import Iterator, Sequence

from chainlab.report.introduction import (
    Finding,
    Introduction,
    Tables,
    Term,
    lowest,
    lowest_by_dataset,
)
from chainlab.report.text import number

_MEASURE = "test perplexity"

TERMS = [
    Term(
        "LAMP",
        "a linear additive Markov process. It picks one of the last k items and takes a Markov "
        "step from it.",
    ),
    Term(
        "Perplexity",
        "the number of equally likely items that a model is in effect choosing among. Lower is "
        "better.",
    ),
    Term(
        "Order",
        "the number of past items that a model sees.",
        r"orders? (\d+|k)|(higher|against) orders?",
    ),
    Term(
        "Lag weights",
        "LAMP's chances of picking the item 1, 2, … k steps back.",
        "lag weights?|lags?",
    ),
    Term("W", "LAMP's matrix of transition probabilities between items.", "(?-i:W)"),
    Term("n-gram", "a model that counts what followed each run of past items.", "n-grams?"),
    Term("Kneser-Ney", "an n-gram model that falls back on shorter runs where counts are few."),
    Term(
        "LSTM", "a recurrent neural network, trained here on a short and a long budget.", "LSTMs?"
    ),
    Term("Recency", "our baseline, which expects recent items to come again."),
    Term("Blend", "our model, which mixes several predictors by weights that it learns."),
    Term("Fold", "one way of splitting the trails into a training and a test part.", "folds?"),
    Term("Steady state", "the share of its time that a long walk spends on each item."),
    Term(
        "Total variation distance",
        "the most by which two distributions differ on any event, from 0 to 1.",
    ),
]


def answers(tables: Tables, dataset: str) -> Iterator[Finding]:
    rows = tables["comparison"][tables["comparison"]["dataset"] == dataset]
    model, value = lowest(rows, _MEASURE, "model"), number(rows[_MEASURE].min())
    yield Finding(f"The lowest test perplexity is {value}, by {model}.", "comparison")


def comparison(tables: Tables, datasets: Sequence[str]) -> Iterator[Finding]:
    rows = tables["comparison"][tables["comparison"]["dataset"].isin(datasets)]
    best = lowest_by_dataset(rows, _MEASURE, "model")
    yield Finding(f"The lowest test perplexity: {best}.", "comparison")


INTRODUCTION = Introduction(
    title="Sequence models",
    question="What comes next in a trail of items, such as the pages that one visitor opens?",
    citation="the authors' slides on Kumar, Raghu, Sarlós and Tomkins, “Linear Additive Markov "
    "Processes”, WWW 2017",
    terms=TERMS,
    answers=answers,
    comparison=comparison,
)
