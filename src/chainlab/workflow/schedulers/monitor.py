"""Deciding whether a job has ended, and telling the user what holds a run up.

A job writes its own exit status, so the scheduler need only say whether it still has the job.
That works without accounting, however soon the scheduler forgets a job.
"""

import json
import time

from chainlab.workflow.schedulers.dialects import Entry, OutageError, call
from chainlab.workflow.schedulers.runs import Job, Run, tell

SECONDS_BETWEEN_QUERIES = 10
GRACE_SECONDS = 30
"""How long a shared disk may take to show the exit status of a job that has left the queue."""
PATIENCE_SECONDS = 60
"""The wait after which a queued job is mentioned, and the first pause between reminders."""
JOBS_EXPLAINED = 5

Clock = dict[str, float]


def status(run: Run, job_id: str) -> str:
    """One of "running", "success" and "failed"."""
    if record := run.read(f"{job_id}.job"):
        if not _ended_by_itself(run, Job(**json.loads(record))):
            _review(run)
        return run.read(f"{job_id}.verdict") or "running"
    return run.read(f"{job_id}.verdict") or "failed"  # a job of another run had other settings


def _ended_by_itself(run: Run, job: Job) -> bool:
    code = run.read(f"{job.name}.exit")
    if code == "0":
        _conclude(run, job, "success")
    elif code:
        _fail(run, job, f"ended with status {code}")
    return bool(code)


def _conclude(run: Run, job: Job, verdict: str) -> None:
    run.write(f"{job.id}.verdict", verdict)
    run.remove(f"{job.name}.ticket")
    run.remove(f"{job.id}.job")


def _fail(run: Run, job: Job, cause: str) -> None:
    """Snakemake answers a failure with a second job, so the first must never start again."""
    run.withdraw(job.name)
    call(run.scheduler.cancel, job.id)
    tell(f"Job {job.id} ({job.rule}) {cause}. Its log: {job.log}")
    _conclude(run, job, "failed")


def _review(run: Run) -> None:
    """Ask the scheduler about all open jobs at once, unless it was asked a moment ago."""
    clock: Clock = json.loads(run.read("clock") or "{}")
    if time.time() - clock.get("asked", 0) < SECONDS_BETWEEN_QUERIES:
        return
    jobs = run.open_jobs()
    try:
        entries = run.scheduler.look_up([job.id for job in jobs])
    except OutageError as error:
        if _is_due(clock, "outage"):
            tell(f"The scheduler does not answer. The run keeps its jobs and waits: {error}")
    else:
        if clock.pop("outage", None):
            tell("The scheduler answers again.")
        for job in jobs:
            if not _ended_by_itself(run, job):
                _judge(run, job, entries[job.id])
        _report_waits(run, clock, entries)
    run.write("clock", json.dumps(clock | {"asked": time.time()}))


def _judge(run: Run, job: Job, entry: Entry) -> None:
    if entry.state == "stuck":
        _fail(run, job, f"cannot start, and is deleted: {run.scheduler.explain(job.id, entry)}")
    elif entry.state != "gone":
        if job.gone_since:
            job.gone_since = None
            run.save(job)
    elif not job.gone_since:
        job.gone_since = time.time()
        run.save(job)
    elif time.time() - job.gone_since >= GRACE_SECONDS:
        reason = entry.reason or "deleted, or stopped at a limit"
        _fail(run, job, f"left the queue without finishing ({reason})")


def _report_waits(run: Run, clock: Clock, entries: dict[str, Entry]) -> None:
    waiting = [
        job
        for job in run.open_jobs()
        if time.time() - job.submitted >= PATIENCE_SECONDS
        and entries.get(job.id, Entry("running")).state == "waiting"
    ]
    if waiting and _is_due(clock, "waits"):
        lines = [
            f"Job {job.id} ({job.rule}) has waited {(time.time() - job.submitted) / 60:.0f} min "
            f"for {job.request}: {run.scheduler.explain(job.id, entries[job.id])}"
            for job in waiting[:JOBS_EXPLAINED]
        ]
        if others := waiting[JOBS_EXPLAINED:]:
            lines.append(f"Also waiting: {' '.join(job.id for job in others)}")
        tell("\n".join(lines))


def _is_due(clock: Clock, topic: str) -> bool:
    """Whether to speak of `topic` now. The pause between reminders doubles, up to an hour."""
    if time.time() < clock.get(topic, 0):
        return False
    pause = clock.get(f"{topic} pause", PATIENCE_SECONDS)
    clock.update({topic: time.time() + pause, f"{topic} pause": min(2 * pause, 3600)})
    return True
