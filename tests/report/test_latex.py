"""LaTeX tables compile, and fit the page of an `article`."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from chainlab.report.latex import PACKAGES, latex

pytestmark = [
    pytest.mark.latex,
    pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH"),
]
WORDS = [
    *("LAMP, authors' fit", "wikispeedia-links", "ReSampleEXP", "held-out RMSE", "Hôtel du Lac"),
    *("published, on the authors' full data", "W" * 16, "M" * 70, "under_scored_page_name/12"),
    *(r'[a] \x $_&%#{} ~^ <|> * "q" `b` -- ±', "Visitors may stay on a node. " * 6, "sd", ""),
]


def faults(folder, sources, option="10pt"):
    """What pdflatex says does not fit. A `tabular` goes in a float, under a caption."""
    lines = [rf"\documentclass[{option}]{{article}}\usepackage{{{','.join(PACKAGES)}}}"]
    lines.append(r"\begin{document}")
    for place, source in enumerate(sources):
        (folder / f"t{place}.tex").write_text(source, encoding="utf-8")
        floated = r"\begin{table}\centering\caption{A}\input{t%d}\end{table}"
        lines += [(r"\input{t%d}" if "{longtable}" in source else floated) % place, r"\clearpage"]
    (folder / "all.tex").write_text("\n".join([*lines, r"\end{document}"]))
    for _ in range(2):  # longtable settles its widths in the second pass
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
    return re.findall(r"Overfull.*|Float too large.*", done.stdout)


def made_up(rng, rows, width):
    def column():
        match rng.integers(4):
            case 0:
                return rng.choice(rng.choice(WORDS, 3), rows)
            case 1:
                return rng.integers(0, 10 ** rng.integers(1, 10), rows)
            case _:
                return rng.normal(size=rows) * 10.0 ** rng.integers(-12, 8)

    return pd.DataFrame({f"{rng.choice(WORDS)} {place}": column() for place in range(width)})


def grouped(table, name):
    names = pd.DataFrame([(f"{name} {row // 4}", f"row {row}") for row in range(len(table))])
    return pd.concat([names.add_prefix("name "), table], axis="columns")


def test_the_check_sees_a_table_that_is_too_wide_or_too_tall(tmp_path):
    tabular = r"\begin{tabular}{l}%s\end{tabular}"
    found = faults(tmp_path, [tabular % ("W" * 60), tabular % (r"x\\" * 60)])
    assert [line.split()[0] for line in found] == ["Overfull", "Float"]


@pytest.mark.parametrize("option", ["10pt", "12pt"])
def test_tables_of_any_shape_fit(tmp_path, option):
    rng = np.random.default_rng(int(option[:2]))
    shapes = [(r, w) for r in (0, 1, 6, 20, 40) for w in (1, 3, 6, 9, 14)] + [(130, 12), (3, 53)]
    tables = [made_up(rng, *shape) for shape in shapes]
    tables += [grouped(made_up(rng, rows, 9), name) for rows in (12, 60) for name in WORDS[5:11]]
    assert not faults(tmp_path, list(map(latex, tables)), option)


def test_a_table_that_is_dealt_into_parts_keeps_every_number_beside_its_labels():
    numbers = pd.DataFrame(np.arange(100, 340).reshape(12, 20))
    source = latex(grouped(numbers, "set"))
    found, heading = {}, None
    for line in source.splitlines():
        heading = (re.findall(r"textsl{(.*?)}", line) or [heading])[0]
        for value in re.findall(r"\\\((\d+)\\\)", line):
            found[int(value)] = heading, line.split(" & ")[0]
    assert source.count("toprule") > 1
    assert found == {n + 100: (f"set {n // 80}", f"row {n // 20}") for n in range(240)}


def test_every_table_of_a_run_fits_also_at_the_length_of_the_default_run(tmp_path, run):
    files = sorted(run.results.glob("tables/*/*.tex"))
    assert len(files) > 5
    tables = [pd.read_csv(file.with_suffix(".csv")) for file in files]
    longer = [latex(pd.concat([table] * times)[:150]) for table in tables for times in (4, 25)]
    assert not faults(tmp_path, [*(file.read_text("utf-8") for file in files), *longer])
