"""Run one sampler's chains on one data set."""

import json
from pathlib import Path

from chainlab import seeds, topk
from chainlab.data import store
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    dataset, seed, settings = job.wildcards.dataset, int(job.wildcards.seed), job.settings
    scores = topk.Scores.from_frame(store.load_score_columns(job.input.scores))
    scores = scores.negated() if settings["lowest"] else scores
    own, chains = settings["own"], settings["chains"]
    method = topk.load_sampler(**own, name=job.wildcards.method) if own else job.wildcards.method
    found = topk.sample(scores, method=method, seed=seeds.derive(seed, dataset), **chains)
    name = {"estimator": chains["estimator"], "dataset": dataset, "seed": seed}
    name["sampler"] = settings["title"]
    answer = {"sequence": found.sequence, "trace": found.columns}
    timing = {"seconds": found.seconds / (chains["chains"] * chains["steps"])}
    Path(job.output.trace).write_text(json.dumps(name | answer))
    Path(job.output.timing).write_text(json.dumps(name | timing))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
