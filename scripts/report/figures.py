"""Draw one study's figures."""

from chainlab.report.render import render_all
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    render_all(**job.settings, processes=job.threads)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
