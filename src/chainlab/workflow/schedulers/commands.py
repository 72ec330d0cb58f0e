"""chainlab-submit, chainlab-status and chainlab-cancel, which the cluster profiles call."""

import argparse
import json
import os
import sys
from pathlib import Path

from chainlab.errors import InputError, nearest
from chainlab.workflow.schedulers import monitor, submission
from chainlab.workflow.schedulers.dialects import SCHEDULERS, call
from chainlab.workflow.schedulers.runs import Run, recorded_runs, tell

USUAL_NEEDS = {"mem_mb": 1000, "runtime": 60}
"""For a rule of the user's own that states none."""


def submit() -> None:
    """Submit one of Snakemake's job scripts, and print the scheduler's id for it."""
    parser = argparse.ArgumentParser("chainlab-submit", description=submit.__doc__)
    parser.add_argument("--scheduler", default=os.environ.get("CHAINLAB_SCHEDULER", ""))
    parser.add_argument("--request", help="the words that ask for cores, memory and time")
    parser.add_argument("--gpu-request", help="the same, for a job that needs a GPU")
    parser.add_argument("script", type=Path)
    options = parser.parse_args()
    if options.scheduler not in SCHEDULERS:
        advice = nearest(options.scheduler, SCHEDULERS)
        sys.exit(f"Set CHAINLAB_SCHEDULER to your cluster's scheduler. {advice}")

    job = json.loads(options.script.read_text().partition("# properties = ")[2].splitlines()[0])
    facts = USUAL_NEEDS | job["resources"] | {"cpus": job["threads"]}
    facts["clock"] = "{}:{:02}".format(*divmod(facts["runtime"], 60))
    rule = job.get("rule") or job["groupid"]
    run = Run.current()
    run.write("scheduler", options.scheduler)
    try:
        words = submission.resource_words(
            run.scheduler, facts, options.request, options.gpu_request
        )
        print(submission.submit(run, options.script.absolute(), rule, words))
    except InputError as error:
        sys.exit(str(error))


def status() -> None:
    """Print running, success or failed for a job of the current run."""
    parser = argparse.ArgumentParser("chainlab-status", description=status.__doc__)
    parser.add_argument("job")
    job = parser.parse_args().job
    print(monitor.status(Run.current(), job))


def cancel() -> None:
    """Cancel jobs of the current run or, given none, those left by killed runs in this folder."""
    parser = argparse.ArgumentParser("chainlab-cancel", description=cancel.__doc__)
    parser.add_argument("jobs", nargs="*")
    if jobs := parser.parse_args().jobs:
        sys.exit(call(Run.current().scheduler.cancel, *jobs).returncode)
    for run in recorded_runs():
        if run.is_alive():
            tell(f"A run is still going here ({run.read('owner')}). Interrupt it to stop its jobs.")
        else:
            run.close()
    sys.exit(1 if recorded_runs() else 0)
