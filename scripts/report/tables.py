"""Write one study's tables, and the numbers behind its figures."""

from chainlab.report import tables
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    for table in job.settings["exhibits"]:
        tables.publish(**table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
