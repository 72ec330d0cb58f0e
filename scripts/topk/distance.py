"""Measure how far each sampler's visits are from Pr, on a small case."""

from chainlab import topk
from chainlab.studies.topk.visits import distance_table
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    case = job.settings
    scores = topk.Scores.uniform(case["lower"], case["upper"])
    distance_table(scores, case["k"], case["chains"], case["steps"]).to_parquet(job.output.table)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
