"""Invert one graph, and keep its scores, transitions and diagnosis."""

from chainlab import inversion
from chainlab.data import store
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    graph = store.load_graph(job.input.graph)
    try:
        fit = inversion.invert_tables(graph.edges, graph.nodes, **job.settings)
    except inversion.InfeasibleError:
        job.tell(
            f"The settings named below go under inversion.per_dataset.{job.wildcards.dataset}."
        )
        raise
    print(*fit.diagnosis.notes(), sep="\n")
    scores, diagnosis = experiments.describe(fit, graph.nodes)
    scores.to_parquet(job.output.scores)
    diagnosis.to_parquet(job.output.diagnosis)
    fit.transitions.to_parquet(job.output.transitions)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
