"""Each scheduler's commands, and what their answers mean."""

import abc
import getpass
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple

SECONDS_TO_ANSWER = 120

State = Literal["waiting", "running", "stuck", "gone"]


class Entry(NamedTuple):
    """What a scheduler says of a job. One that is stuck will never start by itself."""

    state: State
    reason: str = ""
    name: str = ""


class OutageError(Exception):
    """The scheduler gave no definite answer."""


def call(*words: str, script: str = "") -> subprocess.CompletedProcess[str]:
    """Run a scheduler's command. One that hangs, or cannot start, counts as having failed."""
    # A user's own defaults for squeue or scancel could hide jobs from them.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        return subprocess.run(
            words,
            input=script,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS_TO_ANSWER,
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        return subprocess.CompletedProcess(words, 1, "", str(error))


def complaint(answer: subprocess.CompletedProcess[str]) -> str:
    words = f"{answer.stderr} {answer.stdout}".split()
    return " ".join(words)[:500] or f"{answer.args[0]} ended with status {answer.returncode}"


def _find(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1].strip() if found else ""


def _number(job: str) -> str:
    """PBS writes one job's id with a shorter or a longer name for its server."""
    return job.partition(".")[0]


class Scheduler(abc.ABC):
    """In the command lines, <word> stands for a fact about the job, such as a resource."""

    submit: str
    """Reads the job's script from standard input."""
    request: str
    gpu_request: str
    options: ClassVar[Mapping[str, str]] = {}
    """What to add for a job that has one of these resources."""
    job_id = r"(?m)^(\d+)"
    cancel = "qdel"
    unknown: str | None = None
    """Matches the error for a job that has left, if `query` asks for jobs by id."""
    no_jobs: str | None = None
    """The error with which `query` answers if the user has no jobs."""

    @abc.abstractmethod
    def query(self, jobs: Sequence[str]) -> list[str]:
        """The command that lists at least `jobs` or, given none, all of the user's."""

    @abc.abstractmethod
    def parse(self, listing: str) -> Iterator[tuple[str, Entry]]:
        """The listed jobs' ids and entries. A state that we do not know counts as running."""

    def explain(self, job: str, entry: Entry) -> str:
        """Why a job waits or is stuck."""
        return entry.reason or "the scheduler gives no reason"

    def look_up(self, jobs: Sequence[str] = ()) -> dict[str, Entry]:
        """An entry for each of `jobs` and any others listed, from one query."""
        answer = call(*self.query(jobs))
        ids = {_number(job): job for job in jobs}
        entries = {ids.get(_number(job), job): entry for job, entry in self.parse(answer.stdout)}
        absent = {_number(job) for job in jobs if job not in entries}
        if self.unknown and jobs:
            definite = absent <= set(re.findall(self.unknown, answer.stderr + answer.stdout))
        else:
            definite = answer.returncode == 0 or answer.stderr.strip() == self.no_jobs
        if not definite:
            raise OutageError(complaint(answer))
        return entries | {ids[number]: Entry("gone") for number in absent}


class Slurm(Scheduler):
    submit = "sbatch --parsable --export=ALL -J <name> -o <log>"
    request = "-c <cpus> --mem=<mem_mb> -t <runtime>"
    gpu_request = f"{request} --gres=gpu:<gpu>"
    options: ClassVar = {
        "slurm_account": "--account=<slurm_account>",
        "slurm_partition": "--partition=<slurm_partition>",
        "qos": "--qos=<qos>",
        "constraint": "--constraint=<constraint>",
    }
    cancel = "scancel"
    _ENDS = r"CANCELLED|COMPLETED|DEADLINE|FAILED|\w+_FAIL|OUT_OF_MEMORY|PREEMPTED|TIMEOUT"
    _HELD_AFTER_FAILURE = "launch.failed.requeued.held|JobHoldMaxRequeue|DependencyNeverSatisfied"

    def query(self, jobs: Sequence[str]) -> list[str]:
        everything = ["--all", "--states=all", f"--user={os.getuid()}"]
        return ["squeue", *everything, "--noheader", "--format=%i|%T|%j|%r"]

    def parse(self, listing: str) -> Iterator[tuple[str, Entry]]:
        for job, state, name, reason in re.findall(r"(?m)^(\d+)\|(\w+)\|(.*?)\|(.*)$", listing):
            if re.fullmatch(self._ENDS, state):
                yield job, Entry("gone", state, name)
            elif state == "SPECIAL_EXIT" or re.match(self._HELD_AFTER_FAILURE, reason):
                yield job, Entry("stuck", reason, name)
            else:
                waits = state in ("PENDING", "SUSPENDED") or state.endswith("_HOLD")
                yield job, Entry("waiting" if waits else "running", reason, name)


