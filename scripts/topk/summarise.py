"""Turn the samplers' traces into the tables behind the figures and the claims."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from chainlab.studies.topk import summaries as experiment
from chainlab.workflow.job import Job, run


def read(paths: Iterable[str]) -> list[Any]:
    return [json.loads(Path(path).read_text()) for path in paths]


def main(job: Job) -> None:
    optima = {row["dataset"]: row["probability"] for row in read(job.input.optima)}
    traces = experiment.gather(read(job.input.traces), optima)
    grid = traces[traces["estimator"] == job.settings["estimator"]]
    curves, runs = experiment.curves(grid), experiment.finals(traces)
    timings = pd.DataFrame(read(job.input.timings))
    tables = {
        "figure2-swap": curves[curves["sampler"].isin(job.settings["figure2"])],
        "figure3-resample": curves[curves["sampler"].isin(job.settings["figure3"])],
        "figure4-samplers": curves,
        "figure5-convergence": experiment.convergence(grid),
        "share-of-optimum": experiment.shares(grid),
        "reported-and-worth": experiment.reported_and_worth(runs),
        "samplers": experiment.overview(runs),
        "wins": experiment.wins(runs),
        "runs": runs.assign(number=runs["dataset"].map(job.settings["numbers"]).astype(float)),
        "table3-step-timing": experiment.step_times(timings),
    }
    for path in job.output:
        tables[Path(path).stem].to_parquet(path, index=False)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
