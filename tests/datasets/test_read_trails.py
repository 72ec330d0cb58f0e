import datetime
import itertools

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab.data import store
from chainlab.datasets import END, RARE, read_trails
from chainlab.datasets.readers import text
from chainlab.datasets.readers.trails import read_histories
from chainlab.errors import InputError

TRAILS = [["007", "NA", "é", "1e3"], ["#b", "007"], ["é", "null", "NA"]]


def log(*times):
    """One trail whose items a, b, c... happen at `times`."""
    return "trail;item;time\n" + "".join(
        f"t;{item};{time}\n" for item, time in zip("abcdef", times, strict=False)
    )


@pytest.mark.parametrize("block_size", [5, text.BLOCK_SIZE])
@pytest.mark.parametrize("separator", [" ", "  ", "\t", ",", ", ", ";", "|"])
@pytest.mark.parametrize("end", ["\n", "\r\n", " \n\n"])
def test_a_trail_a_line(write, monkeypatch, separator, end, block_size):
    monkeypatch.setattr(text, "BLOCK_SIZE", block_size)
    path = write("\ufeff" + "".join(separator.join(trail) + end for trail in TRAILS), "t.txt")
    assert read_trails(path).sequences() == TRAILS


def test_lines_from_a_spreadsheet_may_be_padded_and_quoted(write):
    path = write('New York,"Rome, Italy",Oslo\nOslo,New York,\n')
    assert read_trails(path, layout="lines").sequences() == [
        ["New York", "Rome, Italy", "Oslo"],
        ["Oslo", "New York"],
    ]


def test_a_table_with_other_names_is_not_mistaken_for_lines(write):
    path = write("user,page\n1,a\n1,b\n")
    with pytest.raises(InputError, match=r'no column "trail".*user, page.*`layout`'):
        read_trails(path)
    assert read_trails(path, columns={"trail": "user", "item": "page"}).sequences() == [["a", "b"]]
    assert len(read_trails(path, layout="lines")) == 3


def test_a_table_with_empty_cells_is_not_mistaken_for_lines(write):
    with pytest.raises(InputError, match='no column "trail"'):
        read_trails(write("user,page,from,to\n1,a,,\n1,b,a,\n2,a,,\n2,c,a,b\n"))


def test_lines_with_both_commas_and_spaces_need_a_separator_or_a_telling_name(write):
    content = "1,2 3,4\n5,6 7,8 1,2\n"
    with pytest.raises(InputError, match='separated by "," or by space'):
        read_trails(write(content, "t.txt"))
    assert read_trails(write(content, "t.txt"), separator="space").sequences()[0] == ["1,2", "3,4"]
    assert read_trails(write("New York\nRome\nRome,New York\n")).lengths.tolist() == [1, 1, 2]


def test_prose_that_uses_the_column_names_is_still_lines(write):
    words = ["the", "trail", "led", "to", "an", "item"]
    assert read_trails(write(" ".join(words))).sequences() == [words]


def test_events_without_times_keep_the_order_of_the_file(write):
    path = write("Item,Trail\nb,02\nx,2\na,02\ny,2\n")
    assert read_trails(path).sequences() == [["b", "a"], ["x", "y"]]


@pytest.mark.parametrize(
    "times",
    [
        ("10", "9", "100"),
        ("1,5", "-2", "10,25"),
        ("1700000000000000002", "1700000000000000001", "1700000000000000003"),
        ("2024-01-10", "2024-01-09 23:59", "2024-02-01T00:00:00.5"),
        ("2024-1-10", "2024-1-9", "2024-10-1"),
        ("2024/01/10", "2024/01/09", "2024/02/01"),
        ("2024-01-01T09:00:00Z", "2024-01-01T10:00:00+02:00", "2024-01-01T08:00:00-05:00"),
        ("2024-01-01 09:00:00 UTC", "2024-01-01 08:00:00 UTC", "2024-01-02 08:00:00 UTC"),
        ("01.02.2024", "31.01.2024", "01.03.2024"),
        ("2/1/2024 9:05", "1/31/2024 10:00", "2/1/2024 10:00"),
        ("1/31/2024 1:05 PM", "1/31/2024 9:05 AM", "2/1/2024 8:00 AM"),
        ("1 Feb 2024", "31 Jan 2024", "1 Apr 2024"),
    ],
)
def test_times_sort_as_times(write, times):
    assert read_trails(write(log(*times))).sequences() == [["b", "a", "c"]]


