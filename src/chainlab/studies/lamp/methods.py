"""The study's models. To add one, write its module and give it a row here."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from chainlab.workflow.methods import Method


@dataclass(frozen=True)
class Model(Method):
    fixed: Mapping[str, object] = field(default_factory=dict)
    """Settings of the model that this row fixes."""
    order: str = ""
    """The study's setting that gives its order, if it has one."""
    curve: bool = False
    """Whether it runs at every one of `orders` too."""
    seeded: bool = False
    """Whether it draws random numbers, and so runs for each seed."""

    @property
    def name(self) -> str:
        """What `sequences.create` calls the model: it is named after its module or its package."""
        return self.code.removesuffix(".model").rpartition(".")[2]


_LAMP, _BASELINES = "chainlab.sequences.lamp.model", "chainlab.sequences.baselines"
_RANKER = "chainlab.sequences.ranker.model"
_AUTHORS = {"smoothing": "authors"}

# Published are the slides' test perplexities. Their LAMP has order 6 and 1.5 iterations.
# fmt: off
_ROWS = [
    Model("lamp", "LAMP, our fit", "#0072B2", "-", "o", _LAMP,
          order="order", curve=True, seeded=True),
    Model("lamp_authors", "LAMP, authors' fit", "#D55E00", "-", "s", _LAMP,
          {"brightkite": 38.4, "lastfm": 1054.6, "reuters": 296.8},
          _AUTHORS, order="order", curve=True),
    Model("lamp_weight_only", "LAMP, weight only", "#E69F00", "--", "^", _LAMP,
          {}, _AUTHORS | {"iterations": 0.5}, order="order", curve=True),
    Model("lamp_initial", "LAMP, initial weights", "#56B4E9", ":", "v", _LAMP,
          {}, _AUTHORS | {"iterations": 0}, order="order", curve=True),
    Model("ngram", "Naive n-gram", "#777777", "-.", "X", f"{_BASELINES}.ngram",
          order="order", curve=True),
    Model("kneser_ney", "Kneser-Ney", "#009E73", "--", "D", f"{_BASELINES}.kneser_ney",
          order="order", curve=True),
    Model("first_order", "First-order chain", "#999933", ":", "P", f"{_BASELINES}.first_order",
          seeded=True),
    Model("first_order_authors", "First-order chain, authors' smoothing", "#661100", ":", "H",
          f"{_BASELINES}.first_order", {}, _AUTHORS),
    Model("recency", "Recency", "#44AA99", "-.", "<", f"{_BASELINES}.recency",
          order="recency_lags"),
    Model("lstm_short", "LSTM, short", "#CC79A7", ":", ">", f"{_BASELINES}.lstm",
          {"brightkite": 85.8, "lastfm": 1359.1, "reuters": 105.4}, seeded=True),
    Model("lstm_long", "LSTM, long", "#882255", "--", "d", f"{_BASELINES}.lstm",
          {"brightkite": 51.0, "lastfm": 525.7, "reuters": 60.4}, seeded=True),
    Model("blend", "Blend", "#000000", "-", "*", "chainlab.sequences.blend.model",
          order="order", seeded=True),
    Model("ranker", "Ranker", "#332288", "-", "h", _RANKER, seeded=True),
    Model("ranker_no_timing", "Ranker, no timing", "#AA4499", "--", "p", _RANKER,
          {}, {"timing": False}, seeded=True),
]
# fmt: on
METHODS = {method.key: method for method in _ROWS}
