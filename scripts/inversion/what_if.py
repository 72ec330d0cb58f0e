"""Invert one graph, change its links, and give each node's visits before and after."""

from chainlab.data import store
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    fit = experiments.fit_for_user(store.load_graph(data), run.dataset, run.settings["fit"])
    return {"what_if": experiments.what_if(fit, run.settings["changes"])}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
