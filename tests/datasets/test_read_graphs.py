import pandas as pd
import pytest

from chainlab.datasets import read_clicks, read_graph
from chainlab.errors import InputError

EDGES = "source,target\n007,7\n7,007\n"
VISITS = "node,visits\n007,2\n7,2\n"


def test_edges_and_visits_under_the_users_names(write):
    graph = read_graph(
        write("From;To;Weight\n007;7;0,5\n7;NA;2\n"),
        visits=write("Page\tViews\tExits\tlabel\n7\t1 200\t3\tSeven\nNA\t5\t0\t\n", "visits.tsv"),
        columns={"source": "From", "target": "To", "node": "Page", "visits": "Views"},
    )
    assert graph.known
    assert graph.edges.to_dict("list") == {
        "source": ["007", "7"],
        "target": ["7", "NA"],
        "weight": [0.5, 2],
    }
    assert graph.nodes.to_dict("list") == {
        "node": ["7", "NA"],
        "visits": [1200, 5],
        "exits": [3, 0],
        "label": ["Seven", "NA"],
    }


def test_a_column_named_for_one_role_does_not_serve_a_second(write):
    edges = write("source,target,count\n007,7,3\n")
    graph = read_graph(edges, visits=write(VISITS, "v.csv"), columns={"weight": "count"})
    assert list(graph.edges) == ["source", "target", "weight"]


def test_one_files_decimal_comma_does_not_touch_the_others_parquet(write):
    visits = write(pd.DataFrame({"node": ["7"], "visits": [1.125]}).to_parquet(), "v.parquet")
    graph = read_graph(write("source;target;weight\n7;7;1,125\n"), visits=visits, decimal=",")
    assert graph.edges.weight[0] == graph.nodes.visits[0] == 1.125


def test_trails_give_edges_arrivals_and_departures(write):
    graph = read_clicks(write("a b a b\nc b\nd\n"))
    assert not graph.known
    assert graph.edges.to_numpy().tolist() == [["a", "b", 2], ["b", "a", 1], ["c", "b", 1]]
    assert graph.nodes.to_numpy().tolist() == [["a", 1, 2], ["b", 3, 1], ["c", 0, 1], ["d", 0, 0]]


@pytest.mark.parametrize(
    ("edges", "visits", "message"),
    [
        ("source,target,weight\n7,7,-1", VISITS, 'edges.csv, row 2: weight is "-1"'),
        ("source,target,weight\n7,7,", VISITS, "edges.csv, row 2: weight is empty"),
        (EDGES + "7,\n", VISITS, "edges.csv, row 4: target is empty"),
        (EDGES, VISITS + "x,\n", "visits.csv, row 4: visits is empty"),
        (EDGES, VISITS + "7,1\n", 'visits.csv, row 4: node is "7", as in row 3'),
        (EDGES, VISITS + "Total,4\n", "visits.csv, row 4: this row is the total"),
        (EDGES, "node,visits\n/7,1\n", 'none of the targets.*Did you mean "/7"'),
        (VISITS, EDGES, 'edges.csv, row 1: there is no column "source"'),
    ],
)
def test_bad_graphs_are_refused(write, edges, visits, message):
    with pytest.raises(InputError, match=message):
        read_graph(write(edges, "edges.csv"), visits=write(visits, "visits.csv"))


def test_each_pair_of_players_points_to_both(write):
    graph = read_graph(write("winner,loser,count\nx,y,2\ny,x,1\nz,y,4\n"))
    assert graph.edges.to_numpy().tolist() == [
        ["x v y", "x", 2],
        ["x v y", "y", 1],
        ["y v z", "y", 0],
        ["y v z", "z", 4],
    ]
    assert graph.nodes.visits.tolist() == [2, 1, 4, 0, 0]
    assert graph.nodes.departures.tolist() == [0, 0, 0, 3, 4]


def test_a_node_spelled_as_a_float_is_named(write):
    with pytest.raises(InputError, match=r'"7\.0" is a node that only the edges have'):
        read_graph(write("source,target\n7.0,7\n"), visits=write(VISITS, "v.csv"))
