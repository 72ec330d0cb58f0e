"""A model from a user's own file."""

from pathlib import Path

import pytest

from chainlab import sequences
from chainlab.data.trails import Trails
from chainlab.errors import InputError
from chainlab.studies.lamp.experiments import measure

EXAMPLE = Path(__file__).parents[2] / "examples/popular_next.py"


def returning(tmp_path, answer):
    text = f"import pandas as pd\ndef fit(trails):\n    return lambda history: {answer}\n"
    (tmp_path / "mine.py").write_text(text)
    return sequences.OwnModel(tmp_path / "mine.py").fit([["a", "b"]])


@pytest.mark.parametrize("answer", ["{'a': 0.5, 'b': 0.25}", "pd.Series({'b': 0.25, 'a': 0.5})"])
def test_what_is_missing_from_one_is_the_unknown_items(tmp_path, answer):
    model = returning(tmp_path, answer)
    assert model.probabilities([["a", "a", "b", "new", "a"]]).tolist() == [0.5, 0.25, 0.25, 0.5]
    assert list(model.recommend(["b"]).index) == ["a", "b"]


def test_the_study_measures_the_example():
    trails = Trails.from_sequences([list("ab")] * 5 + [list("ab")], [False] * 5 + [True])
    measures, _ = measure(sequences.OwnModel(EXAMPLE), trails, 0, 100, 100)
    assert measures["test perplexity"] == pytest.approx(1 / 0.75, rel=1e-3)
    assert measures["top-1 accuracy"] == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("None", "returned None"),
        ("[0.5, 0.5]", r"returned \[0.5, 0.5\]. Return \{label: probability\}"),
        ("{'a': 3, 'b': 2}", "a sum of 5"),
        ("{'a': -0.1, 'b': 0.5}", "gave 'a' the probability -0.1"),
        ("{'a': float('nan')}", "gave 'a' the probability nan"),
        ("{'a': 'high'}", "not a probability"),
        ("{'a': 0.5, 'c': 0.1}", "'c', which is no training item"),
        ("{'a': 0.5}", "probability 0 to 'b', which came next"),
        ("{'a': 0.3, 'b': 0.7}", "probability 0 to an item that training did not see"),
    ],
)
def test_a_wrong_answer_names_the_file_and_the_cause(tmp_path, answer, cause):
    with pytest.raises(InputError, match=rf"mine\.py: predict\(\['a'.*{cause}"):
        returning(tmp_path, answer).perplexity([["a", "b", "new"]])


def test_zero_for_a_last_item_is_refused_too(tmp_path):
    with pytest.raises(
        InputError, match=r"mine\.py: predict\(\['b', 'a'\]\) gave probability 0 to 'b'"
    ):
        returning(tmp_path, "{'a': 0.5}").evaluate([["a"], ["a", "a"], ["b", "a", "b"]])


def test_a_fit_that_returns_no_function_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text("def fit(trails): pass")
    with pytest.raises(InputError, match=r"mine\.py: fit returned None"):
        sequences.OwnModel(tmp_path / "mine.py").fit([["a", "b"]])