def test_a_date_that_reads_two_ways_needs_a_format(write):
    path = write(log("01/02/2024", "02/01/2024"))
    with pytest.raises(InputError, match=r"row 2.*day or the month first.*time_format"):
        read_trails(path)
    assert read_trails(path, time_format="%d/%m/%Y").sequences() == [["b", "a"]]
    assert read_trails(path, time_format="%m/%d/%Y").sequences() == [["a", "b"]]


def test_a_date_column_goes_with_a_column_of_clock_times(write):
    path = write("trail,item,Date,Time\nt,a,2024-01-02,09:00\nt,b,2024-01-01,17:00\n")
    assert read_trails(path).sequences() == [["b", "a"]]


def test_ties_follow_the_direction_of_the_log(write):
    assert read_trails(write(log(1, 2, 2, 3))).sequences() == [list("abcd")]
    assert read_trails(write(log(3, 2, 2, 1))).sequences() == [list("dcba")]


def test_parquet_times_and_integer_items(write):
    times = pd.to_datetime(["2024-01-01 10:00", "2024-01-01 09:00", "2024-01-01 12:00"])
    for column in (times, times.tz_localize("Europe/Paris"), times.as_unit("ns")):
        frame = pd.DataFrame({"trail": 1, "item": [7, 8, 9], "Timestamp": column})
        assert read_trails(write(frame.to_parquet()), gap="1h").sequences() == [["8", "7"], ["9"]]


def test_a_gap_starts_a_new_trail_before_repeats_are_dropped(write):
    path = write("trail,item,time\nt,a,0\nt,b,60\nt,b,61\nt,b,200\nt,c,201\n")
    assert read_trails(path, gap=60).sequences() == [list("abb"), list("bc")]
    cut = read_trails(path, gap="1min", time_format="s", drop_repeats=True)
    assert cut.sequences() == [list("ab"), list("bc")]


@given(
    st.lists(st.tuples(st.sampled_from("tuv"), st.sampled_from("abc")), min_size=4), st.randoms()
)
def test_the_order_of_timed_rows_does_not_matter(tmp_path_factory, events, random):
    rows = [f"{trail},{item},{time}\n" for time, (trail, item) in enumerate(events)]
    random.shuffle(rows)
    path = tmp_path_factory.mktemp("log") / "log.csv"
    path.write_text("trail,item,time\n" + "".join(rows))
    expected = {}
    for trail, item in events:
        expected.setdefault(trail, []).append(item)
    assert read_trails(path).sequences() == list(expected.values())


def test_a_split_by_time_holds_out_only_later_events(write):
    path = write(log(*(f"2024-01-0{day}" for day in range(1, 7))))
    expected = [list("abcd")], [list("ef")]
    assert read_trails(path, test_from="2024-01-05").split() == expected
    assert read_trails(path, test_from=datetime.date(2024, 1, 5)).split() == expected
    assert read_trails(path, split="time", test_share=0.3).split() == expected
    assert read_trails(write("a b c d e f"), split="time", test_share=0.3).split() == expected


def test_folds_test_every_trail_once(write):
    path = write("".join(f"{n} x\n" for n in range(20)))
    trails = read_trails(path, folds=4)
    parts = [trails.split(fold) for fold in range(4)]
    assert all(sorted(train + test) == sorted(trails.sequences()) for train, test in parts)
    assert sorted(itertools.chain(*(test for _, test in parts))) == sorted(trails.sequences())
    assert [len(part) for part in read_trails(path).split()] == [18, 2]
    assert (
        read_trails(path).split() == read_trails(path).split() != read_trails(path, seed=1).split()
    )


