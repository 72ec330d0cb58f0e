import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from driver import Project
from scipy import stats

EXAMPLE = Path(__file__).parents[3] / "examples" / "nearby_swap.py"
SMALL = {"seeds": [0], "steps": 500}


def simulated_tops(draws, k):
    top = np.argpartition(-draws, k, axis=1)[:, :k]
    return np.take_along_axis(top, np.argsort(-np.take_along_axis(draws, top, 1), axis=1), 1)


@pytest.mark.real
def test_real_scores_go_through_the_workflow_and_agree_with_simulation(shared, tmp_path):
    files = {
        "majors": shared / "data/scores/college-majors.csv",
        "videos": shared / "data/comedy/video-votes.csv",
    }
    columns = {
        "majors": {"id": "Major", "lower": "P25th", "upper": "P75th"},
        "videos": {"id": "video_id"},
    }
    project = Project(tmp_path)
    project.configure(
        {
            "studies": ["topk"],
            "datasets": {
                name: {"format": "scores", "path": str(path), "columns": columns[name]}
                for name, path in files.items()
            },
            "topk": {
                "datasets": list(files),
                "per_dataset": {"majors": {"sample": True}, "videos": {"k": 2, "sample": True}},
                "estimator": "exact",
                "samplers": ["swap_exp", "resample_all"],
                **SMALL,
            },
        }
    )
    project.run("topk", "results/claims.csv", "--cores", "1", presets=["quick"])

    rng, count = np.random.default_rng(0), 5000
    majors, videos = (pd.read_csv(path) for path in files.values())
    simulations = {
        "majors": (majors["Major"], rng.uniform(majors["P25th"], majors["P75th"], (count, 173)), 5),
        "videos": (
            videos["video_id"],
            rng.beta(videos["wins"] + 1, videos["losses"] + 1, (count, len(videos))),
            2,
        ),
    }
    tables = project.results / "tables/topk"
    optima = pd.read_csv(tables / "optima.csv", index_col="dataset")
    for name, (ids, draws, k) in simulations.items():
        tops = ids.to_numpy()[simulated_tops(draws, k)]
        ranks = pd.read_parquet(project.results / f"summaries/topk/ranks-{name}.parquet")
        simulated = [(tops == label).mean(axis=0) for label in ranks["object"]]
        assert np.allclose(ranks.iloc[:, 1:], simulated, atol=2 / np.sqrt(len(tops)))
        chance = optima.loc[name, "probability"]
        seen = np.all(tops == optima.loc[name, "sequence"].split("; "), axis=1).sum()
        assert stats.binomtest(seen, len(tops), chance).pvalue > 1e-3
        assert optima.loc[name, "proved"]
        assert pd.read_csv(tables / f"sequences-{name}.csv")["probability"][0] == pytest.approx(
            chance
        )
        assert (project.results / f"figures/topk/ranks-{name}.png").exists()
    assert pd.read_csv(tables / "samplers.csv")["worth / optimum"].between(0.3, 1 + 1e-6).all()
    assert "topk" not in set(pd.read_csv(project.results / "claims.csv")["study"])


@pytest.mark.slow
def test_an_own_sampler_joins_the_figures_and_an_edit_reruns_only_its_jobs(tmp_path):
    project, mine = Project(tmp_path), Path(shutil.copy(EXAMPLE, tmp_path / "mine.py"))
    mine.write_text(mine.read_text().replace("@numba.njit\n", ""))
    settings = {"samplers": ["swap", "swap_exp"], "estimator": "exact", **SMALL}
    project.configure({"topk": settings | {"own_samplers": {"mine": {"path": "mine.py"}}}})
    target = "results/summaries/topk/runs.parquet"
    project.run(target, "--cores", "1", presets=["quick"])
    for name in ("figure2-swap", "figure4-samplers", "figure5-convergence", "share-of-optimum"):
        table = pd.read_parquet(project.results / f"summaries/topk/{name}.parquet")
        assert set(table["sampler"]) == {"Swap", "SwapEXP", "mine"}
    traces = list(map(pd.read_parquet, project.results.glob("runs/**/traces.parquet")))
    assert len(traces) == 3 and len({trace["probability"][0] for trace in traces}) == 1

    mine.write_text(mine.read_text().replace("POOL = 50", "POOL = 60"))
    assert project.planned(target, presets=["quick"]) == {"sample_topk": 1, "summarise_topk": 1}
