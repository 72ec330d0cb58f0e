"""Check the slides' theorems on feasibility and uniqueness, on small random graphs."""

import numpy as np

from chainlab.studies.inversion import theory
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    return {"theorems": theory.theorems(np.random.default_rng(run.settings["seed"]))}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
