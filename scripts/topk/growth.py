"""Time each kind of proposal as n and k grow."""

import numpy as np
import pandas as pd

from chainlab import topk
from chainlab.datasets.synthetic.scores import intervals
from chainlab.studies.topk.growth import growth_table
from chainlab.workflow.job import Job, run


def scores_of(n: int) -> topk.Scores:
    """The paper's data set 13, at another size."""
    return topk.Scores.from_frame(intervals(np.random.default_rng(0), n=n, median=0.8, width=0.8))


def main(job: Job) -> None:
    settings = job.settings
    sizes = scores_of, settings["n"], settings["k"], settings["steps"]
    samplers = "soliman", "swap", "resample", "resample_all"
    table = pd.concat([growth_table(sampler, *sizes) for sampler in samplers])
    table.to_parquet(job.output.table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
