"""The LAMP study, as the workflow sees it."""

from chainlab.studies.lamp import config, exhibits, methods, runs
from chainlab.workflow.study import Measure, Study

MEASURES = (
    *("test perplexity", "test perplexity, known items", "train perplexity", "parameters"),
    *("top-1 accuracy", "top-10 accuracy", "recall", "mrr", "ndcg"),
)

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
    measures=MEASURES,
    measure=Measure("test perplexity", "Test perplexity", logarithmic=True),
    introduction="chainlab.studies.lamp.introduction",
)
