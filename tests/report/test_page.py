"""The page's order and links, on made-up results."""

import re

import pandas as pd
import pytest

from chainlab.report import text
from chainlab.report.introduction import lowest_by_dataset

ONE = pd.DataFrame({"x": [1]})


def order(html):
    return re.findall(r'<(?:figure|article class="claim") id="(.*?)"', html)


def test_own_results_come_first_and_open_with_what_was_assumed(draft):
    draft.dataset("public")
    draft.dataset("mine", own=True)
    draft.exhibit("theirs", ONE, ["public"])
    draft.exhibit("both", ONE, ["public", "mine"])
    draft.exhibit("assumed", ONE, ["public", "mine"])
    draft.claim(True)
    html = draft.html()
    assert order(html) == ["toy-assumed", "toy-both", "claim-toy-1", "toy-theirs"]
    assert "<h1>chainlab report on mine</h1>" in html


def test_assumptions_come_before_the_claims(draft):
    draft.dataset("public")
    draft.exhibit("first", ONE)
    draft.exhibit("assumed", ONE)
    draft.claim(True)
    assert order(draft.html()) == ["toy-assumed", "claim-toy-1", "toy-first"]


def test_failed_claims_lead_and_untestable_ones_come_last(draft):
    draft.dataset("public")
    for holds in (None, True, False):
        draft.claim(holds)
    assert order(draft.html()) == ["claim-toy-3", "claim-toy-2", "claim-toy-1"]


def test_a_table_names_its_data_sets_unless_the_caption_names_the_only_one(draft):
    draft.dataset("a")
    draft.exhibit("one", pd.DataFrame({"dataset": ["a"], "x": 1, "blank": None}), ["a"])
    draft.exhibit("two", pd.DataFrame({"dataset": ["a", "b"], "y": 1}), ["a", "b"])
    assert re.findall(r">(\w+)</th>", draft.html()) == ["x", "dataset", "y"]


def test_a_term_is_explained_once_where_it_first_appears(draft):
    draft.dataset("public")
    draft.exhibit("first", ONE)
    draft.exhibit("second", pd.DataFrame({"gizmo": [1]}))
    draft.exhibit("third", pd.DataFrame({"gizmo": [1], "widget": [2]}))
    html = draft.html()
    second = re.search(r'<figure id="toy-second".*?</figure>', html, re.DOTALL)[0]
    for term in ("<dt>Gizmo</dt>", "<dt>Widget</dt>"):
        assert html.count(term) == second.count(term) == 1
    assert "Unused" not in html


def test_a_gap_is_named_on_the_first_screen_with_its_cause_below(draft):
    draft.contents["gaps"] = {"far-away": "The server answered 404."}
    header, rest = draft.html().split("</header>")
    assert "far-away" in header and "The server answered 404." in rest


def test_a_sweep_has_a_section_with_its_settings_figure_and_table(draft):
    figure, table = draft.exhibit("figure"), draft.exhibit("table", pd.DataFrame({"k": [3, 5]}))
    draft.exhibits.clear()
    draft.contents["sweeps"] = [
        {"name": "size", "study": "toy", "own": False, "origins": {"a": "synthetic"}}
        | {"values": {"k": [3, 5], "beta": [1e6]}, "set": {"datasets": ["a"]}}
        | {"measure": {"label": "Loss"}, "caption": "Bands.", "files": figure["files"]}
        | {"summary": table["summary"], "table": f"{table['stem']}.csv"}
    ]
    html = draft.html()
    assert order(html) == ["sweep-size-figure", "sweep-size-table"]
    assert "Loss against k and beta" in html
    assert "k = 3 and 5; beta = 1,000,000; always datasets = a" in html


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1.0, 2500.0, None], ["1", "2,500", ""]),
        ([0.65, 1.0, -0.0], ["0.65", "1.00", "0.00"]),
        ([0.5, 1 / 3, 999.96, 12345.678], ["0.5000", "0.3333", "1,000", "12,346"]),
        ([2.113e-9, float("inf"), 0.0], ["2.113\N{MULTIPLICATION SIGN}10⁻⁹", "∞", "0"]),
        ([2**62 + 1], ["4,611,686,018,427,387,905"]),
        (["1e5", "007"], ["1e5", "007"]),
        ([True, False], ["yes", "no"]),
    ],
)
def test_a_column_has_one_number_format(values, shown):
    assert [cell for (cell,) in text.cells(pd.DataFrame({"x": values}))[1:]] == shown


def test_only_an_unbroken_series_of_names_is_shortened():
    assert text.listed(f"a{n}" for n in (8, 9, 10, 11, 13)) == "a8 to a11 and a13"
    assert text.listed(["a1", "a2", "b"]) == "a1, a2 and b"


def test_a_tie_is_called_a_tie():
    rows = pd.DataFrame({"dataset": list("xxyyzz"), "m": list("ABABAB"), "v": [1, 2, 3, 3, 0, 1]})
    assert lowest_by_dataset(rows, "v", "m") == "A on x and z; A and B (tied) on y"
