"""Prove one data set's most probable top k."""

import json
from pathlib import Path

from chainlab import topk
from chainlab.data import store
from chainlab.studies.topk.answers import captions
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    columns = store.load_score_columns(job.input.scores)
    scores = topk.Scores.from_frame(columns)
    scores = scores.negated() if job.settings["lowest"] else scores
    found = topk.solve(scores, job.settings["k"], job.settings["time_limit"])
    text = captions(scores.ids, columns.get("label"))
    row = {
        "dataset": job.wildcards.dataset,
        "objects": len(scores),
        "sequence": "; ".join(text[key] for key in found.sequence),
        "probability": found.probability,
        "proved": found.optimal,
        "upper bound": found.upper_bound,
    }
    Path(job.output.optimum).write_text(json.dumps(row))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
