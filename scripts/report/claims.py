"""Judge the sources' claims by the summary tables."""

from chainlab.report import claims, tables
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    verdicts = claims.judge(dict(job.settings["studies"]))
    verdicts.to_parquet(job.output.summary)
    tables.write_csv(verdicts[claims.COLUMNS], job.output.table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
