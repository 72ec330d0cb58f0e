"""A user's method and a user's change of links, through the workflow."""

import shutil

import pandas as pd
import pytest
from driver import CHECKOUT, Project


@pytest.mark.slow
def test_each_appears_in_the_tables_and_reruns_alone(tmp_path):
    shutil.copy(CHECKOUT / "examples/visits_per_link.py", tmp_path / "mine.py")
    (tmp_path / "links.csv").write_text("source,target,count\n1,2,75\n1,3,25\n2,1,75\n3,1,25\n")
    (tmp_path / "views.csv").write_text("node,visits\n1,100\n2,75\n3,25\n")
    (tmp_path / "changes.csv").write_text("change,source,target\nremove,1,3\n")
    study = {
        "datasets": ["site"],
        "methods": ["popularity"],
        "seeds": [0],
        "convergence": {"solvers": []},
        "own_methods": {"mine": {"path": "mine.py"}},
        "per_dataset": {"site": {"what_if": "changes.csv"}},
    }
    site = {"format": "graph", "path": "links.csv", "visits": "views.csv"}
    project = Project(tmp_path)
    project.configure({"studies": ["inversion"], "datasets": {"site": site}, "inversion": study})
    project.run("inversion")

    def table(name):
        return pd.read_csv(project.results / f"tables/inversion/{name}.csv")

    def computing():
        jobs = project.planned("inversion")
        return {rule: jobs[f"{rule}_inversion"] for rule in ("measure", "rank", "what_if")}

    assert "steady state" in table("assumptions")["assumed"][0]
    after = table("what_if").set_index("node")["after"]
    assert after.to_dict() == pytest.approx({1: 100, 2: 100, 3: 0})
    assert len(pd.read_parquet(project.results / "runs/inversion/site/what_if.parquet")) == 3
    likelihoods = table("likelihood").set_index("method")["in sample"]
    assert likelihoods["mine"] == pytest.approx(-0.2812, abs=1e-4)  # (75 ln 3/4 + 25 ln 1/4) / 200

    (tmp_path / "changes.csv").write_text("change,source,target\nremove,1,2\n")
    (tmp_path / "mine.py").write_text("def scores(edges, visits):\n    return visits - 50\n")
    assert computing() == {"measure": 1, "rank": 0, "what_if": 1}
    failure = " ".join(project.run("inversion", succeeds=False).split())
    assert "mine.py" in failure and 'the score of "3" is negative' in failure
