import re

import pytest

from benchmarks.__main__ import HEADER, PAGE, modules, with_table


def test_the_page_has_one_table_with_rows_for_each_module():
    page = PAGE.read_text("utf-8")
    tables = re.findall(r"(?s)<!-- (?!end)(\w+) -->\n(.*?)<!-- end -->", page)
    assert sorted(name for name, _ in tables) == modules()
    assert page.count(HEADER) == len(tables)
    for _, table in tables:
        rows = table.splitlines()
        assert table.startswith(HEADER) and len(set(rows)) == len(rows) > 3


def test_writing_replaces_one_table_and_nothing_else():
    page = "<!-- a -->\nold\n<!-- end -->\ntext\n<!-- b -->\nkept\n<!-- end -->\n"
    assert with_table(page, "a", "\\1\n") == page.replace("old", "\\1")


@pytest.mark.parametrize(
    "page",
    ["", "<!-- a -->\n", "<!-- a -->\n<!-- b -->\n<!-- end -->", "<!-- a -->\n<!-- end -->" * 2],
)
def test_a_missing_or_repeated_marker_is_an_error(page):
    with pytest.raises(ValueError, match="needs one"):
        with_table(page, "a", "")
