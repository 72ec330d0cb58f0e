"""Gather the runs into the study's tables, and give each data set's full tables a fixed name."""

from pathlib import Path

from chainlab.studies.inversion import summaries
from chainlab.workflow.job import Job, run
from chainlab.workflow.results import Results, write_summaries


def main(job: Job) -> None:
    results = Results(job.input, job.settings["runs"])
    tables = summaries.tables(results, job.settings)
    write_summaries(tables, job.output.tables, ["method"], job.settings["labels"])
    for path in map(Path, job.output.full):
        results.by_dataset(path.stem)[path.parent.name].to_parquet(path)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
