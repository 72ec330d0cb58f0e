"""Fit one model on one fold of one data set, and measure it."""

import tempfile
from pathlib import Path

import pandas as pd

from chainlab.data import store
from chainlab.sequences.own import OwnModel
from chainlab.sequences.registry import create
from chainlab.studies.lamp.experiments import measure, warm_up
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    used, arguments = run.settings, dict(run.settings["model"])
    if used["seed"] is not None:
        # Every model gets the seed as it is. So all share their validation split, and a fit is the
        # one that `chainlab fit` gives on the same trails.
        arguments["seed"] = used["seed"]
    model = create(**arguments) if "name" in arguments else OwnModel(**arguments)
    if model.name not in ("own", "lstm"):  # JAX compiles for each size of data anew
        warm_up(model)
    settings = {key: used[key] for key in ("fold", "train_items", "accuracy_items", "exclude_seen")}
    measures, seconds = measure(model, store.load_trails(data), **settings)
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
