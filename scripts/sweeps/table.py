"""Gather a sweep's runs into one tidy table."""

import importlib

from chainlab.report.tables import write_csv
from chainlab.workflow.job import Job, run
from chainlab.workflow.results import Results, labelled, swept


def main(job: Job) -> None:
    summaries = importlib.import_module(job.settings["summaries"])
    table = swept(Results(job.input, []), job.settings["points"], summaries.sweep_rows)
    table = labelled(table, ["method"], job.settings["labels"])
    table.to_parquet(job.output.summary, index=False)
    write_csv(table.drop(columns="key"), job.output.table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
