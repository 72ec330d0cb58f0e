"""Gather the fitted models' measures into the study's tables."""

import json
from pathlib import Path

import pandas as pd

from chainlab.studies.lamp import summaries as tables
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    runs = pd.DataFrame(
        facts | json.loads(Path(measures).read_text()) | json.loads(Path(timing).read_text())
        for facts, measures, timing in zip(
            job.settings["runs"], job.input.measures, job.input.timings, strict=True
        )
    )
    tables.perplexity(runs, "test").to_parquet(job.output.test_perplexity)
    tables.perplexity(runs, "train").to_parquet(job.output.train_perplexity)
    tables.lag_weights(runs).to_parquet(job.output.lag_weights)
    tables.comparison(runs).to_parquet(job.output.comparison)
    tables.timing(runs).to_parquet(job.output.lstm_timing)
    tables.sizes(runs).to_parquet(job.output.sizes)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
