"""The LAMP study, as the workflow sees it."""

from chainlab.studies.lamp import config, exhibits, methods, runs
from chainlab.workflow.study import Measure, Study

STUDY = Study(
    name="lamp",
    kind="trails",
    settings=config.Settings,
    built_in=methods.METHODS,
    methods=config.methods,
    runs=runs.runs,
    summary=runs.summary,
    exhibits=exhibits.exhibits,
    evidence=exhibits.evidence,
    sweep_runs=runs.sweep_runs,
    summaries="chainlab.studies.lamp.summaries",
    measure=Measure("test perplexity", "Test perplexity", logarithmic=True),
    introduction="chainlab.studies.lamp.introduction",
)
