"""A small study on a real one-node Slurm and Grid Engine, on a bad day."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest
from driver import CHECKOUT, Project, wait_until

from chainlab.workflow import provenance
from chainlab.workflow.runs import RECORD

pytestmark = pytest.mark.xdist_group("clusters")

STUDY = {
    "studies": ["inversion"],
    "inversion": {
        "datasets": ["wiki-like"],
        "methods": ["inversion"],
        "convergence": {"solvers": []},
    },
}
TABLES = "tabulate_inversion"


class Cluster:
    def __init__(self, state):
        self.state = Path(state)
        self.prefix = [self.state / "run"]

    def call(self, *words, script=""):
        command = [*self.prefix, *words]
        return subprocess.run(
            command, input=script, text=True, check=True, stdout=subprocess.PIPE
        ).stdout

    def await_job(self, run, *listing):
        """The id of the first job that the command `listing` shows."""

        def listed():
            assert run.poll() is None, "the run has ended"
            time.sleep(0.3)
            return re.search(r"(?m)^ *(\d+) ", self.call(*listing))

        return wait_until(listed)[1]


@contextlib.contextmanager
def started(shared, name, daemon):
    if not shutil.which(daemon) or os.geteuid():
        pytest.skip(f"needs root, and the packages that tools/{name}/up lists")
    with tempfile.TemporaryDirectory() as state:
        subprocess.run([shared / "tools" / name / "up", state], check=True)
        try:
            yield Cluster(state)
        finally:
            subprocess.run([shared / "tools" / name / "down", state], check=True)


@pytest.fixture
def slurm(shared):
    """It forgets a job at once, has no accounting, and lets no job write to the code."""
    with started(shared, "slurm", "slurmctld") as cluster:
        with (cluster.state / "slurm.conf").open("a") as settings:
            settings.write("MinJobAge=2\n")
        cluster.call("scontrol", "reconfigure")
        for folder in (CHECKOUT, sys.prefix):  # seen only inside the cluster's namespace
            cluster.call("mount", "-Bo", "ro", folder, folder)
        yield cluster


@pytest.fixture
def sge(shared):
    with started(shared, "sge", "sge_qmaster") as cluster:
        yield cluster


@pytest.fixture(scope="module")
def local_tables(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("local"))
    project.configure(STUDY)
    project.run(TABLES, "--cores", 1, presets=["quick"])
    assert len(project.tables()) >= 3
    return project.tables()


def project_on(cluster, folder, **environment):
    project = Project(folder, prefix=cluster.prefix)
    project.configure(STUDY)
    project.environment |= environment
    return project


@contextlib.contextmanager
def running(project, *arguments):
    """A run that the block may disturb, and that must then succeed."""
    run = project.start(TABLES, *arguments, presets=["quick"])
    try:
        yield run
        assert run.wait(600) == 0
    finally:
        print((project.folder / "run.log").read_text())
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)


def test_each_rule_stays_on_the_login_node_or_states_its_needs():
    """`use rule` does not inherit `localrule`, which only a cluster would show."""
    text = "".join(file.read_text() for file in CHECKOUT.glob("rules/*.smk"))
    rules = re.findall(r"(?m)^(?:use rule|rule|checkpoint) .*\n(?: .*\n)+", text)
    working = [rule for rule in rules if "    log:" in rule]
    assert len(working) > 15
    for rule in working:
        assert ("localrule: True" in rule) != ("needs(" in rule), rule
        assert "group:" not in rule, "after a checkpoint, Snakemake submits a running group again"


@pytest.mark.slow
def test_only_the_lstm_asks_for_a_gpu_and_conda_refuses_it_at_once(tmp_path):
    project = Project(tmp_path)
    project.configure({"lamp": {"lstm": {"device": "gpu"}}})
    plan = project.run("lamp", "--dry-run", "--profile", "slurm", presets=["quick"])
    jobs = re.findall(r"(?ms)^ *rule (\w+):$.*?resources: (.*?)$", plan)
    assert {rule for rule, resources in jobs if "gpu=1" in resources} == {"train_lstm_lamp"}
    assert "CPU build" in project.run("--sdm", "conda", presets=["quick"], succeeds=False)
    assert not list(project.results.glob("logs/*"))


def computations(project):
    """How many jobs have prepared data or computed runs."""
    return len(list(project.results.rglob(RECORD)))


def submissions(slurm):
    """Slurm's own count."""
    return (slurm.state / "log/slurmctld.out").read_text().count("_submit_batch_job: JobId=")


