"""A file in doubt gives an error whose advice, followed to the letter, reads it rightly."""

from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from advice import follow

from chainlab.datasets import description_of, read_scores, read_trails
from chainlab.errors import InputError
from chainlab.topk.scores.tables import as_scores

WALKS = [["gate", "pond", "hill"], ["gate", "cave"], ["pond", "hill", "farm", "gate"]]
EVENTS = [(n, item) for n, walk in enumerate(WALKS, 1) for item in walk]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(separator, form="{1}"):
    return "".join(form.format(n, separator.join(walk)) + "\n" for n, walk in enumerate(WALKS, 1))


def log(header, form, backwards=False):
    rows = [form.format(n, item, step) + "\n" for step, (n, item) in enumerate(EVENTS, 1)]
    return header + "".join(rows[::-1] if backwards else rows)


TRAILS = {
    "arrows": (lines(" => "), ""),
    "tight arrows": (lines(">"), ""),
    "typeset arrows": (lines(" → "), ""),
    "printed lists": (lines("', '", "['{1}']"), ""),
    "JSON lists": (lines('","', '["{1}"]'), ""),
    "JSON objects of lists": (lines('","', '{{"user": {0}, "pages": ["{1}"]}}'), ""),
    "JSON events": (log("", '{{"trail": {}, "item": "{}", "more": {{"a": 1}}}}'), ""),
    "a column of trails": ("walk,sales\n" + lines(" > ", "{1},7"), ""),
    "a column of counts": ("walk,count\n" + lines(" > ", "{1},1"), "count=count"),
    "counts without a header": (lines(" > ", "{1}\t1"), "count=2"),
    "a header of one word": ("walk\n" + lines(" > "), "--skip-rows"),
    "ids before arrows": (lines(" > ", "u{0}: {1}"), "--leading-id"),
    "ids before commas": (lines(",", "u{0}:{1}"), "--leading-id"),
    "braces": (lines(",", "{{{1}}}"), ""),
    "angle brackets": (lines(", ", "<{1}>"), ""),
    "comments after the items": (lines(" ", "{1} # walk {0}"), "--comment"),
    "other comments": ("; walks of May\n" + lines(" "), "--comment"),
    "slashes": (lines(" / "), "--ignore"),
    "a later tight comment": (lines(" ") + "#walks of May\n", "line 4"),
    "compact dates": (log("trail,item,x\n", "{},{},2024050{}", backwards=True), "time=x"),
    "months": (log("trail,item,x\n", "{},{},2024-0{}", backwards=True), "time=x"),
    "seen on": (log("trail,item,seen_on\n", "{},{},170000000{}", backwards=True), "time=seen_on"),
    "durations": (log("trail,item,time,load_time\n", "{0},{1},2024-05-0{2},-{2}"), ""),
    "a column of printed lists": ("id,walk\n" + lines("', '", "{0},\"['{1}']\""), ""),
    "ids and trails": (lines(" ", "s{0}\t{1}"), ""),
    "names and trails": (lines(" > ", "{1:.1}{0:c}\t{1}").translate({1: "a", 2: "b", 3: "c"}), ""),
    "ids and commas": (lines(",", "s{0}\t{1}"), ""),
    "a column of words": ("who,walk,age\n" + lines(" ", "s{0},{1},4"), ""),
    "wrapped JSON": ('{"walks": ' + str(WALKS).replace("'", '"') + "}", ""),
    "Markdown": (log("|trail|item|\n|---|---|\n", "|{}|{}|"), ""),
    "days and hours": (log("trail,item,on,hour\n", "{},{},2024-05-01,0{}:00", True), "time=hour"),
    "spaces and times": (log("", "u{} {} 2024-05-0{}", backwards=True), "time=3"),
    "dashes": (lines(" - "), "--ignore"),
    "a number between items": (lines(" 0 ", "{1} 0 99"), "--ignore"),
    "ids": (lines(" ", "u{0} {1}"), "--leading-id"),
    "ids with colons": (lines(" ", "{0}: {1}"), "--leading-id"),
    "ids and a header": ("who,a,b,c,d\n" + lines(",", "u{0},{1}"), "--skip-rows"),
    "counts": (lines(",", "{1},1"), "--trailing-count"),
    "comments": (lines(" ", "// walk {0}\n{1}"), "line 1"),
    "a tight comment": ("#walks of May\n" + lines(" "), "line 1"),
    "pairs": (log("", "{} {}"), "no header"),
    "long separator": (log("", "{}::{}::170000000{}", backwards=True), "time=3"),
    "other names": (log("seen,who,page\n", "2024-05-0{2},{0},{1}", backwards=True), "time=seen"),
    "unused dates": (log("trail,item,x\n", "{},{},2024-05-0{}", backwards=True), "time=x"),
    "unused steps": (log("trail,item,step\n", "{},{},{}", backwards=True), "time=step"),
    "unused times in order": (log("trail,item,x\n", "{},{},2024-05-0{}"), ""),
    "finer times": (log("trail,item,date,ts\n", "{0},{1},2024-05-0{0},{2}", True), "time=ts"),
    "day or month": (log("trail,item,time\n", "{},{},0{}/01/24"), "--time-format"),
    "names that repeat": (lines(" ", "{0:c} {1}").translate({1: "al", 2: "al", 3: "bo"}), "-id"),
    "years": (log("trail,item,Year\n", "{},{},200{}", backwards=True), "time=Year"),
    "ranks": (log("trail,item,rank\n", "{},{},{}", backwards=True), "time=rank"),
    "positions": (log("trail,item,position\n", "{},{},{}", backwards=True), "time=position"),
    "step ids": (log("trail,item,step_id\n", "{},{},{}", backwards=True), "time=step_id"),
    "hits": (log("trail,item,hitNumber\n", "{},{},{}", backwards=True), "time=hitNumber"),
    "ranks in order": (log("trail,item,rank\n", "{},{},{}"), ""),
    "years beside times": (log("trail,item,time,year\n", "{0},{1},{2},-{2}", backwards=True), ""),
    "ranks of whole trails": ("rank,walk\n" + lines(" > ", "{0},{1}"), ""),
    "single quotes": (lines("' '", "'{1}'"), ""),
    "single quotes and commas": (lines("', '", "'{1}'"), ""),
    "lists with commas after": (lines("', '", "['{1}'],"), ""),
    "old printed lists": (lines("', u'", "[u'{1}']"), ""),
    "lists of numpy's texts": (lines("'), np.str_('", "[np.str_('{1}')]"), ""),
    "printed arrays": (lines("' '", "['{1}']"), ""),
    "padded lists": ("".join(f"{[*walk, None, None][:4]}\n" for walk in WALKS), "--ignore"),
    "UTF-16": (lines(" ").encode("utf-16"), "--encoding"),
}


