"""Find one data set's rank intervals, best sequences, best set and rank probabilities."""

from chainlab.data import store
from chainlab.studies.topk.answers import ranking_tables
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    return ranking_tables(store.load_score_columns(data), **run.settings)


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
