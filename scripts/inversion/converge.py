"""Trace each solver's errors on one graph."""

from chainlab.data import store
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    graph = store.load_graph(data)
    return {"traces": experiments.converge(graph.edges, graph.nodes, **run.settings)}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
