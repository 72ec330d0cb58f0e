"""docs/sweeps.md, followed in an empty folder."""

import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from driver import CHECKOUT, Project

PAGE = (CHECKOUT / "docs/sweeps.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def diff(project, *folders):
    command = [sys.executable, "-m", "chainlab", "diff", *folders]
    options = {"cwd": project.folder, "env": project.environment}
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.slow
def test_each_step_of_the_tutorial_runs_only_what_it_must(tmp_path):
    project, config = Project(tmp_path), tmp_path / "config.yaml"
    sweeps, methods = blocks("yaml")
    config.write_text(sweeps)
    project.run()
    shutil.copytree(project.results, tmp_path / "first")
    table = pd.read_csv(project.results / "sweeps/memory/table.csv")
    assert list(table)[:2] == ["order", "dataset.habit"] and len(table) == 2 * 2 * 2
    perplexity = table.groupby(["dataset.habit", "order"])["test perplexity"].mean()
    assert perplexity[0.7, 4] < 0.8 * perplexity[0.7, 1]  # a strong habit rewards a longer memory
    assert (table.groupby("dataset.habit")["test events"].nunique() == 1).all()
    assert {"figure.pdf", "figure.png"} <= {f.name for f in project.results.glob("sweeps/clicks/*")}
    assert "dataset.clicks" in (project.results / "report.html").read_text("utf-8")
    assert diff(project, "first", "results").returncode == 0

    for name in re.findall(r"EXAMPLES/(\S+)", blocks("sh")[1]):
        shutil.copy(CHECKOUT / "examples" / name, tmp_path)
    config.write_text(sweeps + methods)
    assert project.computed() == 2 * [("brightkite-like", "popular")] + 2 * [
        ("wiki-like", "per_link")
    ]
    before = project.tables()
    assert b"per_link" in before["sweeps/clicks/table.csv"]

    (change,) = re.findall(r"--config '(.*)'", blocks("sh")[3])
    assert project.computed("--config", change) == 2 * 2 * [("brightkite-like", "lamp")]
    assert project.computed() == [] and project.tables() == before

    compared = diff(project, "first", "results")
    assert compared.returncode == 1
    assert "lamp.own_models.popular" in compared.stdout and "8 | 16 rows" in compared.stdout


@pytest.mark.slow
def test_a_sweep_reuses_the_studys_runs_and_keeps_unlike_settings_apart(tmp_path):
    project = Project(tmp_path)
    sizes = {"datasets": ["intervals1", "intervals13"], "seeds": [0], "steps": 200}
    study = {"samplers": ["swap_exp"], "estimator": "exact", "ranking": {"generated": []}, **sizes}
    small = {"growth": {"n": [50, 60], "k": [2, 3], "steps": 100}}
    project.configure({"studies": ["topk"], "topk": study | small})
    project.run("results/summaries/topk/runs.parquet")
    sweep = {"study": "topk", "set": {"datasets": ["intervals13"]}, "vary": {"beta": ["1e2", 1e10]}}
    project.configure({"studies": ["topk"], "topk": study | small, "sweeps": {"beta": sweep}})
    assert project.computed("results/sweeps/beta/table.csv") == [("intervals13", "swap_exp")]

    table = pd.read_csv(project.results / "sweeps/beta/table.csv", index_col="beta")
    runs = pd.read_parquet(project.results / "summaries/topk/runs.parquet").set_index("dataset")
    assert list(table.index) == [1e2, 1e10] and set(table["method"]) == {"SwapEXP"}
    assert table.loc[1e10, "worth"] == pytest.approx(runs.loc["intervals13", "probability"])
    assert table.loc[1e2, "acceptance"] > table.loc[1e10, "acceptance"]
