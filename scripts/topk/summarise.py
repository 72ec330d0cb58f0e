"""Gather the runs into the tables behind the figures and the claims."""

from chainlab.data import store
from chainlab.studies.topk import summaries
from chainlab.workflow.job import Job, run
from chainlab.workflow.results import Results, write_summaries


def main(job: Job) -> None:
    results = Results(job.input, job.settings["runs"])
    scores = dict(
        zip(job.settings["generated"], map(store.load_scores, job.input.generated), strict=True)
    )
    laws = summaries.distributions(scores, job.settings["generated"])
    tables = summaries.of_rankings(results) | summaries.of_samplers(results, job.settings, laws)
    tables["table1-distributions"] = laws
    write_summaries(tables, job.output, ["sampler", "against"], job.settings["labels"])


if __name__ == "__main__":
    run(main, globals()["snakemake"])
