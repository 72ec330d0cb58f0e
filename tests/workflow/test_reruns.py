"""Real runs after a change or a crash: what is computed again, and what is left on disk."""

import os
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from driver import SMALL, Project, copy_checkout, edited, wait_until

TARGET = "results/summaries/topk/optima.parquet"
SCORES = "id,lower,upper\na,0,2\nb,0,1\nc,-2,-1\nd,-2,-1\n"
RANKED = [("mine", "optimum"), ("mine", "ranking")]


def own(name="mine", **topk):
    return {
        "studies": ["topk"],
        "datasets": {name: {"format": "scores", "path": "mine.csv"}},
        "topk": {"datasets": [name], "k": 1, **topk},
    }


def started(folder, *code, **topk):
    project = Project(folder, *code)
    project.configure(own(**topk))
    (folder / "mine.csv").write_text(SCORES)
    return project


def best_probability(project):
    return pd.read_parquet(project.folder / TARGET)["probability"][0]


def test_other_content_with_an_older_date_and_a_lost_record_are_both_noticed(tmp_path):
    project, file = started(tmp_path), tmp_path / "mine.csv"
    assert project.computed("--", TARGET) == RANKED  # a table of her own runs no sampler
    assert best_probability(project) == pytest.approx(3 / 4)
    os.utime(file)
    assert project.planned(TARGET) == {}

    file.write_text(SCORES.replace("a,0,2", "a,0,4"))
    os.utime(file, (0, 0))
    assert project.computed(TARGET) == RANKED
    assert best_probability(project) == pytest.approx(7 / 8)

    shutil.rmtree(tmp_path / ".snakemake")
    (data,) = project.results.glob("data/*/*/*/data")
    project.run(data.relative_to(tmp_path))  # a partial run must not vouch for the rest
    assert len(project.computations(TARGET)) == 2


def test_a_job_that_gains_an_output_is_not_taken_for_up_to_date(tmp_path):
    project, config = started(tmp_path), own()
    project.run(TARGET)
    config["datasets"]["second"] = config["datasets"]["mine"]
    config["topk"]["datasets"].append("second")
    project.configure(config)
    assert project.planned(TARGET)["summarise_topk"] == 1


def test_going_back_computes_nothing_and_clean_removes_only_the_unused_runs(tmp_path):
    project = started(tmp_path)
    project.run(TARGET)
    project.configure(own(k=3))
    assert project.computed(TARGET) == RANKED
    assert best_probability(project) == pytest.approx(3 / 8)
    project.configure(own())
    assert project.computed(TARGET) == []
    assert best_probability(project) == pytest.approx(3 / 4)

    notes = [folder / "notes.txt" for folder in project.results.glob("runs/topk/mine/optimum/*")]
    for file in notes:
        file.touch()
    assert "Removed the results of 2 jobs" in project.run("clean")
    assert len(list(project.results.glob("runs/**/optima.parquet"))) == 1
    assert all(file.exists() for file in notes) and project.planned(TARGET) == {}


@pytest.mark.slow
def test_a_readers_code_reruns_computation_only_if_the_prepared_bytes_change(tmp_path):
    code = copy_checkout(tmp_path / "code")
    project, reader = started(tmp_path / "run", code), code / "src/chainlab/datasets/catalogue.py"
    project.run(TARGET)
    with edited(reader.parent / "readers/numbers.py"), edited(reader.parent / "download.py"):
        assert project.computed(TARGET) == [] and "Read mine" in project.output
    swapped = "\n_load = load\ndef load(*given):\n    table, read = _load(*given)\n"
    swapped += "    return table.replace(2.0, 4.0), read\n"
    with edited(reader, lambda text: text + swapped):
        assert project.computed(TARGET) == RANKED
    assert best_probability(project) == pytest.approx(7 / 8)


