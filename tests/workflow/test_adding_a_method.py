"""A built-in sampler, model and baseline are added as docs/architecture.md describes."""

import re

import pandas as pd
import pytest
from driver import CHECKOUT, Project, copy_checkout

PAGE = (CHECKOUT / "docs/architecture.md").read_text("utf-8")
# Each example is a new file, and then a row for a study's table.
EXAMPLES = re.findall(r"(?ms)^```python\n# (\S+)\n(.*?)^# (studies/\S+)\n(.*?)^```", PAGE)


@pytest.mark.slow
def test_a_new_method_touches_its_own_file_and_one_table(tmp_path):
    code = copy_checkout(tmp_path / "code")
    project = Project(tmp_path / "run", code)
    config = {
        "topk": {"samplers": ["swap"], "seeds": [0], "estimator": "exact"},
        "lamp": {"models": ["ngram"], "orders": [3]},
        "inversion": {"datasets": ["wiki-like"], "methods": ["popularity", "inversion"]},
    }
    project.configure(config)
    project.run(*(f"summarise_{study}" for study in config), presets=["quick"])

    assert len(EXAMPLES) == 3
    for file, text, table, row in EXAMPLES:
        (code / "src/chainlab" / file).write_text(text)
        rows = code / "src/chainlab" / table
        rows.write_text(rows.read_text().replace("\n]\n", f"\n{row}]\n", 1))
    config["topk"]["samplers"].append("first_swap")
    config["lamp"]["models"].append("frequency")
    config["inversion"]["methods"].append("square_root")
    project.configure(config)
    computed = {method for _, method in project.computed(presets=["quick"])}
    assert computed == {"first_swap", "frequency", "square_root"}

    for name, label in {
        "figures/topk/figure4-samplers": "FirstSwap",
        "tables/lamp/comparison": "Frequency",
        "tables/inversion/rmse": "Square root",
    }.items():
        assert pd.read_csv(project.results / f"{name}.csv").eq(label).any(axis=None)
