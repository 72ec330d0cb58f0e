"""The readers' options, written as YAML and taken through the catalogue as a job takes them."""

import pytest
import yaml

from chainlab.datasets import catalogue
from chainlab.errors import InputError

LOG = "user,page,time\nu,a,2024-01-01\nu,b,2024-01-02\nu,c,2024-03-01\nu,0,2024-03-02\n"


def load(kind, path, options):
    entry = catalogue.Entry(format=kind, path=path, **yaml.safe_load(options))
    catalogue.check_entry("mine", entry)
    return catalogue.load("mine", catalogue.Entry(**entry.recipe(kind)), kind).data


@pytest.mark.parametrize("when", ["2024-02-01", '"2024-02-01"', "2024-03-01 01:00:00+02:00"])
def test_a_date_may_be_written_in_any_of_yamls_ways(write, when):
    options = f"{{columns: {{trail: user, item: page}}, test_from: {when}, rare: 0, gap: 90d}}"
    assert load("trails", write(LOG), options).split() == ([["a", "b"]], [["c", "<rare>"]])


def test_star_columns_may_be_a_list_of_numbers(write):
    scores = load("scores", write("id,3,2,1\nx,7,0,0\n"), "columns: {stars: [1, 2, 3]}")
    assert scores.a[0] / (scores.a[0] + scores.b[0]) == pytest.approx(0.85)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("columns: {itm: page}", r'mine\.columns\.itm.*Did you mean "item"'),
        ("gap: 30mn", r"mine\.gap.*not a length of time"),
        ("gap: -1", r"mine\.gap.*not a length of time"),
        ("test_from: May", r"mine\.test_from.*not a date"),
        ("encoding: utf9", r"mine\.encoding.*not an encoding"),
        ("folds: 1000", r"mine\.folds.*100"),
        ("separator: comma", r"mine\.separator.*one character"),
    ],
)
def test_a_mistyped_option_is_refused_before_the_file_is_opened(options, message):
    with pytest.raises(InputError, match=message):
        load("trails", "absent.csv", options)


def generate(kind, **entry):
    recipe = catalogue.Entry(format=kind, **entry).recipe(kind)
    return catalogue.load("mine", catalogue.Entry(**recipe), kind).data


def test_a_smaller_training_share_is_a_part_of_a_larger_with_the_same_test_trails():
    small, large, whole = (
        generate("trails", generator="walks", trails=40, min_count=3, train_share=share).split()
        for share in (0.2, 0.5, 1)
    )
    assert small[1] == large[1] == whole[1]
    assert sum(map(len, small[0])) == round(0.2 * sum(map(len, whole[0])))
    assert sum(trail not in large[0] for trail in small[0]) <= 1  # One trail may be cut short.


def test_more_clicks_leave_the_graph_and_the_scores_as_they_are():
    few, many = (generate("graph", generator="choices", scale=0.01, clicks=n) for n in (1, 10))
    assert few.edges.drop(columns="count").equals(many.edges.drop(columns="count"))
    assert few.nodes.planted.equals(many.nodes.planted)
    assert many.edges["count"].sum() / few.edges["count"].sum() == pytest.approx(10, rel=0.15)


def test_mirrors_and_what_an_entry_stands_for_change_neither_folder_nor_recipe():
    plain = catalogue.Entry(format="trails", url="https://example.org/t.txt")
    urls = [plain.url, "https://example.net/t.txt"]
    more = catalogue.Entry(format="trails", url=urls, stands_for="brightkite")
    catalogue.check_entry("mine", more)
    assert (more.download, more.recipe("trails")) == (plain.download, plain.recipe("trails"))