@pytest.mark.slurm
def test_slurm_gives_the_local_tables_despite_a_cancelled_job_and_an_outage(
    tmp_path, slurm, local_tables
):
    project = project_on(slurm, tmp_path, HOME=str(CHECKOUT))
    controller = int(re.search(r"slurmctld (\d+)", (slurm.state / "pids").read_text())[1])
    listing = "squeue", "--noheader", "--states=RUNNING", "--format=%i %T"
    options = "--profile", "slurm", "--default-resources", "slurm_partition=main"
    with running(project, *options) as run:
        cancelled = slurm.await_job(run, *listing)
        slurm.call("scancel", cancelled)
        wait_until(lambda: f"Job {cancelled} " in (tmp_path / "run.log").read_text(), 120)
        slurm.await_job(run, *listing)
        os.kill(controller, signal.SIGSTOP)
        try:
            time.sleep(60)
        finally:
            os.kill(controller, signal.SIGCONT)
    log = (tmp_path / "run.log").read_text()
    assert re.search(f"Job {cancelled} .* (left the queue|ended with status)", log)
    assert "Socket timed out" in log
    assert project.tables() == local_tables
    assert submissions(slurm) == computations(project) + 1
    wait_until(lambda: not slurm.call("squeue", "--noheader"), 10)


@pytest.mark.slurm
def test_a_value_added_to_a_sweep_submits_only_its_own_jobs(tmp_path, slurm):
    def sweep(*powers):
        settings = {"study": "inversion", "set": {"methods": ["inversion"]}}
        project.configure(STUDY | {"sweeps": {"p": settings | {"vary": {"fit.power": [*powers]}}}})
        project.run("results/sweeps/p/table.csv", "--profile", "slurm", presets=["quick"])
        files = project.results.glob("runs/**/metrics.parquet")
        return {file: file.stat().st_mtime_ns for file in files}, submissions(slurm)

    project = project_on(slurm, tmp_path)
    first, submitted = sweep(1)
    second, in_all = sweep(1, 2)
    assert first.items() < second.items()
    assert in_all - submitted == len(second) - len(first)
    runs = [pd.read_parquet(file).run.unique() for file in second]
    assert sum(map(len, runs)) == 2 * sum(pd.read_parquet(file).run.nunique() for file in first)
    assert set(pd.read_csv(project.results / "sweeps/p/table.csv")["fit.power"]) == {1, 2}


@pytest.mark.sge
def test_grid_engine_gives_the_local_tables_despite_a_job_in_error_and_a_deleted_one(
    tmp_path, sge, local_tables
):
    project = project_on(sge, tmp_path, CHAINLAB_SCHEDULER="sge")
    sge.call("qmod", "-d", "main")
    with running(project, "--profile", "cluster-generic") as run:
        in_error = sge.await_job(run, "qstat", "-s", "p")
        sge.call("qalter", "-wd", "/missing", in_error)
        sge.call("qmod", "-e", "main")
        wait_until(lambda: "Eqw" in (tmp_path / "run.log").read_text(), 60)
        deleted = sge.await_job(run, "qstat", "-s", "r")
        sge.call("qdel", deleted)
    log = (tmp_path / "run.log").read_text()
    assert re.search(f"Job {in_error} .* can't chdir to /missing", log)
    assert re.search(f"Job {deleted} .* left the queue", log)
    assert project.tables() == local_tables
    wait_until(lambda: not sge.call("qstat"), 10)
    next_id = int(sge.call("qsub", "-terse", "-h", script="true"))
    assert next_id - 1 == computations(project) + 2


@pytest.mark.sge
def test_a_run_whose_jobs_can_never_start_ends_with_the_reason(tmp_path, sge):
    project = project_on(
        sge, tmp_path, CHAINLAB_SCHEDULER="sge", CHAINLAB_SUBMIT_ARGS="-wd /missing"
    )
    options = "--profile", "cluster-generic", "--retries", 0
    output = project.run(TABLES, *options, presets=["quick"], succeeds=False)
    assert "can't chdir to /missing" in output
    assert not sge.call("qstat")


def test_provenance_names_the_environments_library_and_not_the_launchers(tmp_path, monkeypatch):
    """Under conda both are on a job's path, the environment's first."""
    record = tmp_path / "pandas-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: pandas\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert provenance.facts()["packages"]["pandas"] == "1.0"
