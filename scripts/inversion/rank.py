"""Invert one graph, and keep its scores, transitions, diagnosis and assumptions."""

from chainlab.data import store
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    graph = store.load_graph(data)
    fit = experiments.fit_for_user(graph, run.dataset, run.settings)
    print(*fit.diagnosis.notes(), sep="\n")
    scores, diagnosis = experiments.describe(fit, graph.nodes)
    return {
        "scores": scores,
        "diagnosis": diagnosis,
        "transitions": fit.transitions,
        "assumptions": experiments.assumed(fit),
    }


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
