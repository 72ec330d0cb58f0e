"""What the study's runs depend on, and which of them a sweep shows."""

import pandas as pd
import pytest
from driver import CHECKOUT

from chainlab.studies.inversion import runs, summaries
from chainlab.studies.inversion.measures import MEASURES
from chainlab.studies.inversion.methods import METHODS
from chainlab.studies.migration import upgrade
from chainlab.studies.registry import STUDIES
from chainlab.workflow import config, hashing, layers
from chainlab.workflow.plan import listed
from chainlab.workflow.results import Results


def setup(**settings):
    given = {"inversion": {"datasets": ["wiki-like"], "seeds": [0], **settings}}
    return config.load(layers.combine(upgrade, others=[given]), STUDIES).setups["inversion"]


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_only_inversion_is_measured_again_after_an_edit_to_a_solver(method):
    files = hashing.reach([str(CHECKOUT / "scripts/inversion/measure.py"), method.code])
    names = {file.stem for file in files}
    solving = {"newton", "slides", "scaling", "cholesky", "max_flow"}
    assert names & solving == (solving if method.key == "inversion" else set())
    assert not names & {"intervals", "ranking", "steady_state"}


def test_an_edit_to_the_file_of_changes_makes_one_new_run(tmp_path):
    def ids(row):
        (file := tmp_path / "changes.csv").write_text(f"change,source,target\n{row}\n")
        found = runs.runs(setup(per_dataset={"wiki-like": {"what_if": str(file)}}))
        return {(run.rule, run.id) for run in found}

    assert [rule for rule, _ in ids("add,1,2") - ids("add,1,3")] == ["what_if_inversion"]


def test_a_sweep_shows_popularity_only_if_it_was_asked_for(tmp_path):
    found = runs.sweep_runs(setup(methods=["uniform"]))
    rows = [
        {"run": run.id, "draw": 0, "sample": "all", **dict.fromkeys(MEASURES, error)}
        for run, error in zip(found, [0.4, 0.1], strict=True)
    ]
    pd.DataFrame(rows).to_parquet(file := str(tmp_path / "metrics.parquet"))
    table = summaries.sweep_rows(Results({"metrics": [file]}, listed(found)))
    assert table.set_index("method")["RMSE"].to_dict() == {"uniform": 0.25}
