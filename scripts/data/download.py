"""Fetch one address and show the terms of the data sets it holds."""

import json
from pathlib import Path

from chainlab.datasets import download
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    for terms in job.settings["terms"]:
        job.tell(terms)
    receipt = Path(job.output.receipt)
    # Also keeps Snakemake from removing the folder in which a user may have to put the file.
    receipt.with_name("TERMS.txt").write_text("\n".join(job.settings["terms"]), encoding="utf-8")
    facts = download.fetch(folder=receipt.parent, **job.settings["source"])
    receipt.write_text(json.dumps(facts, indent=2))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
