import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab.data import store
from chainlab.datasets import RARE, Graph, Trails
from chainlab.errors import InputError


def test_rare_items_are_decided_by_the_training_part_alone():
    trails = Trails.from_sequences(
        [["a", "b", "a"], ["a", "c"], ["c", "c", "a", "d"]], test=[0, 0, 1], min_count=2
    )
    assert trails.split() == ([["a", RARE, "a"], ["a", RARE]], [[RARE, RARE, "a", RARE]])
    assert trails.merged() == [["a", RARE, "a"], ["a", "c"], ["c", "c", "a", RARE]]


def test_without_min_count_unseen_test_items_keep_their_labels():
    trails = Trails.from_sequences([np.array([1, 2]), np.array([2, 3])], test=[False, True])
    assert trails.split() == ([[1, 2]], [[2, 3]])


def test_a_split_with_nothing_to_test_names_the_cure():
    with pytest.raises(InputError, match=r"test part.*split: time"):
        Trails.from_sequences([["a", "b"]]).split()
    with pytest.raises(InputError, match="no fold 1"):
        Trails.from_sequences([["a", "b"]]).split(1)


@given(sequences=st.lists(st.lists(st.text(max_size=3) | st.integers(), max_size=5), max_size=5))
def test_stored_trails_come_back_as_they_were(tmp_path_factory, sequences):
    path = tmp_path_factory.mktemp("store") / "trails"
    store.save(Trails.from_sequences(sequences, min_count=3), path)
    loaded = store.load_trails(path)
    assert (loaded.sequences(), loaded.min_count) == (sequences, 3)


def test_stored_tables_come_back_and_have_no_date_in_them(tmp_path, monkeypatch):
    edges = pd.DataFrame({"source": ["007"], "target": ["NA"], "count": [2]})
    nodes = pd.DataFrame({"node": ["007", "NA"], "visits": [0.0, 2.0]})
    scores = pd.DataFrame({"id": ["1e3"], "mean": [1.0], "sd": [0.5]})
    store.save(Graph(edges, nodes, known=False), tmp_path / "graph")
    store.save(scores, tmp_path / "scores")
    monkeypatch.setattr("time.time", lambda: 1e9)
    store.save(Graph(edges, nodes, known=False), tmp_path / "again")

    graph = store.load_graph(tmp_path / "graph")
    assert graph.edges.equals(edges) and graph.nodes.equals(nodes) and not graph.known
    assert store.load_scores(tmp_path / "scores").equals(scores)
    assert (tmp_path / "graph").read_bytes() == (tmp_path / "again").read_bytes()
