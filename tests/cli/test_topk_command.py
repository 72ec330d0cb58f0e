from pathlib import Path

import pandas as pd
import pytest

# a beats b with probability 7/8, and both always beat c.
SCORES = "id,label,lower,upper\na,Inn,2,4\nb,Inn,1,3\n007,Hut,0,0\n"


@pytest.fixture
def topk(chainlab):
    Path("s.csv").write_text(SCORES)
    return lambda *arguments, **expected: chainlab("topk", "s.csv", *arguments, **expected)


def chances(result):
    return {row["id"]: row["probability"] for row in result["in_top_k"]}


def test_json_has_the_proved_ranking_and_each_objects_chance(topk):
    result = topk("-k", 1, "--json").json
    assert (result["sequence"], result["labels"], result["optimal"]) == (["a"], ["Inn"], True)
    assert result["probability"] == pytest.approx(7 / 8)
    assert result["upper_bound"] == pytest.approx(7 / 8, rel=1e-4)
    assert chances(result) == pytest.approx({"a": 7 / 8, "b": 1 / 8})


def test_lowest_ranks_from_the_bottom(topk):
    result = topk("-k", 2, "--lowest", "--json").json
    assert result["sequence"] == ["007", "b"]
    assert chances(result) == pytest.approx({"007": 1, "b": 7 / 8, "a": 1 / 8})


def test_runners_up_and_the_best_set(topk):
    result = topk("-k", 2, "-m", 2, "--best-set", "--json").json
    (second,) = result["runners_up"]
    assert (second["sequence"], second["probability"]) == (["b", "a"], pytest.approx(1 / 8))
    assert set(result["best_set"]["members"]) == {"a", "b"}
    assert result["best_set"]["probability"] == pytest.approx(1)
    shown = topk("-k", 2, "-m", 2, "--best-set").out
    assert "probability 0.875, proved" in shown and "b, a" in shown


def test_a_samplers_answer_gets_its_true_probability_and_no_proof(topk):
    settings = ["--method", "swap", "--steps", 50, "--estimator", "equation5", "--samples", 99]
    result = topk("-k", 2, *settings, "--json").json
    assert (result["sequence"], result["optimal"]) == (["a", "b"], False)
    assert result["probability"] == pytest.approx(7 / 8) != result["reported"]
    assert "Best found" in topk("-k", 2, *settings).out


def test_the_default_k_fits_a_short_table(topk):
    assert topk("--json").json["sequence"] == ["a", "b", "007"]


def test_repeated_labels_can_be_drawn(topk):
    topk("-k", 2, "--plot", "ranks.svg", "--heat-map", "chances.svg")
    assert all("Inn (a)" in Path(name).read_text() for name in ("ranks.svg", "chances.svg"))


def test_rank_intervals_come_first_and_can_be_written(topk):
    shown = topk("-k", 1, "--ranks", "ranks.csv").out
    assert shown.index("Rank intervals (95%") < shown.index("1 of 3") < shown.index("Most probable")
    table = pd.read_csv("ranks.csv", dtype={"id": str})
    assert table[["id", "label", "median", "best", "worst", "ruled_out"]].to_numpy().tolist() == [
        ["a", "Inn", 1, 1, 2, False],
        ["b", "Inn", 2, 1, 2, False],
        ["007", "Hut", 3, 3, 3, True],
    ]
    narrow = topk("-k", 1, "--rank-level", 0.5, "--json").json["ranks"]
    assert [row["ruled_out"] for row in narrow] == [False, True, True]
    assert "is an input" in topk("--ranks", "s.csv", status=1).err


def test_any_k_gets_its_chances(chainlab):
    pd.DataFrame({"id": range(223), "mean": 0, "sd": 1}).to_csv("s.csv", index=False)
    result = chainlab("topk", "s.csv", "-k", 210, "--json").json
    assert list(chances(result).values()) == pytest.approx([210 / 223] * 223)
    assert "only for k up to 200" in chainlab("topk", "s.csv", "-k", 210).out
    assert "together they can expect 2.0 of" in chainlab("topk", "s.csv", "-k", 2).out


def test_deep_ranks_of_very_many_objects_wait_to_be_asked_for(chainlab):
    pd.DataFrame({"id": range(4000), "mean": 0, "sd": 1}).to_csv("s.csv", index=False)
    brief, whole = (chainlab("topk", "s.csv", *more).out for more in ([], ["--ranks", "r.csv"]))
    assert brief.splitlines()[5].split()[1:4] == [">500", "100", ">500"]
    assert whole.splitlines()[5].split()[1:4] == ["2,000", "100", "3,900"]


def test_draws_are_counted_and_a_narrow_lead_is_not_proved(chainlab):
    Path("d.csv").write_text("a,b,label\n" + "3,2,1\n2,3,1\n" * 20 + "3,2,1\n" * 10)
    result = chainlab("topk", "d.csv", "--draws", "-k", 2, "--best-set", "--json").json
    assert (result["sequence"], result["optimal"]) == (["a", "b"], False)
    assert result["probability"] == pytest.approx(0.6) and result["error"] > 0.06
    assert result["best_set"]["optimal"]
    shown = chainlab("topk", "d.csv", "--draws", "-k", 2).out
    assert "too few" in shown and "proved" not in shown
    assert "joint draws" in chainlab("topk", "d.csv", "--draws", "--method", "swap", status=1).err


@pytest.mark.real
@pytest.mark.parametrize(
    ("file", "columns", "winner"),
    [
        ("books.csv", "id=book_id,label=title,stars=ratings_*", "The Complete Calvin and Hobbes"),
        ("college-majors.csv", "id=Major,lower=P25th,upper=P75th", "PETROLEUM ENGINEERING"),
    ],
)
def test_real_tables_are_ranked_as_they_are(chainlab, shared, file, columns, winner):
    result = chainlab("topk", shared / "data/scores" / file, "--columns", columns, "--json").json
    assert result["optimal"] and result.get("labels", result["sequence"])[0] == winner
    assert sum(chances(result).values()) == pytest.approx(5)


def test_a_prior_is_refused_where_it_would_do_nothing(chainlab):
    assert "--prior has no" in chainlab("topk", "examples/hotels.csv", "--prior", 2, status=1).err
    chainlab("topk", "examples/recipes.csv", "--columns", "id=Code", "--prior", 2)