@pytest.mark.parametrize("case", TRAILS)
def test_trails(write, case):
    content, asked = TRAILS[case]
    trails, errors = follow(f"fit {write(content, 'walks.txt')}")
    assert trails.sequences() == WALKS
    assert asked in errors[0] if asked else not errors
    assert description_of(trails)["first trail"] == '"gate", "pond", "hill"'


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize("options", ["", "--columns trail=al,item=home"])
@pytest.mark.parametrize("last", [[], ["cart"]])
def test_a_short_log_without_a_header(write, separator, options, last):
    rows = [("al", "home"), ("al", "shop"), *(("bo", item) for item in last)]
    path = write("\n".join(map(separator.join, rows)), "t.txt")
    trails, errors = follow(f"fit {path} {options}")
    assert trails.sequences() == [["home", "shop"], *[last] * len(last)]
    assert "no header" in errors[0]


@pytest.mark.parametrize("rows", ["u1,home\nu2,shop\nu2,cart\n", "u1,home\nbo,home\nbo,cart\n"])
def test_values_do_not_name_columns(write, rows):
    trails, _ = follow(f"fit {write(rows)} --columns trail=u1,item=home")
    assert trails.lengths.tolist() == [1, 2]


def test_an_item_may_have_the_name_of_its_column(write):
    columns = {"trail": "user", "item": "page"}
    assert len(read_trails(write("user,page\n1,page\n1,a\n"), columns=columns)) == 1
    path = write("user,page\nal,page\nal,a\n")
    with pytest.raises(InputError, match="also set `skip_rows` to 1"):
        read_trails(path, columns=columns)
    trails = read_trails(path, columns={"trail": 1, "item": 2}, no_header=True, skip_rows=1)
    assert trails.sequences() == [["page", "a"]]


@pytest.mark.parametrize("word", ["NA", "NaN", "None"])
@pytest.mark.parametrize(("separator", "options"), [(" ", ""), (",", "--layout lines")])
def test_padding(write, word, separator, options):
    rows = [[*walk, word, word][:4] for walk in WALKS]
    path = write("\n".join(map(separator.join, rows)), "t.txt")
    assert follow(f"fit {path} {options}")[0].sequences() == WALKS
    assert follow(f"fit {path} {options} --ignore ''")[0].sequences() == rows


