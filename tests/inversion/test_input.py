"""Labels, repeated edges and bad input."""

import numpy as np
import pandas as pd
import pytest
from chains import matrix_of, planted, table
from numpy.testing import assert_allclose

from chainlab.errors import InputError
from chainlab.inversion import invert, limits

EDGES = table(*[(a, b, 1.0) for a in "abc" for b in "abc" if a != b])
VISITS = pd.Series({"a": 3, "b": 4, "c": 5})


@pytest.mark.parametrize("kind", ["str", "object", "category"])
@pytest.mark.parametrize(
    "names",
    [["007", "7", "NA", "null", "é", ""], [10, -1, 2**62, 2**62 + 1, 0, 3], [1, "1", 2, "b", 3, 4]],
)
def test_labels_come_back_as_given_in_any_row_order(names, kind):
    edges, visits, _, matrix = planted(0, size=6)
    if kind == "str":
        names = list(dict.fromkeys([*map(str, names), "spare"]))[:6]
    edges, labels = edges.sample(frac=1, random_state=0), np.array(names, object)
    named = edges.assign(**{e: pd.array(labels[edges[e]], kind) for e in ("source", "target")})
    before = named.copy()
    fit = invert(named, visits.set_axis(names).iloc[::-1])
    assert list(fit.scores.index) == names[::-1]
    assert list(fit.transitions["target"]) == list(named["target"])
    assert_allclose(
        fit.transitions["probability"], matrix[edges["source"], edges["target"]], atol=1e-6
    )
    pd.testing.assert_frame_equal(named, before)


def test_repeated_edges_add_their_weights():
    edges, visits, _, matrix = planted(1)
    halves = edges.iloc[::3].assign(weight=edges["weight"] / 2)
    fit = invert(pd.concat([halves, edges.drop(halves.index), halves]), visits)
    assert len(fit.transitions) == len(edges)
    assert_allclose(matrix_of(fit), matrix, atol=1e-6)
    twice = invert(table((0, 1), (0, 1), (0, 2)), {1: 1, 2: 1}, {0: 2})
    assert twice.scores[2] / twice.scores[1] == pytest.approx(2)


def test_an_edge_of_weight_zero_is_never_taken():
    fit = invert(pd.concat([EDGES, table(("a", "a", 0))]), VISITS)
    assert_allclose(
        fit.transitions["probability"], [*invert(EDGES, VISITS).transitions["probability"], 0]
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"visits": VISITS.replace(4, -4)}, '"b" is negative'),
        ({"visits": VISITS.replace(4, np.nan)}, '"b" is missing'),
        ({"visits": VISITS.replace(4, np.inf)}, '"b" is not a finite number'),
        ({"visits": {"a": 1, "b": "many"}}, r'"b" is not a finite number \(many\)'),
        ({"visits": VISITS * 0}, "All visits are 0"),
        ({"visits": VISITS.set_axis(list("aab"))}, '"a" more than once'),
        ({"visits": VISITS.set_axis(["a", None, "c"])}, "name is missing"),
        ({"visits": VISITS.set_axis([1, 2, 3])}, "same labels"),
        ({"visits": VISITS.to_frame()}, "must be a Series"),
        ({"visits": np.ones((3, 1))}, "must be a Series"),
        ({"visits": {3, 4, 5}}, "must be a Series"),
        ({"edges": EDGES[["source", "target", "source"]]}, 'more than one column "source"'),
        ({"self_loops": "false"}, "self_loops must be True or False"),
        ({"departures": VISITS * 2}, "visits add up to 12 and departures to 24"),
        ({"departures": VISITS.replace(3, -3)}, 'departures: the count of "a" is negative'),
        ({"visits": VISITS / 12, "prior": 1}, "prior needs counts"),
        ({"visits": VISITS / 0.12, "prior": 1}, "prior needs counts"),
        ({"edges": EDGES.assign(weight=[1, -2, 1, 1, 1, 1])}, '"a" -> "c" is negative'),
        ({"edges": EDGES.assign(weight=[1, None, 1, 1, 1, 1])}, '"a" -> "c" is missing'),
        ({"edges": EDGES.replace("c", None)}, "row 4: the source is missing"),
        ({"edges": EDGES.iloc[:0]}, "has 0 rows"),
        ({"edges": EDGES.rename(columns={"source": "from"})}, '"source" and "target"'),
        ({"method": "pagernk"}, 'Did you mean "pagerank"'),
        ({"solver": "newton", "epsilon": 0.1}, "epsilon belongs"),
        ({"outside": 20}, "outside must be a number above 0 and below 1"),
        ({"tol": 0}, "tol must be"),
        ({"power": -1}, "power must be a number above 0"),
        ({"prior": float("nan")}, "prior must be"),
        ({"max_iterations": limits.MAX_ITERATIONS + 1}, "max_iterations must be"),
        ({"f": "w*s"}, "f must be a function"),
        ({"f": lambda s, w: s - 1}, "must be positive"),
        ({"f": lambda s, w: 1 / s}, "f falls"),
        ({"f": lambda s, w: 1 / s, "solver": "slides"}, "f falls"),
        ({"f": lambda s, w: 1 + s / (1 + s)}, "grows too slowly"),
        ({"f": lambda s, w: 1 + s / (1 + s), "solver": "slides"}, "grows too slowly"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        invert(**{"edges": EDGES, "visits": VISITS} | change)


@pytest.mark.parametrize("column", ["source", "target", "visits", "entrances"])
def test_a_node_that_is_text_in_one_column_and_an_integer_in_another_is_refused(column):
    edges = table(*[(a, b, 1.0) for a in range(3) for b in range(3)])
    counts = {"visits": pd.Series([30, 40, 50]), "entrances": pd.Series([0, 5, 20])}
    if column in counts:
        counts[column] = counts[column].rename(str)
    else:
        edges = edges.astype({column: str})
    with pytest.raises(InputError, match=f'an integer, and {column} names it "0"'):
        invert(edges, **counts)
