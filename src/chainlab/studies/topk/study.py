"""The top-k study, as the workflow sees it."""

from chainlab.studies.topk import config, exhibits, methods, runs
from chainlab.workflow.study import Measure, Study

MEASURES = (
    *("worth / optimum", "reported / optimum", "worth", "reported"),
    *("optimum", "evaluations", "acceptance", "R-hat"),
)

STUDY = Study(
    name="topk",
    kind="scores",
    settings=config.Settings,
    built_in=methods.METHODS,
    methods=config.methods,
    runs=runs.runs,
    summary=runs.summary,
    exhibits=exhibits.exhibits,
    evidence=exhibits.evidence,
    sweep_runs=runs.sweep_runs,
    summaries="chainlab.studies.topk.summaries",
    measures=MEASURES,
    measure=Measure("worth / optimum", "Exact Pr of the answer / optimum", apart=["estimator"]),
    introduction="chainlab.studies.topk.introduction",
)
