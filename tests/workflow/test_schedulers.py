"""The cluster commands, against stand-ins that answer as each scheduler's manual says."""

import atexit
import json
import os
import socket
import subprocess
import sys
import time
from typing import NamedTuple

import pytest

from chainlab.workflow import schedulers
from chainlab.workflow.schedulers import dialects, runs


class Manual(NamedTuple):
    """A scheduler's programs and answers. {0} is a job's number."""

    submit: str
    query: str
    cancel: str
    receipt: str
    row: str
    states: dict[str, str]
    outage: str
    gpu: str
    unknown: str = ""
    detail: str = ""


MANUALS = {
    "slurm": Manual(
        *("sbatch", "squeue", "scancel", "{0}", "{0}|{state}|{name}|{reason}"),
        {"running": "RUNNING", "waiting": "PENDING", "stuck": "PENDING", "ended": "TIMEOUT"},
        outage="slurm_load_jobs error: Unable to contact slurm controller (connect failure)",
        gpu="--gres=gpu:1",
    ),
    "sge": Manual(
        *("qsub", "qstat", "qdel", "{0}"),
        '<job_list state="x">\n<JB_job_number>{0}</JB_job_number>\n<JB_name>{name}</JB_name>\n'
        "<state>{state}</state>\n</job_list>",
        {"running": "r", "waiting": "qw", "stuck": "Eqw"},
        outage="error: commlib error: got select error (Connection refused)",
        gpu=",gpu=1",
        detail="error reason    1:  {reason}",
    ),
    "pbs": Manual(
        *("qsub", "qstat", "qdel", "{0}.head"),
        "Job Id: {0}.head.example\n    Job_Name = {name}\n    job_state = {state}\n"
        "    Hold_Types = n\n    comment = {reason}",
        {"running": "R", "waiting": "Q", "stuck": "H", "ended": "C"},
        outage="qstat: cannot connect to server head (errno=111)",
        gpu=":ngpus=1",
        unknown="qstat: {0}.head Job has finished, use -x or -H to obtain historical information",
    ),
    "lsf": Manual(
        *("bsub", "bjobs", "bkill", "Job <{0}> is submitted to queue <q>.", "{0}|{state}|{name}"),
        {"running": "UNKWN", "waiting": "PEND", "ended": "EXIT"},
        outage="LSF is down. Please wait ...",
        gpu="-gpu num=1",
        unknown="Job <{0}> is not found",
        detail="JOBID USER STAT\n {reason}",
    ),
}


class Cluster:
    """Stands in for a scheduler's programs and for the clock."""

    def __init__(self, name, folder, monkeypatch, capsys):
        self.manual, self.folder = MANUALS[name], folder
        self.monkeypatch, self.capsys = monkeypatch, capsys
        self.jobs, self.scripts, self.calls, self.said = {}, {}, [], ""
        self.now, self.down_until, self.loses_receipts, self.refusal = 1e9, 0, 0, ""
        monkeypatch.chdir(folder)
        monkeypatch.setenv("CHAINLAB_SCHEDULER", name)
        monkeypatch.setenv("CHAINLAB_JOBS", "")
        monkeypatch.delenv("CHAINLAB_SUBMIT_ARGS", raising=False)
        monkeypatch.setattr(dialects.subprocess, "run", self.program)
        monkeypatch.setattr(time, "time", lambda: self.now)
        monkeypatch.setattr(time, "sleep", self.sleep)
        monkeypatch.setattr(atexit, "register", lambda close: setattr(self, "end_run", close))
        runs.begin()

    def sleep(self, seconds):
        self.now += seconds

    def program(self, words, input, **options):
        self.calls.append(" ".join(words))
        status, output, errors = self.answer(words, input)
        return subprocess.CompletedProcess(words, status, output, errors)

    def answer(self, words, script):
        manual = self.manual
        named = [int(number) for word in words if (number := word.partition(".")[0]).isdecimal()]
        if self.now < self.down_until:
            return 1, "", manual.outage
        if words[0] == manual.submit:
            if self.refusal:
                return 1, "", self.refusal
            number = 41 + len(self.scripts)
            name = next(word for word in words if word.startswith("chainlab-"))
            self.jobs[number], self.scripts[number] = {"name": name}, script
            self.set(number, "running")
            self.loses_receipts -= 1
            if self.loses_receipts >= 0:
                raise subprocess.TimeoutExpired(words, 120)
            return 0, manual.receipt.format(number), ""
        if words[0] == manual.cancel:
            for number in named:
                self.jobs.pop(number, None)
            return 0, "", ""
        if {"-j", "-p", "-w"} & set(words):
            return 0, manual.detail.format(**self.jobs[named[0]]), ""
        rows = [manual.row.format(n, **job) for n, job in self.jobs.items() if n in (named or [n])]
        errors = [manual.unknown.format(number) for number in named if number not in self.jobs]
        return int(bool(errors)), "\n".join(rows), "\n".join(errors)

    def set(self, number, state, reason="None"):
        self.jobs[number] |= {"state": self.manual.states[state], "reason": reason}

    def execute(self, number):
        with subprocess.Popen(["sh", "-c", self.scripts[number]], stdout=subprocess.DEVNULL):
            self.jobs.pop(number, None)

    def command(self, function, *arguments):
        self.monkeypatch.setattr(sys, "argv", ["command", *arguments])
        function()
        output = self.capsys.readouterr()
        self.said += output.err
        return output.out.strip()

    def submit(self, *options, ending="exit 0", **resources):
        job = {"rule": "fit", "threads": 1, "resources": {"mem_mb": 700, "runtime": 65} | resources}
        script = self.folder / f"job {len(self.scripts)}.sh"
        script.write_text(f"# properties = {json.dumps(job)}\necho ran >>work\n{ending}\n")
        return self.command(schedulers.submit, *options, str(script))

    def watch(self, job, seconds=0):
        """The job's status once it has ended, or else after polling for so long."""
        end = self.now + seconds
        while (status := self.command(schedulers.status, job)) == "running" and self.now < end:
            self.sleep(10)
        return status

    def called(self, program):
        return [call for call in self.calls if call.startswith(program)]


