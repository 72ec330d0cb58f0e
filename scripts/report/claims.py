"""Judge the sources' claims by the summary tables."""

from chainlab.report import claims, tables
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    verdicts = claims.judge(dict(job.settings["studies"]))
    tables.write_csv(verdicts[claims.COLUMNS], job.output.table)
    verdicts["remark"] = (verdicts["remark"] + " " + verdicts.pop("timing")).str.strip()
    verdicts.to_parquet(job.output.summary)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