def test_a_fixed_test_file_with_a_rare_token(write):
    trails = read_trails(write("1 0 2", "train.txt"), test=write("3 0 1", "test.txt"), rare=0)
    assert trails.split() == ([["1", RARE, "2"]], [["3", RARE, "1"]])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a\nb\n", {}, "no trail of two or more items"),
        ("a a a\n", {"drop_repeats": True}, "no trail of two or more items"),
        ("a b\n", {"gap": 5}, "no time column, which `gap` needs"),
        ("a b\nb a\n", {"folds": 3}, "too few trails for 3 folds"),
        ("a b\n", {"folds": 3, "split": "time"}, "choose one way"),
        ("user page\n1 a\n1 b\n2 a\n2 c\n", {}, 'no column "trail".*`layout`'),
        ("a b c\nb a\n".encode("utf-16-le"), {}, "not utf-8 text.*utf-16"),
        ("trail,item\nt,a\nt,\n", {}, "row 3: item is empty"),
        (log("2024-01-01", ""), {}, "row 3: time is empty"),
        (log("2024-01-01", "soon"), {}, 'row 3: time is "soon", which cannot be read as a time'),
        (log("2024-01-01", "now"), {}, 'row 3: time is "now"'),
        (log("2024-01-01", "2024-02-30"), {}, 'row 3: time is "2024-02-30"'),
        (log("1", "2024-02-03"), {}, 'row 3: time is "2024-02-03"'),
        (log("2024-01-01 10:00", "2024-01-01 10:00Z"), {}, "row 3.*time zone"),
        (log(1, 2), {"gap": "30min"}, "plain numbers.*time_format"),
        (log(1, 2), {"test_from": "2024-01-01"}, "plain numbers"),
        (log(1.7e12, 1.8e12), {"time_format": "s"}, "row 2.*too far from 1970"),
        (log("2024-01-01", "2024-01-02"), {"gap": 30}, "not a length of time"),
        (log("2024-01-01", "2024-01-02"), {"test_from": "May"}, "not a date"),
    ],
)
def test_bad_trails_are_refused(write, content, options, message):
    with pytest.raises(InputError, match=message):
        read_trails(write(content), **options)


@pytest.mark.real
@pytest.mark.parametrize(("name", "scored"), [("brightkite", 15_320), ("lastfm", 308_271)])
def test_the_fixed_splits_score_the_reference_number_of_items(shared, name, scored):
    train, test = (shared / f"data/splits/{name}.{part}.txt.gz" for part in ("train", "test"))
    assert sum(len(trail) - 1 for trail in read_trails(train, test=test).split()[1]) == scored


@pytest.mark.parametrize("content", ["a b\nb c\nb a\n", "a b\nc d\ne f\n", "1 2\n3 4\n3 1\n"])
def test_equally_long_trails_are_not_taken_for_a_table(write, content):
    trails = read_trails(write(content, "trails.txt"))
    assert trails.sequences() == [line.split() for line in content.splitlines()]


@pytest.mark.parametrize("other", ["timestamp", "date"])
def test_time_spent_is_not_taken_for_the_time_of_an_event(write, other):
    path = write(f"trail,item,time,{other}\n1,a,50,2024-01-01\n1,b,3,2024-01-02\n")
    with pytest.raises(InputError, match=f"time={other}"):
        read_trails(path)
    assert read_trails(path, columns={"time": other}).sequences() == [["a", "b"]]
    assert read_trails(path, columns={"time": "time"}).sequences() == [["b", "a"]]


@pytest.mark.parametrize(("length", "held_out"), [(4, 2), (5, 2), (100, 10)])
def test_the_end_of_an_only_trail_is_held_out(write, length, held_out):
    items = [str(item) for item in range(length)]
    path = write(f"{' '.join(items)}\nalone\n", "trail.txt")
    store.save(read_trails(path), path.with_suffix(".parquet"))
    trails = store.load_trails(path.with_suffix(".parquet"))
    assert trails.split() == ([items[:-held_out], ["alone"]], [items[-held_out:]])
    assert trails.sequences() == [items, ["alone"]]


def test_ends_follow_each_trail_and_are_never_rare(write):
    path = write("trail,item,time\nt,a,0\nt,a,1\nt,b,50\n")
    trails = read_trails(path, gap=9, ends=True, min_count=2)
    assert trails.merged() == [["a", "a", END], [RARE, END]]
    assert trails.reading == {"gap": 9, "ends": True}
    assert read_trails(write("a a a"), ends=True, min_count=3).merged() == [["a", "a", "a", END]]


def test_the_last_items_are_kept_out_of_training(write):
    path = write("1 a b c d e\n2 b a\n3 c a x\n")
    store.save(read_trails(path, leading_id=True, split="last"), path.with_suffix(".stored"))
    trails = store.load_trails(path.with_suffix(".stored"))
    assert trails.last
    assert trails.split() == ([list("abc"), list("ba"), ["c"]], [list("abcde"), list("cax")])


def test_histories_keep_their_ids_and_may_be_one_item(write):
    found = read_histories(write("trail,item,time\nv,a,5\nu,b,1\nv,c,99\n"), gap=9)
    assert (found.ids, found.sequences()) == (["u", "v", "v"], [["b"], ["a"], ["c"]])
    assert read_histories(write("u1 a\nu2\nu3 b\n"), leading_id=True).ids == ["u1", "u3"]


def test_labels_that_look_alike_are_pointed_out(write):
    trails = read_trails(write("Home a home b\n"))
    assert trails.description["as different labels"] == '"Home", "home"'