@pytest.fixture(params=MANUALS)
def cluster(request, tmp_path, monkeypatch, capsys):
    folder = tmp_path / "my work"
    folder.mkdir()
    return Cluster(request.param, folder, monkeypatch, capsys)


def only(*names):
    return pytest.mark.parametrize("cluster", names, indirect=True)


@pytest.mark.parametrize(("ending", "verdict"), [("exit 0", "success"), ("exit 3", "failed")])
def test_a_job_is_followed_to_its_end(cluster, monkeypatch, ending, verdict):
    monkeypatch.setenv("CHAINLAB_SUBMIT_ARGS", "-q short")
    job = cluster.submit(ending=ending)
    words = cluster.calls[0]
    assert "=700" in words and ("1:05" in words or "-t 65" in words) and words.endswith("-q short")
    assert cluster.watch(job, 100) == "running"
    cluster.execute(41)
    assert cluster.watch(job) == verdict
    runs.begin()
    assert cluster.watch(job) == "failed"  # a later run may have other settings


def test_an_outage_loses_no_job(cluster):
    job = cluster.submit()
    cluster.down_until = cluster.now + 600
    assert cluster.watch(job, 700) == "running"
    assert cluster.said.count(cluster.manual.outage) == 4  # after 0, 1, 3 and 7 minutes
    assert "answers again" in cluster.said and not cluster.called(cluster.manual.cancel)


def test_a_job_can_succeed_during_an_outage(cluster):
    job = cluster.submit()
    cluster.down_until = cluster.now + 600
    cluster.execute(41)
    assert cluster.watch(job) == "success"


def test_a_vanished_job_is_cancelled_and_fails_after_the_grace(cluster):
    job, other = cluster.submit(), cluster.submit()
    del cluster.jobs[41]
    assert cluster.watch(job, 20) == "running"
    assert cluster.watch(job, 10) == "failed"
    assert cluster.called(cluster.manual.cancel) == [f"{cluster.manual.cancel} {job}"]
    assert cluster.watch(other) == "running"
    cluster.execute(41)  # as if the scheduler brought it back
    assert not (cluster.folder / "work").exists()


@only("slurm", "pbs", "lsf")
def test_a_job_listed_as_ended_fails_unless_its_status_shows_late(cluster):
    late, killed = cluster.submit(), cluster.submit()
    cluster.set(41, "ended")
    cluster.set(42, "ended")
    assert cluster.watch(late, 20) == "running"
    cluster.execute(41)
    assert (cluster.watch(killed, 10), cluster.watch(late)) == ("failed", "success")


@only("pbs")
@pytest.mark.parametrize("words", ["Unknown Job Id {0}.head", "Unknown Job Id Error {0}.head"])
def test_pbs_and_torque_have_their_own_words_for_a_forgotten_job(cluster, words):
    cluster.manual = cluster.manual._replace(unknown=f"qstat: {words}")
    job = cluster.submit()
    cluster.jobs.clear()
    assert cluster.watch(job, 30) == "failed"


@pytest.mark.parametrize(
    ("cluster", "reason"),
    [
        ("sge", "can't chdir to /missing"),
        ("pbs", "job held, too many failed at\n\ttempts to run"),
        ("slurm", "launch failed requeued held"),
    ],
    indirect=["cluster"],
)
def test_a_stuck_job_is_explained_and_deleted(cluster, reason):
    job = cluster.submit()
    cluster.set(41, "stuck", reason)
    assert cluster.watch(job) == "failed"
    assert reason.replace("\n\t", "") in cluster.said and not cluster.jobs


