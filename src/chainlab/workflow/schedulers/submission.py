"""Handing one job to the scheduler, exactly once."""

import os
import re
import shlex
import time
from collections.abc import Mapping
from pathlib import Path

from chainlab.errors import InputError, nearest
from chainlab.workflow.schedulers.dialects import OutageError, Scheduler, call, complaint
from chainlab.workflow.schedulers.runs import Job, Run, tell

LOGS = Path("results", "logs", "cluster")
SECONDS_BETWEEN_TRIES = 10
PROMPT_SECONDS = 5
"""A scheduler that refuses a job and lists the queue within this time has no backlog."""

# It ends with 0 or 1, as Grid Engine takes some other statuses for an order to requeue.
_WRAPPER = """\
#!/bin/sh
if ! test -e {stem}.ticket; then
    echo "This job was withdrawn, or this node does not share the working folder."
    exit 1
fi
sh {script}
status=$?
echo $status >{stem}.exit
test $status = 0
"""


def resource_words(
    scheduler: Scheduler, facts: Mapping[str, object], request: str | None, gpu_request: str | None
) -> list[str]:
    """What a job asks for, in the site's words if it has its own, or else the scheduler's usual."""
    if not facts.get("gpu"):
        template = scheduler.request if request is None else request
    elif gpu_request is not None or request is None:
        template = scheduler.gpu_request if gpu_request is None else gpu_request
    else:
        raise InputError("This job needs a GPU. Give chainlab-submit a --gpu-request as well.")
    options = [words for resource, words in scheduler.options.items() if facts.get(resource)]
    for resource in facts:
        if (
            scheduler.options
            and resource.startswith("slurm_")
            and resource not in scheduler.options
        ):
            raise InputError(
                f'The resource "{resource}" is not known. '
                "Put other options for sbatch in CHAINLAB_SUBMIT_ARGS."
            )
    return _fill(" ".join([template, *options]), facts)


def _fill(template: str, facts: Mapping[str, object]) -> list[str]:
    def value(found: re.Match[str]) -> str:
        if found[1] not in facts:
            raise InputError(f'{template}: the job has no "{found[1]}". {nearest(found[1], facts)}')
        return str(facts[found[1]])

    return [re.sub(r"<(\w+)>", value, word) for word in shlex.split(template)]


def submit(run: Run, script: Path, rule: str, request: list[str]) -> str:
    """Queue `script` and return its id, waiting out an outage that began during the run."""
    scheduler = run.scheduler
    request = [*request, *shlex.split(os.environ.get("CHAINLAB_SUBMIT_ARGS", ""))]
    LOGS.mkdir(parents=True, exist_ok=True)
    refusals = 0
    while True:
        name = run.prefix + os.urandom(4).hex()
        log = LOGS.absolute() / f"{name}.log"
        words = [*_fill(scheduler.submit, {"name": name, "log": log}), *request]
        run.write(f"{name}.ticket", "")
        sent = time.time()
        answer = call(*words, script=_wrapper(script, run.folder / name))
        found = None if answer.returncode else re.search(scheduler.job_id, answer.stdout)
        job, outage = (found[1], False) if found else _search(run, name, sent)
        if job:
            run.save(Job(job, name, rule, shlex.join(request), str(log), time.time()))
            run.write("reached", "yes")
            return job
        run.withdraw(name)
        # One refusal proves nothing: an outage may have ended just before the search.
        refusals = 0 if outage else refusals + 1
        if refusals == 2:
            raise InputError(f"The job was not submitted: {complaint(answer)}\n{shlex.join(words)}")


def _wrapper(script: Path, stem: Path) -> str:
    return _WRAPPER.format(script=shlex.quote(str(script)), stem=shlex.quote(str(stem)))


def _search(run: Run, name: str, sent: float) -> tuple[str | None, bool]:
    """The id of a job that was queued though its submission failed, and if there was an outage."""
    outage = looked = False
    while True:
        try:
            entries = run.scheduler.look_up()
        except OutageError as error:
            if not run.read("reached"):  # more likely the wrong scheduler or host than an outage
                return None, False
            if not outage:
                tell(f"A job will be submitted once the scheduler answers again: {error}")
            outage, looked = True, False
        else:
            job = next((job for job in entries if entries[job].name == name), None)
            # A scheduler that was slow or away may answer us before it reaches the submission.
            if job or looked or time.time() - sent < PROMPT_SECONDS:
                return job, outage
            looked = True
        time.sleep(SECONDS_BETWEEN_TRIES)
