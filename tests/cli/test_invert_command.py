from pathlib import Path

import numpy as np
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
    chainlab("invert", "t.txt", "--layout", "lines", "-o", "out")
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


def test_what_if_gives_the_changed_chains_steady_state(chainlab):
    Path("e.csv").write_text("source,target\n1,2\n1,3\n2,1\n3,1\n")
    Path("v.csv").write_text("node,visits\n1,100\n2,75\n3,25\n")
    Path("c.csv").write_text("Change;Source;Target;Weight\nRemove;1;3;\nadd;1;3;3\n")
    outcome = chainlab("invert", "e.csv", "v.csv", "--what-if", "c.csv", "-o", "out", "--json")
    assert [row["after"] for row in outcome.json["what_if"]] == pytest.approx([100, 50, 50])
    assert list(pd.read_csv("out/what_if.csv")["before"]) == [100, 75, 25]
    for row, cause in [("drop,1,3", 'row 2: change is "drop"'), ("remove,3,1", 'stranded at "3"')]:
        Path("c.csv").write_text(f"change,source,target\n{row}\n")
        assert cause in chainlab("invert", "e.csv", "v.csv", "--what-if", "c.csv", status=1).err


def test_matches_give_bradley_terry_for_the_players_alone(chainlab):
    import choix

    rng = np.random.default_rng(0)
    strengths, pairs = rng.normal(size=8), rng.permuted(np.tile(range(8), (400, 1)), axis=1)[:, :2]
    upset = rng.logistic(size=400) > strengths[pairs[:, 0]] - strengths[pairs[:, 1]]
    pairs[upset] = pairs[upset, ::-1]
    pd.DataFrame(pairs, columns=["winner", "loser"]).to_csv("m.csv", index=False)
    rows = pd.DataFrame(chainlab("invert", "m.csv", "--json").json["scores"]).sort_values("node")
    logs = np.log(rows["score"].to_numpy())
    assert logs - logs.mean() == pytest.approx(choix.ilsr_pairwise(8, pairs.tolist()), abs=1e-6)
    assert " v " not in chainlab("invert", "m.csv").out

    Path("m.csv").write_text("winner,loser\na,b\nb,c\nc,b\n")
    assert "--prior 1" in chainlab("invert", "m.csv").err
    ranked = chainlab("invert", "m.csv", "--prior", 1, "--json").json["scores"]
    assert {row["rank"] for row in ranked} == {1, 2, 3}
