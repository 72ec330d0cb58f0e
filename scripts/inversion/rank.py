"""Invert one graph, and keep its scores, transitions and diagnosis."""

from chainlab.data import store
from chainlab.errors import InputError
from chainlab.inversion.api import invert_tables
from chainlab.inversion.errors import InfeasibleError
from chainlab.studies.inversion import experiments
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    graph = store.load_graph(data)
    try:
        fit = invert_tables(graph.edges, graph.nodes, **run.settings)
    except InfeasibleError as error:
        place = f"inversion.per_dataset.{run.dataset}"
        raise InputError(f"{error}\nIn the config, these settings go under {place}.") from None
    print(*fit.diagnosis.notes(), sep="\n")
    scores, diagnosis = experiments.describe(fit, graph.nodes)
    return {"scores": scores, "diagnosis": diagnosis, "transitions": fit.transitions}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
