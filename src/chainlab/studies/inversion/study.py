"""The inversion study, as the workflow sees it."""

from chainlab.studies.inversion import config, exhibits, methods, runs
from chainlab.workflow.study import Measure, Study

MEASURES = (
    *("RMSE", "unweighted RMSE", "log-likelihood", "rank correlation"),
    "rank correlation, all nodes",
    *("held-out RMSE", "held-out unweighted RMSE", "held-out log-likelihood"),
)

STUDY = Study(
    name="inversion",
    kind="graph",
    settings=config.Settings,
    built_in=methods.METHODS,
    methods=config.methods,
    runs=runs.runs,
    summary=runs.summary,
    exhibits=exhibits.exhibits,
    evidence=exhibits.evidence,
    sweep_runs=runs.sweep_runs,
    summaries="chainlab.studies.inversion.summaries",
    files=lambda setup: runs.changed_in(setup).values(),
    measures=MEASURES,
    measure=Measure("RMSE", "RMSE relative to Popularity"),
    introduction="chainlab.studies.inversion.introduction",
)
