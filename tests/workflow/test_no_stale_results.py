"""Real runs after a change or a crash, checked against a run from nothing."""

import os
import shutil
import signal

import pandas as pd
import pytest
from driver import SMALL, Project, copy_checkout, wait_until

OWN = {
    "studies": ["topk"],
    "datasets": {"mine": {"format": "scores", "path": "mine.csv"}},
    "topk": {"datasets": ["mine"], "k": 1},
}
TARGET = "results/summaries/topk/optima.parquet"


def best_probability(project):
    project.run(TARGET)
    return pd.read_parquet(project.folder / TARGET).filter(regex="^[Pp]r").iloc[0, 0]


def test_other_content_with_an_older_date_and_a_lost_record_are_both_noticed(tmp_path):
    project, file = Project(tmp_path), tmp_path / "mine.csv"
    project.configure(OWN)
    file.write_text("id,lower,upper\na,0,2\nb,0,1\nc,-2,-1\nd,-2,-1\n")
    assert best_probability(project) == pytest.approx(3 / 4)
    os.utime(file)
    assert project.planned(TARGET) == {}

    file.write_text("id,lower,upper\na,0,4\nb,0,1\nc,-2,-1\nd,-2,-1\n")
    os.utime(file, (0, 0))
    assert best_probability(project) == pytest.approx(7 / 8)

    shutil.rmtree(tmp_path / ".snakemake")
    project.configure(OWN | {"topk": {"datasets": ["mine"], "k": 3}})
    project.run("results/data/scores/mine.parquet")  # a partial run must not vouch for the rest
    assert best_probability(project) == pytest.approx(7 / 16)


def test_a_table_of_an_earlier_config_goes_and_the_users_own_file_stays(tmp_path):
    project, folder = Project(tmp_path), tmp_path / "results/tables/topk"
    folder.mkdir(parents=True)
    (folder / "notes.csv").touch()
    (tmp_path / "mine.csv").write_text("id,lower,upper\na,0,2\nb,0,1\n")
    for name in ("first", "second"):
        topk = {"datasets": [name], "k": 1, "per_dataset": {name: {"sample": False}}}
        project.configure(OWN | {"datasets": {name: OWN["datasets"]["mine"]}, "topk": topk})
        project.run("tabulate_topk")
        assert {file.stem for file in folder.glob("set-*")} == {f"set-{name}"}
    assert (folder / "notes.csv").exists()


def test_a_failed_jobs_log_says_why(tmp_path):
    project = Project(tmp_path)
    project.configure(OWN)
    (tmp_path / "mine.csv").write_text("id,lower,upper\na,0,2\nb,3,1\n")
    output = project.run("results/data/scores/mine.parquet", succeeds=False)
    cause = (project.results / "logs/data/scores/mine.log").read_text().splitlines()[-1]
    assert "mine.csv, row 3" in cause
    assert cause in output and "Traceback" not in output
    assert not (project.results / "data/scores/mine.parquet").exists()


@pytest.mark.slow
def test_an_edited_inner_kernel_reaches_the_results(tmp_path):
    code = copy_checkout(tmp_path / "code")
    (code / "src/chainlab/inversion/inner.py").write_text(
        "from chainlab.jit import kernel\n@kernel\ndef inner(): return 111\n"
    )
    (code / "src/chainlab/inversion/outer.py").write_text(
        "from chainlab.jit import kernel\nfrom chainlab.inversion.inner import inner\n"
        "@kernel\ndef outer(): return inner()\n"
    )
    (code / "scripts/inversion/compile.py").write_text(
        "from chainlab.inversion.outer import outer\n"
        "with open(snakemake.output.done, 'w') as file: print(outer(), file=file)\n"
    )
    project, output = Project(tmp_path / "run", code), "results/runs/inversion/_compiled"
    project.run(output)
    assert (project.folder / output).read_text() == "111\n"
    inner = code / "src/chainlab/inversion/inner.py"
    inner.write_text(inner.read_text().replace("111", "222"))
    project.run(output)
    assert (project.folder / output).read_text() == "222\n"


@pytest.mark.slow
@pytest.mark.xdist_group("reference")
def test_a_killed_run_on_two_cores_keeps_its_work_and_ends_as_on_one(tmp_path, reference_tables):
    project = Project(tmp_path)
    project.configure(SMALL)
    run = project.start("--cores", 2, presets=["quick"])
    try:
        wait_until(lambda: "(Rule: sample_topk)" in (tmp_path / "run.log").read_text())
    finally:
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    data = project.results / "data/scores/intervals13.parquet"
    written = data.stat().st_mtime_ns

    assert "cannot be locked" in project.run(presets=["quick"], succeeds=False)
    project.run("--unlock", presets=["quick"])
    project.run("--cores", 2, presets=["quick"])
    assert data.stat().st_mtime_ns == written
    assert project.tables() == reference_tables