def test_printed_lists_keep_their_items_whole(write):
    trails = [["a, b", "it's", 7], [8, "'5\" nail", "c"], ["c", "a, b"]]
    path = write("\n".join(map(repr, trails)), "t.txt")
    assert read_trails(path).sequences() == [list(map(str, trail)) for trail in trails]


def test_single_quotes_are_not_cut_in_silence(write):
    content = "home 'gift shop' cart\n'gift shop' home\n"
    with pytest.raises(InputError, match=r"line 1.*Put double"):
        read_trails(write(content, "t.txt"))
    trails = read_trails(write(content.replace("'", '"'), "t.txt"))
    assert trails.sequences()[1] == ["gift shop", "home"]
    with pytest.raises(InputError, match="one list and nothing else"):
        read_trails(write("al ['a', 'b']\nbo ['b']\n", "t.txt"), separator="space")


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("used", "other"), [({"lower": [1], "upper": [3]}, "elo"), ({"mean": [1], "sd": [3]}, "n")]
)
def test_a_frame_with_more_numbers_needs_the_reader(frame, used, other):
    assert len(as_scores(frame({"id": [7], "city": ["Oslo"], **used}))) == 1
    table = {"id": [7], other: [2], **used}
    with pytest.raises(InputError, match=f'"{other}".*read_scores'):
        as_scores(frame(table))
    settings = {"columns": {"n": "n"}} if other == "n" else {"level": 0.95}
    assert len(as_scores(read_scores(pd.DataFrame(table), **settings))) == 1


def test_the_order_of_the_file_may_be_meant(write):
    path = write("trail,item,born\nt,a,1990-01-01\nt,b,1980-01-01\n")
    with pytest.raises(InputError, match=r"time=born.*`file_order`"):
        read_trails(path)
    assert read_trails(path, file_order=True).sequences() == [["a", "b"]]


@pytest.mark.parametrize(
    "content",
    [
        "/ /shop /cart\n/shop /\n",
        "#a #b\nx #a #c\n",
        "<s> a b </s>\n<s> b </s>\n",
        "[x] a\nb c d\n",
        "[CLS] a b [SEP]\n[CLS] b [SEP]\n",
        "(start) a b (null)\n(start) b (sale)\n",
        "home cart\nitems item\nhome cart\ncart home item\n",
        "<rare> <rare> a\na <rare>\n",
        "'tis the sea\nthe dogs' sea 'tis\n",
        "a NA b\nb a NA\n",
        "a b null\nb a null\n",
        "the cat sat\nmy dog sat down\nour cat ran\n",
        "p20 p23 p17 p17\np46 p15 p84 p14 p19 p39\np41 p11\n",
        pytest.param(
            "".join(f"{n % 7} {n // 3 % 7} {n // 5 % 7}\n" for n in range(0, 990, 11)), id="threes"
        ),
    ],
)
def test_odd_items_are_still_items(write, content):
    expected = [line.split() for line in content.splitlines()]
    assert read_trails(write(content, "t.txt")).sequences() == expected


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_an_arrow_may_be_part_of_an_item(write, separator):
    trails = [["shoes>boots", "home"], ["home", "bags>totes", "cart"]]
    path = write("\n".join(map(separator.join, trails)), "t.txt")
    with pytest.raises(InputError, match='separated by ">" or by'):
        read_trails(path)
    assert read_trails(path, separator=separator).sequences() == trails


@pytest.mark.parametrize("separator", [" ", " > ", ","])
def test_a_table_of_one_column_of_trails(write, separator):
    path = write("walk\n" + lines(separator))
    assert read_trails(path, columns={"items": "walk"}).sequences() == WALKS


@pytest.mark.parametrize("count", [" ({0})", " {0}", ": {0}"])
def test_a_count_does_not_become_part_of_the_last_item(write, count):
    with pytest.raises(InputError, match="end in a count"):
        read_trails(write(lines(" > ", "{1}" + count), "t.txt"))


def test_a_year_may_be_a_header(write):
    path = write("name,2023,2024\na,3,4\n")
    assert follow(f"topk {path} --columns id=1,lower=2,upper=3")[0]["id"].tolist() == ["a"]


