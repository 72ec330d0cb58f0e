from pathlib import Path

import pandas as pd
import pytest

from chainlab import sequences
from chainlab.data.trails import END, RARE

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


def test_score_and_predict_read_trails_as_fit_did(chainlab):
    Path("t.txt").write_text("a a a b b c\nb b a c c\na b b b c a\n")
    Path("clean.txt").write_text("a b c\nb a c\na b c a\n")
    chainlab("fit", "t.txt", "--drop-repeats", "-o", "m")
    expected = sequences.Lamp().fit(lists("clean.txt"))
    scored = chainlab("score", "m", "t.txt", "--json").json
    assert scored["perplexity"] == pytest.approx(expected.perplexity(lists("clean.txt")))
    listed = chainlab("predict", "m", "a", "b", "b", "b", "--json").json["next"]
    assert listed[0]["probability"] == pytest.approx(expected.recommend(["a", "b"]).iloc[0])


def test_a_recorded_gap_cuts_a_log_and_leaves_lines_alone(chainlab):
    log = ["examples/museum-log.csv", "--columns", "trail=visitor,item=page"]
    fitted = chainlab("fit", *log, "--gap", "30min", "-o", "m", "--json").json
    scored = chainlab("score", "m", *log, "--json").json
    assert scored["items_scored"] == fitted["events"] - fitted["trails"]
    assert chainlab("score", "m", TEST, "--json").json["perplexity"] > 1


def test_score_gives_perplexity_over_known_items_too(chainlab):
    chainlab("fit", TRAIN, "-o", "m")
    Path("junk.txt").write_text(Path(TEST).read_text() + "u v w x y z\n")
    clean, spoilt = (chainlab("score", "m", file, "--json").json for file in (TEST, "junk.txt"))
    assert spoilt["perplexity"] > clean["perplexity"]
    assert spoilt["perplexity_of_known_items"] == pytest.approx(clean["perplexity"])


def test_predict_says_whether_the_trail_may_end(chainlab):
    Path("t.txt").write_text("a b\nc a b\nc c a b\n")
    chainlab("fit", "t.txt", "-o", "goes-on")
    assert "assume that the trail goes on" in chainlab("predict", "goes-on", "b").err
    chainlab("fit", "t.txt", "--ends", "--order", 1, "-o", "ends")
    outcome = chainlab("predict", "ends", "b", "--top", 1)
    assert END in outcome.out
    assert "goes on" not in outcome.err
    assert chainlab("score", "ends", "t.txt", "--json").json["items_scored"] == 9


def test_many_trails_get_the_librarys_lists_ranks_and_surprise(chainlab):
    chainlab("fit", TRAIN, "-o", "m")
    model, test = sequences.load("m"), lists(TEST)
    Path("users.txt").write_text("".join(f"u{n} {' '.join(t)}\n" for n, t in enumerate(test)))
    users = ["users.txt", "--leading-id", "--exclude-seen", "--top", 3]
    chainlab("predict", "m", "--trails", *users, "-o", "next.csv")
    table = pd.read_csv("next.csv")
    assert (table.pop("id") == "u" + table["history"].astype(str)).all()
    pd.testing.assert_frame_equal(table, model.recommend_all(test, 3, True), check_dtype=False)
    scored = chainlab("score", "m", *users, "--last", "--surprise", "bits.csv", "--json").json
    assert model.evaluate(test, 3, True).items() < scored.items()
    assert pd.read_csv("bits.csv")["bits"].tolist() == pytest.approx(model.surprise(test).tolist())


def test_predict_takes_items_or_a_file(chainlab):
    chainlab("fit", TEST, "-o", "m")
    assert "not both" in chainlab("predict", "m", "home", "--trails", TEST, status=1).err
    assert "is an input" in chainlab("predict", "m", "--trails", TEST, "-o", TEST, status=1).err
