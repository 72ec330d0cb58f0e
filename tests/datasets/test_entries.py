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
