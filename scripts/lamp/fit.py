"""Fit one model on one fold of one data set, and measure it."""

import tempfile
from pathlib import Path

import pandas as pd

from chainlab import seeds
from chainlab.data import store
from chainlab.sequences.own import OwnModel
from chainlab.sequences.registry import create
from chainlab.studies.lamp.experiments import measure
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    used, arguments = run.settings, dict(run.settings["model"])
    if used["seed"] is not None:
        # The model is left out of the stream's name, so that all share their validation split.
        arguments["seed"] = seeds.derive(used["seed"], run.dataset, used["fold"])
    model = create(**arguments) if "name" in arguments else OwnModel(**arguments)
    sizes = used["fold"], used["train_items"], used["accuracy_items"]
    measures, seconds = measure(model, store.load_trails(data), *sizes)
    saved = []
    if used["save"]:
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder, "model"))
            saved.append(Path(folder, "model").read_bytes())
    return {
        "measures": pd.DataFrame([measures]),
        "timings": pd.DataFrame({"seconds": [seconds]}),
        "models": pd.DataFrame({"file": pd.Series(saved, dtype=object)}),
    }


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
