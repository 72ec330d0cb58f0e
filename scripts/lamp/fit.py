"""Fit one model on one fold of one data set, and measure it."""

import json
from pathlib import Path

from chainlab import seeds, sequences
from chainlab.data import store
from chainlab.datasets import RARE
from chainlab.studies.lamp.experiments import evaluate
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    at, settings = job.wildcards, job.settings["model"]
    if "seed" in settings:
        settings["seed"] = seeds.derive(settings["seed"], at.dataset, at.model, at.order, at.fold)
    train, test = store.load_trails(job.input.trails).split(int(at.fold))
    model = sequences.create(**settings)
    measures, seconds = evaluate(model, train, test, RARE, **job.settings["limits"])
    Path(job.output.measures).write_text(json.dumps(measures))
    Path(job.output.timing).write_text(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    run(main, globals()["snakemake"])
