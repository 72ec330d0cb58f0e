"""Graphs in the forms that other libraries give, and methods of the user's own."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from chains import matrix_of, planted, table
from numpy.testing import assert_allclose
from scipy import sparse

from chainlab import plugins
from chainlab.data.graph import Graph
from chainlab.errors import InputError
from chainlab.inversion import evaluate, invert

EDGES, VISITS, _, MATRIX = planted(0, size=12)
NODES = pd.DataFrame({"node": VISITS.index, "visits": VISITS})


def digraph():
    graph = nx.from_pandas_edgelist(EDGES, edge_attr="weight", create_using=nx.DiGraph)
    nx.set_node_attributes(graph, VISITS.to_dict(), "visits")
    return graph


def matrix(kind):
    return kind((EDGES["weight"], (EDGES["source"], EDGES["target"])))


FORMS = {
    "networkx": lambda: (digraph(), VISITS.to_dict()),
    "networkx with visits": lambda: (digraph(),),
    "sparse array": lambda: (matrix(sparse.csr_array), VISITS.to_numpy()),
    "sparse matrix": lambda: (matrix(sparse.csc_matrix), list(VISITS)),
    "polars": lambda: (pl.from_pandas(EDGES), pl.from_pandas(NODES)),
    "polars series": lambda: (pl.from_pandas(EDGES), pl.from_pandas(VISITS)),
    "arrow": lambda: (pa.table(EDGES), pa.table(NODES)),
    "graph": lambda: (Graph(EDGES, NODES),),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_planted_chain(form):
    assert_allclose(matrix_of(invert(*FORMS[form]())), MATRIX, atol=1e-6)


def test_an_undirected_networkx_graph_links_both_ways_and_keeps_tuples_as_labels():
    graph = nx.grid_2d_graph(3, 3)
    fit = invert(graph, dict(graph.degree))  # the steady state of a plain random walk
    assert len(fit.transitions) == 24 and (1, 1) in set(fit.ranking["node"])
    assert_allclose(fit.transitions["flow"], 1)


def test_polars_text_and_categories():
    edges = pl.DataFrame({"source": ["a", "a", "b", "c"], "target": ["b", "c", "a", "a"]})
    nodes = pl.DataFrame({"node": ["a", "b", "c"], "visits": [4, 3, 1]})
    for kind in (pl.String, pl.Categorical):
        fit = invert(edges.cast(kind), nodes.cast({"node": kind}))
        assert_allclose(fit.transitions["flow"], [3, 1, 3, 1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((sparse.csr_array(np.ones((2, 3))), [1, 1]), "must be square"),
        ((np.ones((2, 2)), [1, 1]), "not ndarray"),
        ((EDGES,), "visits are missing"),
        ((nx.path_graph(3),), "visits are missing"),
    ],
)
def test_other_forms_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        invert(*arguments)


def own(tmp_path, returned):
    (tmp_path / "mine.py").write_text(f"def scores(edges, visits):\n    return {returned}\n")
    edges = table(("a", "b"), ("a", "c"), ("b", "a")).assign(count=1)
    return invert(edges, {"a": 5, "b": 1}, method=plugins.load(tmp_path / "mine.py", "scores"))


def test_a_method_of_ones_own_gets_every_node_and_no_observed_transitions(tmp_path):
    fit = own(tmp_path, "visits[::-1] + (list(edges) == ['source', 'target', 'weight'])")
    assert_allclose(fit.transitions["probability"], [2 / 3, 1 / 3, 1])


@pytest.mark.parametrize(
    ("returned", "cause"),
    [
        ("visits.drop('b')", 'no score for "b"'),
        ("visits - 1", '"c" is negative'),
        ("visits / visits", '"c" is missing'),
        ("1 / visits", '"c" is not a finite number'),
        ("visits.to_numpy()", "returned ndarray"),
        ("None", "returned NoneType"),
    ],
)
def test_a_wrong_return_value_names_the_file_and_the_cause(tmp_path, returned, cause):
    with pytest.raises(InputError, match=rf"mine\.py.*{cause}"):
        own(tmp_path, returned)


def test_a_node_without_an_attribute_has_none_of_that_count():
    graph = nx.DiGraph(["ab", "ac", "ba", "ca", "az"])
    nx.set_node_attributes(graph, {"a": 100, "b": 75, "c": 25}, "visits")
    graph.nodes["a"]["entrances"] = graph.nodes["b"]["exits"] = 50
    flows = invert(graph).transitions.set_index(["source", "target"])["flow"].to_dict()
    expected = {"ab": 75, "ac": 25, "az": 0, "ba": 25, "ca": 25}
    assert flows == pytest.approx({tuple(edge): flow for edge, flow in expected.items()})


@pytest.mark.parametrize("kind", [np.array, list, pl.Series])
def test_counts_without_labels_must_line_up_with_the_nodes(kind):
    in_order, shuffled = nx.complete_graph(3), nx.complete_graph([2, 0, 1])
    weights = nx.to_scipy_sparse_array(in_order)
    for graph in (in_order, weights):
        assert invert(graph, kind([3, 4, 5])).scores[2] == pytest.approx(1.817, abs=1e-3)
    for graph, visits in [(shuffled, [3, 4, 5]), (weights, [4, 4]), (weights, [3, 4, 5, 6])]:
        with pytest.raises(InputError, match="entries without labels"):
            invert(graph, kind(visits))


def test_evaluate_takes_any_frame_and_refuses_steps_that_the_chain_lacks():
    chain = table(("a", "b"), ("a", "c")).assign(probability=0.5)
    steps = table(("a", "b"), ("a", "c")).assign(count=[3, 1])
    assert evaluate(pa.table(chain), pl.from_pandas(steps))["rmse"] == 0.25
    with pytest.raises(InputError, match='steps from "A"'):
        evaluate(chain, steps.assign(source="A"))
    with pytest.raises(InputError, match=r'observed needs .*"count"'):
        evaluate(chain, chain)
