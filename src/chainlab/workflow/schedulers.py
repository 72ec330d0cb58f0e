"""The submit, status and cancel commands of the cluster-generic profile.

A job writes its exit status to a file, so a scheduler need only say whether it still has the
job. That works without accounting, and notices a job that was killed.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from chainlab.errors import nearest

GRACE_SECONDS = 30
"""How long a shared disk may take to show the exit status of a job that has left the queue."""


@dataclass(frozen=True)
class Scheduler:
    submit: str
    """Reads the job's script from standard input."""
    job_id: str
    query: str
    alive: str
    """Matches what `query` prints for a job that waits or runs."""
    cancel: str


SCHEDULERS = {
    "pbs": Scheduler(
        submit="qsub -V -N chainlab -j oe -o {log} -l select=1:ncpus={cpus}:mem={mem_mb}mb "
        "-l walltime={clock}:00",
        job_id=r"(?m)^(\d\S*)",
        query="qstat -f",
        alive=r"job_state = [^CFX]",
        cancel="qdel",
    ),
    "sge": Scheduler(
        submit="qsub -terse -V -S /bin/sh -N chainlab -j y -o {log} "
        "-l mem_free={mem_mb}M,h_rt={clock}:00",
        job_id=r"(?m)^(\d+)",
        query="qstat -j",
        alive=r"job_number:",
        cancel="qdel",
    ),
    "lsf": Scheduler(
        submit="bsub -J chainlab -o {log} -n {cpus} -R rusage[mem={mem_mb}MB] -W {clock}",
        job_id=r"Job <(\d+)>",
        query="bjobs -noheader -o stat",
        alive=r"PEND|PROV|RUN|SUSP|WAIT|UNKWN",
        cancel="bkill",
    ),
    "slurm": Scheduler(
        submit="sbatch --parsable -J chainlab -o {log} -c {cpus} --mem={mem_mb} -t {clock}:00",
        job_id=r"(?m)^(\d+)",
        query="squeue --noheader --format=%T --jobs",
        alive=r"PENDING|CONFIGURING|RUNNING|COMPLETING|SUSPENDED|REQUEUE",
        cancel="scancel",
    ),
}


def _scheduler() -> Scheduler:
    name = os.environ.get("CHAINLAB_SCHEDULER", "")
    if name not in SCHEDULERS:
        sys.exit(f"Set CHAINLAB_SCHEDULER to your cluster's scheduler. {nearest(name, SCHEDULERS)}")
    return SCHEDULERS[name]


def _records() -> Path:
    """This run's own folder: a job left by a killed run, with other settings, never succeeds."""
    folder = Path(os.environ["CHAINLAB_JOBS"])
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def submit() -> None:
    """Submit the job script named on the command line, and print the scheduler's id for it."""
    scheduler, script = _scheduler(), Path(sys.argv[-1])
    job = json.loads(script.read_text().partition("# properties = ")[2].splitlines()[0])
    stem = _records() / uuid.uuid4().hex
    log = Path("results", "logs", "cluster", f"{stem.name}.log").absolute()
    log.parent.mkdir(parents=True, exist_ok=True)
    hours, minutes = divmod(job["resources"]["runtime"], 60)
    values = {"cpus": job["threads"], "mem_mb": job["resources"]["mem_mb"], "log": log}
    words = [w.format(**values, clock=f"{hours}:{minutes:02}") for w in scheduler.submit.split()]
    words += shlex.split(os.environ.get("CHAINLAB_SUBMIT_ARGS", ""))
    wrapper = f"#!/bin/sh\nsh {shlex.quote(str(script))}\necho $? >{shlex.quote(str(stem))}\n"
    answer = subprocess.run(words, input=wrapper, stdout=subprocess.PIPE, text=True)
    found = re.search(scheduler.job_id, answer.stdout)
    if answer.returncode or not found:
        sys.exit(f"{shlex.join(words)} did not submit the job. {answer.stdout}")
    (_records() / f"{found[1]}.exit").symlink_to(stem)
    print(f"Job {found[1]} logs to {log}", file=sys.stderr)
    print(found[1])


def status() -> None:
    """Print running, success or failed for the job id on the command line."""
    scheduler, job = _scheduler(), sys.argv[-1]
    result, missed = _records() / f"{job}.exit", _records() / f"{job}.missed"
    if result.exists() and (code := result.read_text().strip()):
        print("success" if code == "0" else "failed")
        return
    answer = subprocess.run([*scheduler.query.split(), job], capture_output=True, text=True)
    if re.search(scheduler.alive, answer.stdout):
        missed.unlink(missing_ok=True)
    elif not missed.exists():
        missed.write_text(str(time.time()))
    lost = missed.exists() and time.time() - float(missed.read_text()) > GRACE_SECONDS
    print("failed" if lost else "running")


def cancel() -> None:
    sys.exit(subprocess.run([_scheduler().cancel, *sys.argv[1:]]).returncode)
