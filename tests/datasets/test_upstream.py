"""The publishers' formats, on a few made-up lines and on the real samples."""

import gzip
import inspect
import pkgutil
import zipfile

import pytest

from chainlab.datasets import FORMATS, RARE
from chainlab.datasets.readers import text
from chainlab.datasets.upstream import choices, logs, reuters, wikispeedia
from chainlab.errors import InputError


def rows(table):
    return {tuple(row) for row in table.to_numpy().tolist()}


def test_every_format_has_readers_that_take_a_path_and_then_named_options():
    for kinds in FORMATS.values():
        for name in kinds.values():
            path, *options = inspect.signature(pkgutil.resolve_name(name)).parameters.values()
            assert path.name == "path"
            assert all(option.kind >= option.KEYWORD_ONLY for option in options)


@pytest.fixture
def wiki(write, tmp_path):
    paths = "# comment\n\nx\t1\t2\tA;B;C;<;<;%C3%89_e\tNULL\nx\t1\t2\tB;C;A\t3\n"
    write(paths, "download/unpacked/paths_finished.tsv")
    write("# links\nA\tB\nA\t%C3%89_e\nB\tC\nB\tZ\n", "download/unpacked/links.tsv")
    return tmp_path / "download"


def test_a_back_click_shows_the_page_returned_to(wiki):
    assert wikispeedia.read_trails(wiki).sequences() == [[*"ABCBA", "É_e"], [*"BCA"]]


def test_a_back_click_is_no_transition(wiki):
    graph = wikispeedia.read_graph(wiki)
    assert rows(graph.edges) == {("A", "B", 1), ("B", "C", 2), ("A", "É_e", 1), ("C", "A", 1)}
    assert ("É_e", 1, 0, "É e") in rows(graph.nodes)
    assert not graph.known


def test_the_link_graph_keeps_unused_links_and_drops_clicks_without_one(wiki):
    graph = wikispeedia.read_graph(wiki / "unpacked/paths_finished.tsv", edges="links")
    assert rows(graph.edges) == {("A", "B", 1), ("B", "C", 2), ("A", "É_e", 1), ("B", "Z", 0)}
    assert graph.known and graph.nodes.visits.sum() == graph.nodes.departures.sum() == 4


def test_views_count_titles_and_their_ends_balance(wiki):
    views = wikispeedia.read_graph(wiki, edges="links", visits="views").nodes
    assert rows(views.drop(columns="label")) == {("A", 2), ("B", 2), ("C", 2), ("É_e", 1), ("Z", 0)}
    ends = wikispeedia.read_graph(wiki, edges="links", visits="views_and_ends").nodes
    assert {("A", 3, 3, 1, "A"), ("C", 2, 0, 2, "C")} < rows(ends)
    assert ends.entrances.sum() == ends.exits.sum()


@pytest.mark.parametrize("block_size", [60, text.BLOCK_SIZE])
def test_brightkite_runs_forward_in_time_without_repeats_or_the_zero_place(
    write, monkeypatch, caplog, block_size
):
    monkeypatch.setattr(text, "BLOCK_SIZE", block_size)
    places = ["a", "b", "0" * 32, "b", "a", "c", "a", "b"]
    lines = [f"7\t{2004 + n}-01-01T00:00:00Z\t1.5\t2.5\t{at}\n" for n, at in enumerate(places)]
    content = "".join([*reversed(lines), "8\t\t\t\t\n", "8\n"]).encode()
    path = write(gzip.compress(content), "loc-brightkite_totalCheckins.txt.gz")
    trails = logs.read_brightkite(path.parent, min_count=2)
    assert trails.split() == ([["a", RARE, "a", RARE]], [["a", RARE]])
    assert "skipped 2 malformed" in caplog.text


