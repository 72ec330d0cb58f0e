"""Both cluster profiles on a real one-node Slurm, whose jobs can write to neither home nor code."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from driver import CHECKOUT, SMALL, Project, wait_until

pytestmark = [pytest.mark.slurm, pytest.mark.xdist_group("reference")]


@pytest.fixture(scope="module")
def cluster(shared):
    """The command that runs its arguments where Slurm can be reached."""
    if not shutil.which("slurmctld") or os.geteuid():
        pytest.skip("needs root, and the packages slurmctld, slurmd, slurm-client and munge")
    with tempfile.TemporaryDirectory() as state:
        subprocess.run([shared / "tools/slurm/up", state], check=True)
        try:
            for folder in (CHECKOUT, sys.prefix):  # seen only inside the cluster's namespace
                subprocess.run([f"{state}/run", "mount", "-Bo", "ro", folder, folder], check=True)
            yield f"{state}/run"
        finally:
            subprocess.run([shared / "tools/slurm/down", state], check=True)


@pytest.mark.parametrize("profile", ["slurm", "cluster-generic"])
def test_a_cluster_gives_the_local_tables_despite_a_cancelled_job(
    tmp_path, cluster, reference_tables, profile
):
    def running():
        command = [cluster, "squeue", "--noheader", "--states=RUNNING", "--format=%i"]
        return run.poll() is not None or subprocess.check_output(command, text=True).split()

    project = Project(tmp_path, prefix=[cluster])
    project.configure(SMALL)
    project.environment |= {"HOME": str(CHECKOUT), "CHAINLAB_SCHEDULER": "slurm"}
    project.environment["PATH"] += f"{os.pathsep}{Path(sys.executable).parent}"
    run = project.start(
        "--profile", profile, "--seconds-between-status-checks", 2, presets=["quick"]
    )
    try:
        jobs = wait_until(running)
        assert jobs is not True, (tmp_path / "run.log").read_text()
        subprocess.run([cluster, "scancel", jobs[0]], check=True)
        run.wait(900)
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
    log = (tmp_path / "run.log").read_text()
    assert run.returncode == 0, log[-6000:]
    assert "Trying to restart" in log
    assert project.tables() == reference_tables
    submissions = re.findall("has been submitted with SLURM|with external jobid", log)
    assert 0 < len(submissions) < len(list(project.results.glob("logs/**/*.log"))) / 2
