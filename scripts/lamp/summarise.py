"""Gather the fitted models' measures into the study's tables."""

from chainlab.studies.lamp import summaries
from chainlab.workflow.job import Job, run
from chainlab.workflow.results import Results, write_summaries


def main(job: Job) -> None:
    results = Results(job.input, job.settings["runs"])
    write_summaries(summaries.tables(results), job.output.tables, ["model"], job.settings["labels"])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
