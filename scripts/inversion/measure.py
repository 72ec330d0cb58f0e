"""Fit one method to one graph and compare its transitions with the observed ones."""

import numpy as np

from chainlab import seeds
from chainlab.data import store
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Job, run


def main(job: Job) -> None:
    graph = store.load_graph(job.input.graph)
    dataset, method, seed = job.wildcards.dataset, job.wildcards.method, int(job.wildcards.seed)
    # The method is left out of the stream's name, so that all methods see the same samples.
    rng = np.random.default_rng(seeds.derive(seed, dataset))
    table = experiments.measure(graph.edges, graph.nodes, graph.known, rng, **job.settings)
    table.assign(dataset=dataset, method=method, seed=seed).to_parquet(job.output.metrics)


if __name__ == "__main__":
    run(main, globals()["snakemake"])
