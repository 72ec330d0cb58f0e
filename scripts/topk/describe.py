"""Gather the proved optima, and describe the generated data sets as the paper's Table 1 does."""

import json
from pathlib import Path

import pandas as pd

from chainlab.data import store
from chainlab.datasets.synthetic.scores import describe
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    optima = [json.loads(Path(path).read_text()) for path in job.input.optima]
    pd.DataFrame(optima).to_parquet(job.output.optima)
    rows = [
        {"dataset": name, **describe(store.load_scores(path), **options)}
        for (name, options), path in zip(
            job.settings["generated"], job.input.generated, strict=True
        )
    ]
    pd.DataFrame(rows).to_parquet(job.output.distributions)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
