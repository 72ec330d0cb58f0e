"""Fit one method to one graph and compare its transitions with the observed ones."""

import numpy as np

from chainlab import plugins, seeds
from chainlab.data import store
from chainlab.studies.inversion import measures
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    graph, own = store.load_graph(data), run.settings["own"]
    fit = run.settings["fit"] | {"method": plugins.load(own, "scores") if own else run.method}
    # The method is left out of the stream's name, so that all methods see the same samples.
    rng = np.random.default_rng(seeds.derive(run.settings["seed"], run.dataset))
    held_out = run.settings["held_out"]
    return {"metrics": measures.measure(graph.edges, graph.nodes, graph.known, rng, fit, held_out)}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
