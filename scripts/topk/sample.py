"""Run one sampler's chains on one data set."""

import pandas as pd

from chainlab import seeds
from chainlab.data import store
from chainlab.topk.mcmc.sampler import load_sampler
from chainlab.topk.mcmc.sampling import sample
from chainlab.topk.scores.tables import independent_scores
from chainlab.workflow.job import Tables, run_each
from chainlab.workflow.runs import Run


def main(run: Run, data: str) -> Tables:
    own, chains = run.settings["own"], run.settings["chains"]
    scores = independent_scores(store.load_score_columns(data), run.settings["lowest"])
    method = load_sampler(**own, name=run.method) if own else run.method
    # The sampler is left out of the stream's name, so that all start from the same states.
    seed = seeds.derive(run.settings["seed"], run.dataset)
    found = sample(scores, method=method, seed=seed, **chains)
    seconds = found.seconds / (chains["chains"] * chains["steps"])
    return {"traces": found.trace, "timings": pd.DataFrame({"seconds": [seconds]})}


if __name__ == "__main__":
    run_each(main, globals()["snakemake"])
