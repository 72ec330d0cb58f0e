"""Trace each solver's errors on one graph."""

from chainlab.data import store
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    graph = store.load_graph(job.input.graph)
    trace = experiments.converge(graph.edges, graph.nodes, **job.settings)
    trace.assign(dataset=job.wildcards.dataset).to_parquet(job.output.trace)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
