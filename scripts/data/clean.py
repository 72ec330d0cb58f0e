"""Remove the runs and prepared data sets that the config does not use."""

from pathlib import Path

from chainlab.workflow.cleaning import clean
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    jobs, size = clean(Path(job.settings["prefix"]), set(job.settings["in_use"]))
    job.tell(
        f"Removed the results of {jobs:,} jobs that the config does not use: {size / 1e6:,.1f} MB."
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
