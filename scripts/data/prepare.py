"""Generate or read one data set and store it in the form that its study reads."""

import json
from pathlib import Path

from chainlab.data import store
from chainlab.datasets import catalogue
from chainlab.errors import InputError
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    name, entry = job.wildcards.dataset, catalogue.Entry(**job.settings)
    receipts = [json.loads(Path(receipt).read_text()) for receipt in job.input.receipt]
    downloaded = Path(receipts[0]["path"]) if receipts else None
    try:
        data, description = catalogue.load(name, entry, job.wildcards.kind, downloaded)
    except InputError as error:
        raise InputError(f'The data set "{name}": {error}') from None
    store.save(data, job.output.data)
    if description:
        job.tell("\n  ".join([f"Read {name}:", *(f"{k}: {v}" for k, v in description.items())]))
    files = job.files | {receipt["url"]: receipt["sha256"] for receipt in receipts}
    Path(job.output.description).write_text(json.dumps({"read": description, "sha256": files}))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
