"""The inversion study, as the workflow sees it."""

from chainlab.studies.inversion import config, exhibits, methods, runs
from chainlab.workflow.study import Measure, Study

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
    measure=Measure("RMSE", "RMSE relative to Popularity"),
    introduction="chainlab.studies.inversion.introduction",
)
