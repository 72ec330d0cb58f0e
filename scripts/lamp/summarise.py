"""Gather the fitted models' measures into the study's tables."""

from pathlib import Path

from chainlab.studies.lamp import summaries
from chainlab.workflow.job import Job, run
from chainlab.workflow.results import Results, write_summaries


def main(job: Job) -> None:
    results = Results(job.input, job.settings["runs"])
    write_summaries(summaries.tables(results), job.output.tables, ["model"], job.settings["labels"])
    for (_, saved), path in zip(results.each("models"), job.output.models, strict=True):
        Path(path).write_bytes(saved["file"][0])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
