"""Prove one data set's most probable top k."""

import pandas as pd

from chainlab.data import store
from chainlab.studies.topk.answers import captions
from chainlab.topk.scores.tables import as_scores
from chainlab.topk.search.solve import solve
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    table = store.load_score_columns(data)
    labels = table.get("label") if isinstance(table, dict) else None  # joint draws have none
    scores = as_scores(table, run.settings["lowest"])
    found = solve(scores, run.settings["k"], run.settings["time_limit"])
    text = captions(scores.ids, labels)
    row = {
        "objects": len(scores),
        "sequence": "; ".join(text[key] for key in found.sequence),
        "probability": found.probability,
        "proved": found.optimal,
        "upper bound": found.upper_bound,
    }
    return {"optima": pd.DataFrame([row])}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