class GridEngine(Scheduler):
    submit = "qsub -terse -V -S /bin/sh -N <name> -j y -o <log>"
    request = "-l mem_free=<mem_mb>M,h_rt=<clock>:00"
    gpu_request = f"{request},gpu=<gpu>"

    def query(self, jobs: Sequence[str]) -> list[str]:
        return ["qstat", "-xml", "-s", "a", "-u", getpass.getuser()]

    def parse(self, listing: str) -> Iterator[tuple[str, Entry]]:
        for block in listing.split("<job_list")[1:]:
            job, name, code = (
                _find(f"<{tag}>(.*?)<", block) for tag in ("JB_job_number", "JB_name", "state")
            )
            state: State = "stuck" if "E" in code else "waiting" if "q" in code else "running"
            yield job, Entry(state, code, name)

    def explain(self, job: str, entry: Entry) -> str:
        if entry.state == "stuck":
            reason = _find(r"error reason +\d+:(.*)", call("qstat", "-j", job).stdout)
        else:  # changes nothing, and answers even where the scheduler keeps no reasons
            reason = _find(r"(?:Job \d+ )?(.*)", call("qalter", "-w", "p", job).stdout)
        return f"{entry.reason} {reason}".strip()


class Pbs(Scheduler):
    submit = "qsub -V -N <name> -j oe -o <log>"
    request = "-l select=1:ncpus=<cpus>:mem=<mem_mb>mb -l walltime=<clock>:00"
    gpu_request = "-l select=1:ncpus=<cpus>:mem=<mem_mb>mb:ngpus=<gpu> -l walltime=<clock>:00"
    job_id = r"(?m)^(\d\S*)"
    unknown = r"(?:Unknown Job Id\D*|qstat: (?=\S+ Job has finished))(\d+)"

    def query(self, jobs: Sequence[str]) -> list[str]:
        return ["qstat", "-f", *jobs]

    def parse(self, listing: str) -> Iterator[tuple[str, Entry]]:
        for block in listing.replace("\n\t", "").split("Job Id:")[1:]:  # a tab continues a line
            code, name, reason, holds = (
                _find(f" {key} = (.*)", block)
                for key in ("job_state", "Job_Name", "comment", "Hold_Types")
            )
            state: State = "waiting" if code in ("Q", "H", "W", "S", "U") else "running"
            if code in ("C", "F", "X"):
                state = "gone"
            elif code == "H" and ("too many failed attempts" in reason or "p" in holds):
                state = "stuck"  # a hold of type p is for a bad password
            yield block.split()[0], Entry(state, reason or f"state {code}", name)


class Lsf(Scheduler):
    submit = "bsub -J <name> -o <log>"
    request = "-n <cpus> -R rusage[mem=<mem_mb>MB] -W <clock>"
    gpu_request = f"{request} -gpu num=<gpu>"
    job_id = r"Job <(\d+)>"
    cancel = "bkill"
    unknown = r"Job <(\d+)> is not found"
    no_jobs = "No unfinished job found"

    def query(self, jobs: Sequence[str]) -> list[str]:
        return ["bjobs", "-noheader", "-o", "jobid stat job_name delimiter='|'", *jobs]

    def parse(self, listing: str) -> Iterator[tuple[str, Entry]]:
        for job, code, name in re.findall(r"(?m)^(\d+)\|(\w+)\|(.*)$", listing):
            state: State = "waiting" if code == "PEND" or code.endswith("SUSP") else "running"
            yield job, Entry("gone" if code in ("DONE", "EXIT", "ZOMBI") else state, code, name)

    def explain(self, job: str, entry: Entry) -> str:
        lines = call("bjobs", "-p", job).stdout.splitlines()
        return " ".join([entry.reason, *(line.strip() for line in lines if line.startswith(" "))])


SCHEDULERS: dict[str, Scheduler] = {
    "slurm": Slurm(),
    "sge": GridEngine(),
    "pbs": Pbs(),
    "lsf": Lsf(),
}
