"""Compile the kernels that every inversion needs. The rest wait for a graph that calls for them."""

from pathlib import Path

import pandas as pd

from chainlab import inversion
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    edges = pd.DataFrame({"source": [0, 0, 1, 1, 2, 2], "target": [1, 2, 0, 2, 0, 1]})
    inversion.invert(edges, pd.Series([3, 4, 5]), outside=0.1)
    Path(job.output.done).write_text("compiled\n")


if __name__ == "__main__":
    run(main, globals()["snakemake"])
