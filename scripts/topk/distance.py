"""Measure how far one sampler's visits are from Pr, on a small case."""

from chainlab.studies.topk.visits import distance_table
from chainlab.topk.scores.objects import Scores
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    case = run.settings
    scores = Scores.uniform(case["lower"], case["upper"])
    return {
        "distance": distance_table(run.method, scores, case["k"], case["chains"], case["steps"])
    }


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