def test_lastfm_goes_by_artist_names_whatever_their_quotes(write):
    plays = [
        ("2009-03-01", "A\u030a "),
        ("2009-02-01", "NA"),
        ("2009-01-31", '"X'),
        ("2008-01-01", "Å"),
    ]
    content = "".join(f'u1\t{day}T00:00:00Z\t\t{artist}\t\t12" mix\n' for day, artist in plays)
    path = write(content, "lastfm-dataset-1K/userid-timestamp-artid-artname-traid-traname.tsv")
    assert logs.read_lastfm(path.parents[1], min_count=1).split() == ([["Å", '"X']], [["NA", "Å"]])


def test_reuters_reads_the_zip_or_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "reuters.zip", "w") as archive:
        archive.writestr("reuters/training/10", b"Oil up")
        archive.writestr("reuters/training/9", b"OIL's 3rd \xfc rise, a U.S. oil-price")
        archive.writestr("reuters/test/1", b"oil gas")
        archive.writestr("reuters/README", b"not a document")
        archive.extractall(tmp_path / "unpacked")
    train = [["oil", "rd", "rise", "oil", "price"], ["oil", "up"]]
    for path in (tmp_path / "reuters.zip", tmp_path / "unpacked", tmp_path):
        assert reuters.read_trails(path, min_count=1).split() == (train, [["oil", "gas"]])


def test_entree_joins_lists_of_steps_to_their_end_points(write, tmp_path):
    write("day \t-\t0\t5L\t6N\t7\nday\t-\t3\t5L \t6N\t-1\n", "entree/session/session.1996-Q3")
    write("day\t-\t0\t5L\t6L\t 7\n", "entree/session/session.1996-Q4")
    write("0000007\tCorner Diner\t001 002\n", "entree/data/chicago.txt")
    graph = choices.read_entree(tmp_path)
    assert rows(graph.edges) == {("5L 6N", "7", 1), ("5L 6N", "-1", 1), ("5L 6L", "7", 1)}
    assert ("7", 2, 0, "Corner Diner") in rows(graph.nodes)
    assert len(choices.read_entree(tmp_path, unknown_end=False).edges) == 2


def test_comedy_votes_go_from_the_pair_to_the_winner(write):
    path = write("a,b,left\nb,a,right\nb,c,right\nc,c,left\n", "comedy_comparisons.test")
    write("x,y,left\n", "comedy_comparisons.train")
    assert rows(choices.read_comedy(path.parent).edges) == {
        *[("a v b", "a", 2), ("a v b", "b", 0), ("b v c", "b", 0), ("b v c", "c", 1)],
        ("c v c", "c", 1),
    }


@pytest.mark.parametrize(
    "read",
    [
        *[wikispeedia.read_trails, logs.read_brightkite, logs.read_lastfm],
        *[reuters.read_trails, choices.read_entree, choices.read_comedy],
    ],
)
def test_another_file_or_an_empty_one_is_refused_by_name(write, read):
    for content in ("<html>Not found</html>\n", ""):
        path = write(content, "folder/other.txt")
        with pytest.raises(InputError, match=r"other\.txt"):
            read(path)
    with pytest.raises(InputError, match="folder"):
        read(path.parent)


@pytest.mark.real
def test_the_real_files_have_their_published_counts(shared):
    trails = wikispeedia.read_trails(shared / "data/wikispeedia")
    assert (len(trails), (trails.lengths - 1).sum(), trails.folds) == (51_318, 295_460, 10)
    wiki = wikispeedia.read_graph(shared / "data/wikispeedia")
    assert (len(wiki.nodes), len(wiki.edges), wiki.edges["count"].sum()) == (4_169, 51_711, 274_899)
    assert len(wikispeedia.read_graph(shared / "data/wikispeedia", edges="links").edges) == 119_882
    entree = choices.read_entree(shared / "data/entree").edges
    assert (entree.source.nunique(), len(entree), entree["count"].sum()) == (27_671, 32_724, 50_672)
    train, test = reuters.read_trails(shared / "data/reuters/reuters.zip").split()
    assert (len(train), len(test), sum(len(words) - 1 for words in test)) == (7_769, 3_019, 334_412)
    assert (
        choices.read_comedy(shared / "data/comedy/comparisons-217-rows.txt").nodes.visits.sum()
        == 217
    )