def test_a_long_wait_is_explained_now_and_then(cluster):
    job, other = cluster.submit(), cluster.submit()
    cluster.set(41, "waiting", "no node has the memory")
    assert cluster.watch(job, 50) == "running" and not cluster.said
    assert cluster.watch(job, 550) == "running"
    lines = cluster.said.splitlines()
    assert len(lines) == 4 and f"Job {other}" not in cluster.said
    assert all(words in lines[0] for words in (f"Job {job} (fit)", "=700", "has the memory"))


def test_one_query_serves_all_jobs(cluster):
    jobs = [cluster.submit() for _ in range(20)]
    for _ in range(3):
        assert {cluster.watch(job) for job in jobs} == {"running"}
        cluster.sleep(10)
    assert len(cluster.called(cluster.manual.query)) == 3


def test_a_submission_waits_out_an_outage(cluster):
    cluster.submit()
    cluster.down_until = cluster.now + 300
    assert cluster.submit().startswith("42") and len(cluster.jobs) == 2


def test_a_submission_whose_answer_is_lost_is_not_repeated(cluster):
    cluster.loses_receipts = 1
    job = cluster.submit()
    assert list(cluster.jobs) == [41]
    cluster.execute(41)
    assert cluster.watch(job) == "success"


def test_a_submission_that_a_waking_scheduler_handles_late_is_not_repeated(cluster, monkeypatch):
    def answer(words, script):
        if words[0] == cluster.manual.submit:
            backlog.append((words, script))
            cluster.sleep(60)
            return 1, "", "Socket timed out"
        listing = usual(words, script)
        while backlog:
            usual(*backlog.pop())
        return listing

    usual, backlog = cluster.answer, []
    monkeypatch.setattr(cluster, "answer", answer)
    assert cluster.submit().startswith("41")
    assert len(cluster.called(cluster.manual.submit)) == 1


def test_a_refusal_is_passed_on_and_so_is_a_scheduler_that_never_answered(cluster):
    cluster.refusal = "no such queue"
    with pytest.raises(SystemExit, match="no such queue"):
        cluster.submit()
    cluster.down_until = cluster.now + 600
    with pytest.raises(SystemExit, match=cluster.manual.outage[:12]):
        cluster.submit()


def test_a_gpu_is_requested_only_for_a_job_that_needs_one(cluster):
    cluster.submit()
    cluster.submit(gpu=1)
    assert [cluster.manual.gpu in call for call in cluster.calls] == [False, True]


@only("pbs")
def test_a_site_sets_the_resource_words(cluster):
    torque = ["--request", "-l nodes=1:ppn=<cpus>,mem=<mem_mb>mb,walltime=<clock>:00"]
    cluster.submit(*torque)
    assert cluster.calls[0].endswith(".log -l nodes=1:ppn=1,mem=700mb,walltime=1:05:00")
    with pytest.raises(SystemExit, match="--gpu-request"):
        cluster.submit(*torque, gpu=1)
    cluster.submit(*torque, "--gpu-request", "-l nodes=1:gpus=<gpu>", gpu=1)
    assert cluster.calls[1].endswith(".log -l nodes=1:gpus=1")
    with pytest.raises(SystemExit, match='Did you mean "mem_mb"'):
        cluster.submit("--request", "-l mem=<mem_gb>")


@only("slurm")
def test_slurm_takes_account_partition_and_qos_from_resources(cluster):
    cluster.submit(slurm_account=1234, slurm_partition="main", qos="long")
    assert cluster.calls[0].endswith("--account=1234 --partition=main --qos=long")
    with pytest.raises(SystemExit, match="CHAINLAB_SUBMIT_ARGS"):
        cluster.submit(slurm_extra="--nice")


def test_a_run_ends_by_cancelling_its_own_jobs_only(cluster):
    cluster.submit()
    cluster.jobs[7] = cluster.jobs[41] | {"name": "other-work"}
    cluster.end_run()
    assert list(cluster.jobs) == [7] and not runs.recorded_runs()


def test_the_next_run_cancels_what_a_killed_run_left(cluster):
    cluster.submit()
    first = runs.Run.current()
    first.write("owner", f"{socket.gethostname()} {os.getppid()}")
    runs.begin()
    assert cluster.jobs  # its process is alive
    with subprocess.Popen(["true"]) as ended:
        first.write("owner", f"{socket.gethostname()} {ended.pid}")
    cluster.down_until = cluster.now + 10
    runs.begin()
    cluster.sleep(10)
    runs.begin()
    assert not cluster.jobs and not first.folder.exists()


def test_the_jobs_of_a_run_on_another_host_are_cancelled_only_on_request(cluster):
    cluster.submit()
    runs.Run.current().write("owner", f"another-login-node {os.getpid()}")
    runs.begin()
    assert cluster.jobs
    with pytest.raises(SystemExit, match="0"):
        cluster.command(schedulers.cancel)
    assert not cluster.jobs
