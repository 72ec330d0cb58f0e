"""Draw one study's figures."""

from chainlab.report.render import render
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    for figure in job.settings["exhibits"]:
        render(**figure)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
