"""Fill the kernel cache once, so that the many short jobs only load from it."""

from pathlib import Path

from chainlab import topk
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    scores = topk.Scores.uniform(range(40), range(30, 70))
    topk.sample(scores, 2, "resample_all", chains=2, steps=100)
    topk.solve(scores, 3)
    Path(job.output.done).touch()


if __name__ == "__main__":
    run(main, globals()["snakemake"])
