"""Fetch one download and show the terms of the data sets it holds."""

import json
from pathlib import Path

from chainlab.datasets import download
from chainlab.errors import InputError
from chainlab.workflow.job import Job, run
from chainlab.workflow.paths import FAILURE


def main(job: Job) -> None:
    for terms in job.settings["terms"]:
        job.tell(terms)
    folder = Path(job.output.receipt).parent
    # Also keeps Snakemake from removing the folder in which a user may have to put the file.
    (folder / "TERMS.txt").write_text("\n".join(job.settings["terms"]), encoding="utf-8")
    (folder / FAILURE).unlink(missing_ok=True)
    try:
        facts = download.fetch(folder=folder, progress=job.console, **job.settings["source"])
    except InputError as error:
        (folder / FAILURE).write_text(str(error), encoding="utf-8")
        raise
    Path(job.output.receipt).write_text(json.dumps(facts, indent=2))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
