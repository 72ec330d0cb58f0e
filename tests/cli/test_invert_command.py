from pathlib import Path

import pandas as pd
import pytest

LINKS, VIEWS = "examples/museum-links.csv", "examples/museum-views.csv"


def test_the_transitions_written_have_the_visits_as_their_steady_state(chainlab):
    outcome = chainlab("invert", LINKS, VIEWS, "-o", "out")
    assert outcome.err.startswith("Wrote out/scores.csv, out/transitions.csv\n")
    visits = pd.read_csv(VIEWS, index_col="node")["visits"]
    edges = pd.read_csv("out/transitions.csv")
    arrivals = (edges["probability"] * edges["source"].map(visits)).groupby(edges["target"]).sum()
    assert arrivals.to_dict() == pytest.approx(visits.to_dict(), rel=1e-7)
    scores = pd.read_csv("out/scores.csv", index_col="node")["score"]
    assert scores["whales"] / scores["shop"] == pytest.approx(4 / 0.4, rel=0.15)  # as simulated


def test_trails_alone_give_the_graph_and_the_visits(chainlab):
    Path("t.txt").write_text("a b\n" * 3 + "a c\n")
    chainlab("invert", "t.txt", "-o", "out")
    edges = pd.read_csv("out/transitions.csv", index_col="target")
    assert edges["probability"].to_dict() == pytest.approx({"b": 0.75, "c": 0.25})


def test_an_impossible_input_names_cures_that_work(chainlab):
    Path("e.csv").write_text("source,target\na,b\nb,a\n")
    Path("v.csv").write_text("node,visits\na,10\nb,11\n")
    message = chainlab("invert", "e.csv", "v.csv", "-o", "out", status=1).err
    assert '"b"' in message and "--self-loops" in message and "--outside 0.2" in message
    assert not Path("out").exists()
    for cure in (["--self-loops"], ["--outside", "0.2"]):
        assert chainlab("invert", "e.csv", "v.csv", "--json", *cure).json["residual"] < 1e-8


def test_formulas_are_inert_in_csv_and_exact_in_json_and_parquet(chainlab):
    labels = ["=1+1", "-1", "007", "NA"]
    Path("t.txt").write_text(" ".join(labels * 2))
    assert {row["node"] for row in chainlab("invert", "t.txt", "--json").json["scores"]} == {
        *labels
    }
    chainlab("invert", "t.txt", "-o", ".")
    chainlab("invert", "t.txt", "-o", ".", "--format", "parquet")
    assert set(pd.read_parquet("transitions.parquet")["source"]) == set(labels)
    written = pd.read_csv("scores.csv", dtype=str, keep_default_na=False)
    assert set(written["node"]) == {"'=1+1", "-1", "007", "NA"}


def test_an_unranked_node_is_reported_and_null_in_json(chainlab):
    Path("v.csv").write_text(Path(VIEWS).read_text() + "orphan,5\n")
    outcome = chainlab("invert", LINKS, "v.csv", "--json")
    assert (
        outcome.json["scores"][-1] | {"node": "orphan", "rank": None} == outcome.json["scores"][-1]
    )
    assert outcome.err.startswith("Note:") and "orphan" in outcome.err
    assert "orphan" in chainlab("invert", LINKS, "v.csv").out


def test_a_node_spelled_in_two_ways_is_named_when_nothing_fits(chainlab):
    Path("links.csv").write_text("source,target\na,b\nb,a\nb,c\nc,a\na,c\n")
    Path("views.csv").write_text("node,visits\nA,40\nb,30\nc,30\n")
    assert 'No edge has "A"' in chainlab("invert", "links.csv", "views.csv", status=1).err


def test_the_result_opens_with_what_was_assumed(chainlab):
    printed = chainlab("invert", LINKS, VIEWS).out
    assert printed.startswith("Assumed: The visits are a steady state") and "entrances" in printed
    assert "steady" in chainlab("invert", LINKS, VIEWS, "--json").json["assumptions"][0]["assumed"]
    assert "followed at least once" in chainlab("invert", "examples/museum-trails.txt").out
