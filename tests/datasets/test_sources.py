"""Frames, workbooks and JSON give what the same table gives as CSV."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from chainlab.data import store
from chainlab.datasets import description_of, read_clicks, read_graph, read_scores, read_trails
from chainlab.errors import InputError

SCORES = pd.DataFrame({"id": ["007", "NA", "é"], "lower": [-1.5, 1.125, 3], "upper": [1e9, 2, 4]})
LOG = pd.DataFrame(
    {
        "trail": [1, 1, 2, 2],
        "item": pd.Categorical(["b", "a", "c", "a"]),
        "time": pd.to_datetime(["2024-01-01 09:30", "2024-01-01 00:00"] * 2)
        + pd.to_timedelta([0, 0, 1, 2], "D"),
    }
)


def workbook(**sheets):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(buffer := io.BytesIO()) as writer:
        for name, table in sheets.items():
            table.to_excel(writer, sheet_name=name, index=False, startrow=2)
    return buffer.getvalue()


@pytest.fixture(params=["pandas", "index", "polars", "arrow", "xlsx", "jsonl", "json", "parquet"])
def saved(request, write):
    def saved(table, name="data"):
        return {
            "pandas": lambda: table.set_axis([1, "a", 2.5, None][: len(table)]),
            "index": lambda: table.set_index(table.columns[0]),
            "polars": lambda: pytest.importorskip("polars").from_pandas(table),
            "arrow": lambda: pa.table(table),
            "xlsx": lambda: write(workbook(data=table), name),
            "jsonl": lambda: write(
                table.to_json(orient="records", lines=True, date_format="iso"), name
            ),
            "json": lambda: write(
                table.to_json(orient="records", indent=2, date_format="iso"), name
            ),
            "parquet": lambda: write(table.to_parquet(), name),
        }[request.param]()

    return saved


@pytest.mark.parametrize("decimal", [None, ","])
def test_scores(saved, decimal):
    assert read_scores(saved(SCORES), decimal=decimal).to_dict("list") == SCORES.to_dict("list")


def test_events(saved):
    assert read_trails(saved(LOG)).sequences() == [["a", "b"], ["c", "a"]]


def test_whole_trails_as_lists():
    polars = pytest.importorskip("polars")
    lists = {"user": ["u", "v"], "seen": [[1, 2, 3], [2]]}
    for frame in (pd.DataFrame(lists), polars.DataFrame(lists)):
        assert read_trails(frame, columns={"items": "seen"}).sequences() == lists["seen"]


def test_a_graph(saved):
    edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "weight": [0.5, 2]})
    nodes = pd.DataFrame({"node": ["a", "b", "c"], "visits": [1.0, 2, 3]})
    graph = read_graph(saved(edges, "e"), visits=saved(nodes, "v"), undirected=True)
    assert graph.nodes.equals(nodes)
    assert graph.edges.to_numpy().tolist()[2:] == [["b", "a", 0.5], ["c", "b", 2]]


def test_draws(saved, tmp_path):
    table = pd.DataFrame({"chain": [0, 0, 1], "a": [1.5, 2, 3], "b": [4, 5, 6.25], "lp__": -1})
    store.save(read_scores(saved(table), draws=True), tmp_path / "stored")
    for load in (store.load_scores, store.load_score_columns):
        draws = load(tmp_path / "stored")
        assert draws.attrs == {"draws": True} and draws.equals(table[["a", "b"]])


@pytest.mark.parametrize(
    "content",
    [
        "# a b\n0.5 1\n1.5 2\n",
        "# a,b\n0.5,1\n1.5,2\n",
        '"a" "b"\n"1" 0.5 1\n"2" 1.5 2\n',
        "replicate,a,b\n1,0.5,1\n2,1.5,2\n",
    ],
)
def test_draws_as_numpy_r_and_people_write_them(write, content):
    assert read_scores(write(content), draws=True).to_dict("list") == {"a": [0.5, 1.5], "b": [1, 2]}


def test_the_index_of_draws_is_no_object():
    frame = pd.DataFrame({"a": [0.5, 1.5], "b": [1, 2]}).rename_axis("run")
    assert list(read_scores(frame, draws=True)) == ["a", "b"]


def test_draws_whose_objects_are_numbers(write):
    assert list(read_scores(write("7,9\n0.5,1\n1.5,2\n"), draws=True)) == ["7", "9"]
    with pytest.raises(InputError, match="`no_header`"):
        read_scores(path := write("0.5,1\n1.5,2\n"), draws=True)
    assert read_scores(path, draws=True, no_header=True)["1"].tolist() == [0.5, 1.5]


def test_a_frames_integers_stay_integers():
    log = pd.DataFrame({"trail": 1, "item": [10, 20, 10]})
    assert read_trails(log).sequences() == [[10, 20, 10]]
    assert read_clicks(log).edges.source.tolist() == [10, 20]
    assert read_scores(pd.DataFrame({"mean": 1, "sd": 1}, index=[7, 5])).id.tolist() == [7, 5]


def test_two_sheets_that_fit_need_a_choice(write):
    path = write(workbook(May=SCORES, June=SCORES[:1]))
    with pytest.raises(InputError, match='`sheet` to "May" or "June"'):
        read_scores(path)
    assert len(read_scores(path, sheet="June")) == 1
    assert len(read_scores(write(workbook(notes=LOG, May=SCORES)))) == 3


def test_a_missing_value_in_a_frame_names_its_row():
    table = SCORES.assign(lower=[0, np.nan, 0])
    with pytest.raises(InputError, match="row 2: lower is empty"):
        read_scores(table)
    kept = read_scores(table, skip_missing=True)
    assert description_of(kept)["rows skipped"] == "1 with no score, the first in row 2"


@pytest.mark.parametrize("source", [[["a", "b"]], None, np.zeros((2, 2))])
def test_anything_else_is_refused(source):
    with pytest.raises(InputError, match="Give a path or a pandas"):
        read_trails(source)


def test_a_mistyped_setting_is_refused():
    with pytest.raises(InputError, match='Did you mean "drop_repeats"'):
        read_trails(LOG, drop_repeat=True)


def test_the_stored_bytes_do_not_depend_on_how_the_data_was_saved(saved, write, tmp_path):
    store.save(read_scores(saved(SCORES)), tmp_path / "a")
    store.save(read_scores(write(SCORES.to_csv(index=False))), tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
