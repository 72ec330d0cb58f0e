"""Time one kind of proposal as n and k grow."""

import numpy as np

from chainlab.datasets.synthetic.scores import intervals
from chainlab.studies.topk.growth import growth_table
from chainlab.topk.scores.objects import Scores
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def scores_of(n: int) -> Scores:
    """The paper's data set 13, at another size."""
    return Scores.from_frame(intervals(np.random.default_rng(0), n=n, median=0.8, width=0.8))


def main(run: Run, data: str) -> Tables:
    sizes = run.settings["n"], run.settings["k"], run.settings["steps"]
    return {"growth": growth_table(run.method, scores_of, *sizes)}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
