"""Measure how far each sampler's visits are from Pr, on a small case."""

import pandas as pd

from chainlab import topk
from chainlab.studies.topk.visits import distance_table
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    case = job.settings
    scores = topk.Scores.uniform(case["lower"], case["upper"])
    sizes = scores, case["k"], case["chains"], case["steps"]
    samplers = "soliman", "swap", "resample", "resample_all"
    pd.concat([distance_table(name, *sizes) for name in samplers]).to_parquet(job.output.table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