def test_lines_can_be_taken_as_they_are(write):
    assert len(read_trails(write("a b\ntrail item\na b\n", "t.txt"), layout="lines")) == 3
    assert read_trails(write("# a - b\n"), layout="lines").sequences() == [["#", "a", "-", "b"]]


def test_days_of_a_spreadsheet(write):
    path = write("trail,item,time\nt,a,45000.5\nt,b,45000.51\nt,c,45000.6\n")
    assert follow(f"fit {path} --gap 1h")[0].sequences() == [["a", "b"], ["c"]]


@pytest.mark.parametrize(
    ("edges", "options"),
    [
        ("a b\nb c\nc a\nb a\n", ""),
        ("a b\nb c\nc a\nb a\n", "--columns source=a,target=b"),
        ("% links\na;b\nb;c\nc;a\nb;a\n", "--columns source=1,target=2"),
        ("from,to\na,b\nb,c\nc,a\nb,a\n", "--columns source=1,target=2"),
        ("# a graph\n# source target\na b\nb c\nc a\nb a\n", ""),
        ("source target\na b\nb c\n# back\nc a\nb a\n", ""),
        ("source,target,type\na,b,Undirected\nb,c,Directed\nc,a,Directed\n", ""),
    ],
)
def test_no_edge_is_lost_or_made_up(write, edges, options):
    Path("v.csv").write_bytes("node,visits,é\na,1,\nb,2,\nc,3,\n".encode("cp1252"))
    graph, errors = follow(f"invert {write(edges)} v.csv {options}")
    assert sorted(graph.edges.source + graph.edges.target) == ["ab", "ba", "bc", "ca"]
    assert graph.nodes.visits.tolist() == [1, 2, 3]
    assert "--visits-encoding" in errors[-1]


@pytest.mark.parametrize(
    ("content", "asked"),
    [
        ("id,estimate,se\na,0.5,0.25\n", ""),
        (",mean,sd\na,50%,25 %\n", ""),
        ("id,mean,sd,n\na,0.5,1,16\n", "n=n"),
        ("id,mean,sd,se\na,0.5,1,0.25\n", "se=se"),
        ("id,mean,sd\nb,NA,NA\na,0.5,0.25\nc,1,\n", "--skip-missing"),
        ("id,mean,lower,upper\na,0.5,0.010009,0.989991\n", "--level"),
    ],
)
def test_scores(write, content, asked):
    scores, errors = follow(f"topk {write(content)}")
    assert scores.to_dict("records") == [{"id": "a", "mean": 0.5, "sd": pytest.approx(0.25)}]
    assert asked in errors[0] if asked else not errors


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("fit", "<html>\n<body>a b</body>\n", "XML or HTML"),
        ("fit", "<t>a b</t>\n<t>b c d</t>\n", "XML or HTML"),
        ("fit", '{"u": ["a", "b"], "v": ["b", "c"]}', "one JSON object of lists"),
        ("fit", "sky\nblue sky\ngrey sky\n", "no trail of two"),
        ("fit", '["a", "b"]\n["a", "b"\n', "line 2: this is not valid JSON"),
        ("fit", "path,x\na > b,1\nb > a,2\nTotal,3\n", "row 4.*total row"),
        ("fit --trailing-count", "a b 999999999999\n", "most is 100,000,000"),
        ("topk", "id,lower,upper\na,5%,0.9\n", "other numbers are in percent"),
        ("topk", "id,successes,trials\na,5,4\n", "more than trials"),
        ("topk", "id,mean,sd\na,1,1\nb,3,1\nAverage,2,1\n", "row 4.*their mean"),
        ("topk", "id,mean,sd\na,1,1\nday,mean,sd\n", "row 3: a second table"),
        ("invert", "winner,loser\na,a\n", "row 2.*as is the winner"),
    ],
)
def test_what_no_setting_cures_is_named(write, command, content, message):
    with pytest.raises(InputError, match=message):
        follow(f"{command} {write(content)}")


def test_rows_above_a_header_are_not_dropped_in_silence(write):
    _, errors = follow(f"topk {write('a,1,2' + chr(10) + 'id,lower,upper' + chr(10) + 'z,3,4')}")
    assert "the row above it looks like data" in errors[0]


def test_a_log_whose_first_rows_look_like_whole_trails_is_not_read_so(write):
    rows = "".join(f"u{n},{page}\n" for page in ("gift shop", "tea room") for n in range(150))
    trails, errors = follow(f"fit {write('user,page' + chr(10) + rows)}")
    assert trails.sequences()[0] == ["gift shop", "tea room"] and "repeats" in errors[0]
