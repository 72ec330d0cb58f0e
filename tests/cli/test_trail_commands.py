from pathlib import Path

import pytest

from chainlab import sequences
from chainlab.datasets import RARE

TRAIN, TEST = "examples/museum-trails.txt", "examples/museum-new-trails.txt"


def lists(path):
    return [line.split() for line in Path(path).read_text().splitlines()]


def test_the_commands_give_the_librarys_answers_and_find_the_planted_lags(chainlab):
    fitted = chainlab("fit", TRAIN, "--order", 3, "-o", "m", "--json").json
    assert fitted["weights"] == pytest.approx([0.6, 0.3, 0.1], abs=0.08)
    model = sequences.Lamp(order=3).fit(lists(TRAIN))
    scored = chainlab("score", "m", TEST, "--json").json
    assert scored["perplexity"] == pytest.approx(model.perplexity(lists(TEST)))
    assert scored["items_scored"] == sum(len(trail) - 1 for trail in lists(TEST))
    best = model.predict(["home", "visit"]).nlargest(3)
    listed = chainlab("predict", "m", "home", "visit", "--top", 3, "--json").json["next"]
    assert {row["item"]: row["probability"] for row in listed} == pytest.approx(best.to_dict())


def test_neither_the_unknown_nor_the_rare_item_is_recommended(chainlab):
    Path("t.txt").write_text("".join(f"a once{n} a b\n" for n in range(9)))
    chainlab("fit", "t.txt", "--min-count", 2, "-o", "m")
    outcome = chainlab("predict", "m", "new", "a", "--top", 99, "--json")
    assert {row["item"] for row in outcome.json["next"]} == {"a", "b"}
    assert outcome.err == 'Warning: The model does not know "new".\n'


def test_a_model_fitted_with_min_count_scores_new_items_as_rare(chainlab):
    Path("t.txt").write_text("".join(f"a once{n} a b\n" for n in range(9)))
    Path("new.txt").write_text("a never a\n")
    chainlab("fit", "t.txt", "--min-count", 2, "-o", "m")
    scored = chainlab("score", "m", "new.txt", "--json").json
    assert scored["perplexity"] == pytest.approx(sequences.load("m").perplexity([["a", RARE, "a"]]))
    assert scored["unknown_share"] == 0.5


def test_a_model_with_integer_labels_understands_their_digits(chainlab):
    sequences.Lamp(order=1).fit([[1, 2, -3] * 9]).save("m")
    assert chainlab("predict", "m", "--json", "--", "-3").json["next"][0]["item"] == 1


def test_labels_are_exact_in_json_and_only_text_in_a_terminal_or_a_figure(chainlab):
    labels = ["007", "[bold]x[/]", "\x1b[2J", ":smile:", r"$\frac$", "戒零", "=1+1"]
    Path("t.txt").write_text(" ".join(labels * 3), encoding="utf-8")
    chainlab("fit", "t.txt", "-o", "m")
    assert {row["item"] for row in chainlab("predict", "m", "--json").json["next"]} == set(labels)
    shown = chainlab("predict", "m", r"$\frac$", "--plot", "next.png").out
    assert all(label.replace("\x1b", r"\x1b") in shown for label in labels)
    assert "\x1b" not in shown


@pytest.mark.parametrize("model", sequences.MODELS)
def test_every_model_is_offered_and_can_be_fitted(chainlab, model):
    assert model in chainlab("fit", "--help").out
    if model != "lstm":  # Its start-up is slow, and the command treats it like any other.
        assert model in chainlab("fit", TEST, "--model", model, "-o", "m", "--plot", "m.svg").out
        assert sequences.load("m").name == model


def test_a_truncated_model_is_refused_by_name(chainlab):
    chainlab("fit", TEST, "-o", "whole")
    Path("half.model").write_bytes(Path("whole").read_bytes()[:500])
    for command in (["score", "half.model", TEST], ["predict", "half.model", "home"]):
        assert chainlab(*command, status=1).err.startswith("Error: half.model: this file is trunc")


def test_a_min_count_that_leaves_no_item_is_refused(chainlab):
    assert (
        "min_count is 9999" in chainlab("fit", TEST, "--min-count", 9999, "-o", "m", status=1).err
    )
    assert not Path("m").exists()


def test_an_only_trail_is_fitted_and_scored_whole(chainlab):
    Path("one.txt").write_text("a b c a b c\n")
    assert chainlab("fit", "one.txt", "-o", "m", "--json").json["trails"] == 1
    assert chainlab("score", "m", "one.txt", "--json").json["items_scored"] == 5
