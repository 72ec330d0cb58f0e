"""The cluster-generic commands, against stand-ins that answer as each scheduler's manual says."""

import os
import sys

import pytest

from chainlab.workflow import schedulers

ANSWERS = {
    "pbs": ("qsub", "41.head", "41.head", "qstat", "    job_state = R", "    job_state = C"),
    "sge": ("qsub", "41", "41", "qstat", "job_number: 41", ""),
    "lsf": ("bsub", "Job <41> is submitted to queue <q>.", "41", "bjobs", "RUN", "EXIT"),
}


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize(
    ("ending", "verdict"), [("exit 0", "success"), ("exit 3", "failed"), (None, "failed")]
)
def test_a_job_is_followed_to_its_end(tmp_path, monkeypatch, capsys, name, ending, verdict):
    submit, receipt, job, query, running, gone = ANSWERS[name]

    def program(program, text):
        (tmp_path / program).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / program).chmod(0o755)

    def call(command, argument):
        monkeypatch.setattr(sys, "argv", ["command", argument])
        command()
        return capsys.readouterr().out.strip()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(schedulers, "GRACE_SECONDS", -1)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CHAINLAB_SCHEDULER", name)
    monkeypatch.setenv("CHAINLAB_SUBMIT_ARGS", "-q short")
    monkeypatch.setenv("CHAINLAB_JOBS", str(tmp_path / "this run"))
    program(submit, f'echo "$@" >arguments; cat >queued; echo "{receipt}"')
    program(query, f'echo "{running}"')
    properties = '{"threads": 1, "resources": {"mem_mb": 700, "runtime": 65}}'
    program("job.sh", f"# properties = {properties}\n{ending}")

    assert call(schedulers.submit, str(tmp_path / "job.sh")) == job
    arguments = (tmp_path / "arguments").read_text()
    assert "=700" in arguments and "1:05" in arguments and arguments.endswith("-q short\n")
    assert call(schedulers.status, job) == "running"
    if ending:
        os.system("sh queued")
    program(query, f'echo "{gone}"')
    assert call(schedulers.status, job) == verdict
    monkeypatch.setenv("CHAINLAB_JOBS", str(tmp_path / "a later run"))
    assert call(schedulers.status, job) == "failed"
