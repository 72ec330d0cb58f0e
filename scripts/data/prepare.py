"""Generate or read one data set and store it in the form that its study reads."""

import json
from pathlib import Path

from chainlab.data import store
from chainlab.datasets import catalogue
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    receipts = [json.loads(Path(receipt).read_text()) for receipt in job.input.receipt]
    downloaded = Path(receipts[0]["path"]) if receipts else None
    entry = catalogue.Entry(**job.settings)
    data, _ = catalogue.load(job.wildcards.dataset, entry, job.wildcards.kind, downloaded)
    store.save(data, job.output.data)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
