"""Files in the shapes that people publish, through the command line and the catalogue."""

import shutil

import pytest
from advice import follow

from chainlab.errors import InputError

pytestmark = pytest.mark.real

WORDS = "home shop cart/home help/shop cart pay home"
NUMBERS = "10 20 30/10 40/20 30 50 10"


@pytest.fixture(autouse=True)
def cases(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(shared / "cases", tmp_path / "cases"))


@pytest.mark.parametrize(
    ("arguments", "expected", "asked"),
    [
        ("arrows.txt", WORDS, ""),
        ("arrows-ascii.txt", WORDS, ""),
        ("arrows-ascii.txt --separator ->", WORDS, ""),
        ("spmf.txt", NUMBERS, "--ignore"),
        ("user-item.txt", NUMBERS, "--no-header"),
        ("user-item.txt --no-header --columns trail=1,item=2", NUMBERS, ""),
        ("user-first.txt", NUMBERS, "--leading-id"),
        (
            "weighted.ngram",
            "home shop cart/" * 12 + "home help/" * 7 + "/".join(["shop cart pay home"] * 3),
            "--trailing-count",
        ),
        ("wide-ragged.csv", WORDS, "header"),
        ("lists-compact.jsonl", NUMBERS, ""),
        ("comments.txt", WORDS, "line 1"),
        ("msnbc.seq", "1 1/2/3 2 2 1", "line 1"),
        ("quoted-words.txt", WORDS.replace("shop", "gift_shop"), ""),
        ("created-at.csv --columns trail=user_id,item=page", "home shop cart", "time=created_at"),
        ("created-at.csv", "home shop cart", "time=created_at"),
        (
            "pm4py.csv --columns trail=case:concept:name,item=concept:name",
            "Submit Approve Pay",
            "time=time:timestamp",
        ),
        ("diginetica.csv --columns trail=session_id,item=item_id", "10 20 30", "time=timeframe"),
        ("u.data", "10 20 30/10 40", "no header"),
        ("u.data --no-header --columns trail=1,item=2", "10 20 30/10 40", ""),
        ("ratings.dat --separator ::", "10 20 30/10 40", "no header"),
        ("utc-time.csv", "home shop cart", ""),
        ("excel-us.csv", "home shop", ""),
        ("excel-serial.csv --gap 30min", "home shop/cart", "days"),
        ("attribution.csv", WORDS, ""),
        ("id-tab-items.tsv", WORDS, ""),
        ("lists.jsonl", WORDS, ""),
        ("events.jsonl", WORDS, ""),
    ],
    ids=lambda value: value[:30],
)
def test_trails(arguments, expected, asked):
    trails, errors = follow(f"fit {arguments}")
    found = "/".join(" ".join(x.replace(" ", "_") for x in trail) for trail in trails.sequences())
    assert found == expected
    assert asked in errors[0] if asked else not errors


@pytest.mark.parametrize(
    "arguments",
    [
        "edges-bare.txt views.csv",
        "edges-bare.txt views.csv --no-header",
        "edges-bare.txt views.csv --columns source=1,target=2",
        "snap.txt views.csv",
        "snap.txt views.csv --columns source=FromNodeId,target=ToNodeId",
        "gephi-undirected.csv views.csv",
        "edges.csv matomo.csv --columns node=label,visits=nb_hits",
    ],
)
def test_the_triangle(arguments):
    graph, _ = follow(f"invert {arguments}")
    assert " ".join(sorted(graph.edges.source + graph.edges.target)) == "12 13 21 23 31 32"
    assert graph.nodes.to_dict("list") == {"node": ["1", "2", "3"], "visits": [300, 400, 500]}


def test_a_title_in_quotation_marks():
    graph, _ = follow("invert quote-title.tsv quote-title-views.tsv")
    assert list(graph.nodes.node) == list(graph.edges.source) == ["Otter", '"Blue"_(song)']


@pytest.mark.parametrize(
    ("file", "first"),
    [
        ("pandas-index.csv", ["alpha", 82, 1]),
        ("percent.csv", ["alpha", 0.805, 0.845]),
        ("scores.json", ["a", 1, 2]),
    ],
)
def test_scores(file, first):
    assert follow(f"topk {file}")[0].iloc[0].tolist() == first


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit log.xes", "is XML"),
        ("fit single-col.csv", "no trail of two or more items"),
        ("invert edges.csv ga4-total.csv --columns 'node=Page path,visits=Views'", "6.*total row"),
        ("invert edges.csv ua.csv --columns node=Page,visits=Pageviews", "row 9.*total row"),
        ("invert edges-float.csv views.csv", '"1.0" is a node that only the edges have'),
    ],
)
def test_refusals(command, message):
    with pytest.raises(InputError, match=message):
        follow(command)


@pytest.mark.parametrize(("name", "size"), [("Beauty", 22_363), ("LastFM", 1090)])
def test_the_next_item_benchmarks(shared, name, size):
    trails, errors = follow(f"fit {shared}/data/next-item/{name}.txt.gz")
    assert "--leading-id" in errors[0]
    assert (len(trails), trails.sequences()[0][:3]) == (size, ["1", "2", "3"])