@pytest.mark.slow
def test_a_module_beside_a_users_sampler_is_hashed_and_a_hidden_import_fails_the_job(tmp_path):
    own_samplers = {"still": {"path": "still.py"}}
    sizes = {"seeds": [0], "steps": 20, "estimator": "exact", "samplers": []}
    project = started(tmp_path, own_samplers=own_samplers, **sizes)
    propose = "def propose(state, rng):\n    return helper.RATIO\n"
    (tmp_path / "still.py").write_text(f"import helper\n{propose}")
    (tmp_path / "helper.py").write_text("RATIO = 0.0\n")
    project.run(TARGET)
    (tmp_path / "helper.py").write_text("RATIO = -1.0\n")
    assert project.computed(TARGET) == [("mine", "still")]

    for hidden in ("helper", "chainlab.inversion.limits"):
        text = f"import importlib\nhelper = importlib.import_module('{hidden}')\n"
        (tmp_path / "still.py").write_text(text + propose.replace("helper.RATIO", "0.0"))
        assert "which no import statement" in project.run(TARGET, succeeds=False)

    editing = "open(__file__, 'a').write('EDITED = 1\\n')\n"
    (tmp_path / "still.py").write_text(f"import helper\n{propose}{editing}")
    assert "edited after the run began" in project.run(TARGET, succeeds=False)


def test_a_run_removes_only_files_that_it_wrote_and_that_are_as_it_left_them(tmp_path):
    project, folder = started(tmp_path), tmp_path / "results/tables/topk"
    theirs = [folder / "notes.csv", tmp_path / "results/figures/topk/optima.png"]
    for file in theirs:
        file.parent.mkdir(parents=True)
        file.touch()
    project.run("tabulate_topk")
    (folder / "set-mine.md").write_text("With my remarks.")
    project.configure(own("other"))
    project.run("tabulate_topk")
    left = {file.name for file in folder.glob("set-*")}
    assert left == {"set-mine.md", "set-other.csv", "set-other.md", "set-other.tex"}
    assert all(file.exists() for file in theirs)


def test_the_recorded_config_stays_that_of_the_report(tmp_path):
    project = started(tmp_path)
    assert "Report: " in project.run()
    project.configure(own(k=2))
    for arguments in (["tabulate_topk"], ["--touch"]):
        assert "report.html is out of date" in project.run(*arguments)
        assert yaml.safe_load((project.results / "config.yaml").read_text())["topk"]["k"] == 1

    (tmp_path / "mine.csv").write_text("id,lower,upper\na,0,2\nb,3,1\n")
    output = project.run(succeeds=False)
    (log,) = project.results.glob("logs/data/scores/mine/*.log")
    assert "mine.csv, row 3" in log.read_text().splitlines()[-1]
    assert "mine.csv, row 3" in output and str(log.relative_to(tmp_path)) in output
    assert "out of date" in output and "Traceback" not in output


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "chains/"])
def test_another_workflow_uses_this_one_as_a_module(tmp_path, prefix):
    project = started(tmp_path)
    (tmp_path / "Snakefile").write_text(
        "from chainlab.workflow.paths import SNAKEFILE\n"
        f"module chainlab:\n    snakefile: SNAKEFILE\n    config: {own()!r}\n"
        + f"    prefix: {prefix!r}\n" * bool(prefix)
        + "use rule * from chainlab as chainlab_*\n"
    )
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "chainlab_all"]
    for expected in ("Finished job", "Nothing to be done"):
        done = subprocess.run(command, cwd=tmp_path, env=project.environment, capture_output=True)
        assert done.returncode == 0 and expected in done.stderr.decode(), done.stderr.decode()
    assert (tmp_path / prefix / "results/report.html").exists()
    assert pd.read_parquet(tmp_path / prefix / TARGET)["probability"][0] == pytest.approx(3 / 4)


@pytest.mark.slow
@pytest.mark.xdist_group("reference")
def test_a_killed_run_on_two_cores_keeps_its_work_and_ends_as_on_one(tmp_path, reference_tables):
    project = Project(tmp_path)
    project.configure(SMALL)
    run = project.start("--cores", 2, "--snakemake-output", presets=["quick"])
    try:
        wait_until(lambda: "(Rule: sample_topk)" in (tmp_path / "run.log").read_text())
    finally:
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    (data,) = project.results.glob("data/scores/intervals13/*/data")
    written = data.stat().st_mtime_ns

    assert "cannot be locked" in project.run(presets=["quick"], succeeds=False)
    project.run("--unlock", presets=["quick"])
    project.run("--cores", 2, presets=["quick"])
    assert data.stat().st_mtime_ns == written
    assert project.tables() == reference_tables
