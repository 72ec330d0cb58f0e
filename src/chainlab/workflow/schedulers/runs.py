"""What one run has submitted, kept in files because each command is a process of its own.

A run's folder in .snakemake/chainlab/cluster/ holds:

    scheduler      the scheduler's name
    owner          the host and process id of the run
    NAME.ticket    exists while the submission NAME is wanted; a job without one does nothing
    NAME.exit      the exit status, written by the job
    ID.job         the record of a job that has not ended
    ID.verdict     "success" or "failed", in its place once it has
    clock          when the scheduler was last asked and the user last told
    reached        exists once the scheduler has accepted a job
    withdrawn      exists once a ticket has been taken back
"""

import atexit
import dataclasses
import json
import os
import shutil
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

from chainlab.files import replacing
from chainlab.workflow.schedulers.dialects import SCHEDULERS, OutageError, Scheduler, call

RUNS = Path(".snakemake", "chainlab", "cluster")


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass
class Job:
    id: str
    name: str
    rule: str
    request: str
    log: str
    submitted: float
    gone_since: float | None = None


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def current(cls) -> "Run":
        if "CHAINLAB_JOBS" not in os.environ:
            sys.exit("Only a run of the workflow can call this, and it needs its hooks.")
        return cls(Path(os.environ["CHAINLAB_JOBS"]))

    @property
    def prefix(self) -> str:
        """How the names of its jobs start."""
        return f"chainlab-{self.folder.name}-"

    @property
    def scheduler(self) -> Scheduler:
        return SCHEDULERS[self.read("scheduler")]

    def read(self, name: str) -> str:
        """A file's text, which is empty if there is no such file yet."""
        try:
            return (self.folder / name).read_text().strip()
        except FileNotFoundError:
            return ""

    def write(self, name: str, text: str) -> None:
        with replacing(self.folder / name) as draft:
            draft.write_text(text)

    def remove(self, name: str) -> None:
        (self.folder / name).unlink(missing_ok=True)

    def save(self, job: Job) -> None:
        self.write(f"{job.id}.job", json.dumps(dataclasses.asdict(job)))

    def withdraw(self, name: str) -> None:
        """Make sure that a submission does no work if it starts, and is looked for at the end."""
        self.write("withdrawn", "yes")
        self.remove(f"{name}.ticket")

    def open_jobs(self) -> list[Job]:
        """The jobs that have no verdict yet, oldest first."""
        jobs = [Job(**json.loads(file.read_text())) for file in self.folder.glob("*.job")]
        return sorted(jobs, key=lambda job: job.submitted)

    def is_alive(self) -> bool | None:
        """Whether its process still runs, or None if that is on another host."""
        import psutil

        host, _, pid = self.read("owner").partition(" ")
        if host != socket.gethostname():
            return None
        # `chainlab run` replaces itself with a second run if a download has failed.
        return int(pid) != os.getpid() and psutil.pid_exists(int(pid))

    def close(self) -> None:
        """Cancel whatever the scheduler still has of this run, and delete the records."""
        for ticket in self.folder.glob("*.ticket"):
            self.withdraw(ticket.stem)
        if self.read("withdrawn"):
            try:
                self._cancel({job.id for job in self.open_jobs()})
            except OutageError as error:
                tell(
                    f"The jobs named {self.prefix}* could not be cancelled: {error}\n"
                    "The next run in this folder tries again, as does chainlab-cancel."
                )
                return
        shutil.rmtree(self.folder, ignore_errors=True)

    def _cancel(self, recorded: set[str]) -> None:
        # The name also finds a job whose submission got through without an answer.
        alive = [
            job
            for job, entry in self.scheduler.look_up().items()
            if entry.state != "gone" and (job in recorded or entry.name.startswith(self.prefix))
        ]
        if alive:
            tell(f"Cancelling the jobs that are left on the cluster: {' '.join(alive)}")
            call(self.scheduler.cancel, *alive)


def recorded_runs() -> list[Run]:
    return [Run(file.parent) for file in RUNS.absolute().glob("*/owner")]


def begin() -> None:
    """Start a run in this folder: none of its jobs outlives it, nor does one of a killed run."""
    for earlier in recorded_runs():
        if earlier.is_alive() is False:
            earlier.close()
    run = Run(RUNS.absolute() / os.urandom(4).hex())
    run.write("owner", f"{socket.gethostname()} {os.getpid()}")
    os.environ["CHAINLAB_JOBS"] = str(run.folder)
    atexit.register(run.close)
