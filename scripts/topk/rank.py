"""Find one data set's best sequences, best set and rank probabilities."""

from chainlab import topk
from chainlab.data import store
from chainlab.studies.topk import answers
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    columns, settings = store.load_score_columns(job.input.scores), job.settings
    scores = topk.Scores.from_frame(columns)
    scores = scores.negated() if settings["lowest"] else scores
    k, limit = settings["k"], settings["time_limit"]
    text = answers.captions(scores.ids, columns.get("label"))
    sequences = topk.best_sequences(scores, k, settings["sequences"], limit)
    ranks = topk.rank_probabilities(scores, k)
    answers.sequences_table(sequences, text).to_parquet(job.output.sequences)
    answers.set_table(topk.best_set(scores, k, limit), ranks, text).to_parquet(job.output.members)
    answers.ranks_table(ranks, settings["objects"], text).to_parquet(job.output.ranks)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
