"""Gather the runs into the study's tables."""

from pathlib import Path

import pandas as pd

from chainlab.studies.inversion import summaries
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    names, methods, planted = (job.settings[key] for key in ("datasets", "methods", "planted"))
    runs = pd.concat(map(pd.read_parquet, job.input.metrics), ignore_index=True)
    rankings = dict(zip(names, map(pd.read_parquet, job.input.scores), strict=True))
    diagnoses = dict(zip(names, map(pd.read_parquet, job.input.diagnoses), strict=True))
    top = job.settings["top"]
    tables = {
        "graphs": summaries.stack(diagnoses),
        "rmse": summaries.rmse(runs, names, methods, job.settings["published"]),
        "likelihood": summaries.likelihood(runs, names, methods),
        "quality": summaries.stack({name: summaries.quality(rankings[name]) for name in names}),
        "ranking": summaries.stack({n: summaries.leaders(rankings[n], top) for n in names}),
    }
    tables["rmse_bars"] = tables["rmse"]
    if job.input.traces:
        traces = pd.concat(map(pd.read_parquet, job.input.traces), ignore_index=True)
        tables["convergence"] = summaries.convergence(traces)
        tables["solvers"] = summaries.solvers(traces, runs)
    if planted:
        tables["planted"] = summaries.stack({n: summaries.planted(rankings[n]) for n in planted})
        tables["recovery"] = summaries.recovery(runs, planted, methods)
    for path in job.output:
        tables[Path(path).stem].to_parquet(path, index=False)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
