import csv
import io

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from chainlab.cli.output import printable
from chainlab.report import tables
from chainlab.report.latex import latex

MARKUP = ["<b>x</b>", "a|b", "*a*", "[x](y)", "`c`", r"$\nonsense$", "A & B_1 100% #2 {~^}"]


@pytest.mark.parametrize(
    ("label", "runs"),
    [(label, True) for label in ["=1+1", "+A1", "-1+2", "@SUM(A1)", " =1", "\t1", "-0xKFn"]]
    + [(label, False) for label in ["-1", "+2.5", "-1e-3", "-", "007", "NA", "a=b", "é日本"]],
)
def test_csv_escapes_only_what_would_run(tmp_path, label, runs):
    table = pd.DataFrame({label: [label, None], "kind": pd.Categorical([label] * 2), "n": [-1, 2]})
    tables.write_csv(table, tmp_path / "t.csv")
    cell = f"'{label}" if runs else label
    rows = list(csv.reader(io.StringIO((tmp_path / "t.csv").read_text("utf-8"))))
    assert rows == [[cell, "kind", "n"], [cell, cell, "-1"], ["", cell, "2"]]
    assert table[label][0] == label


@pytest.mark.parametrize("rows", [0, 1, 7])
@pytest.mark.parametrize("columns", [slice(None), slice(1), slice(1, 2)])
def test_csv_has_the_text_that_pandas_writes(tmp_path, monkeypatch, rows, columns):
    monkeypatch.setattr(tables, "_BLOCK_ROWS", 3)
    table = pd.DataFrame(
        {
            'a "b", c': ["a,b", None, 'say "x"', "two\nlines", "東京", "007", " x"],
            "float": [1.0, -2.0, 0.1 + 0.2, None, float("inf"), 1e-300, -0.0],
            "rank": pd.array([1, None, 3, 4, 5, 6, 2**62], "Int64"),
            "flag": [True, False] * 3 + [True],
            "mixed": [1, 1.0, True, None, "x", -2.5, ""],
            "none": [None] * 7,
        }
    ).iloc[:rows, columns]
    table.index = [0] * rows
    tables.write_csv(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == table.to_csv(index=False).encode()


def test_csv_keeps_every_bit_of_a_float(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=2000) * 10.0 ** rng.integers(-30, 30, 2000)})
    tables.write_csv(table, tmp_path / "t.csv")
    assert list(map(float, (tmp_path / "t.csv").read_text().split()[1:])) == list(table["x"])


def test_markdown_renders_labels_as_typed():
    text = tables.markdown(pd.DataFrame({"label": MARKUP}))
    cells = [t.children for t in MarkdownIt().enable("table").parse(text) if t.type == "inline"]
    assert [[(part.type, part.content) for part in cell] for cell in cells[1:]] == [
        [("text", label)] for label in MARKUP
    ]


def test_latex_escapes_every_special_character_and_typesets_numbers():
    text = latex(pd.DataFrame({"label": [r"[a] \x $_&%#{}", "1e5"], "value": [1234.5678, -2e-9]}))
    assert r"{[}a{]} \textbackslash{}x \$\_\&\%\#\{\} & \(1{,}235\) \\" in text
    assert r"1e5 & \(-2.000{\times}10^{-9}\) \\" in text


def test_a_terminal_table_lines_up_wide_characters_and_keeps_labels_as_typed():
    table = pd.DataFrame({"id": ["007", "日本", "1e5", "\x1b[1m"], "n": [1, 20, 3, 4]})
    assert tables.terminal(table, printable).splitlines() == [
        *("id        n", "-------  --", "007       1", "日本     20", "1e5       3"),
        r"\x1b[1m   4",
    ]


def test_the_report_escapes_labels(draft):
    words = '<i>"></script>'
    draft.dataset(words, own=True, words=words)
    draft.dataset("public")
    draft.exhibit("table", pd.DataFrame({words: MARKUP}), [words], words)
    draft.exhibit("figure", None, [words], words)
    for holds in (False, None):
        draft.claim(holds, ["table"], words)
    draft.contents |= {"gaps": {words: words}, "method_files": {words: words}}
    html = draft.html(words)
    assert "&lt;b&gt;x&lt;/b&gt;" in html
    assert "<b>x" not in html and "<i>" not in html and html.count("</script>") == 1
