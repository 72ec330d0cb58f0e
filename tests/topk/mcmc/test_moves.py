import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from chainlab import imports, topk
from chainlab.topk.laws import draw
from chainlab.topk.mcmc import moves

FOLDER = Path(moves.__file__).parent
MOVES = {file for file in FOLDER.glob("*.py") if file.stem != "__init__"}
SCORES = topk.Scores.uniform([1, 2, 0, 3], [5, 4, 6, 4], ids=["a", "b", "c", "d"])


def test_shared_code_reaches_no_move_and_a_move_reaches_no_other():
    assert not MOVES & {*imports.closure(imports.files_of("chainlab.topk.mcmc.sampling"))}
    for name in ("soliman", "swap", "resample", "resample_all"):
        assert MOVES & {*imports.closure([FOLDER / f"{name}.py"])} == {FOLDER / f"{name}.py"}


def test_the_move_in_the_docs_becomes_a_built_in_one_by_its_file_alone(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "samplers.md").read_text()
    section = page.partition("## Adding a built-in move")[2]
    (tmp_path / "neighbours.py").write_text(section.split("```python")[1].split("```")[0])
    monkeypatch.setattr(moves, "__path__", [*moves.__path__, str(tmp_path)])
    try:
        plain, weighted = (
            topk.sample(SCORES, 2, key, steps=300) for key in ("neighbours", "neighbours_exp")
        )
    finally:
        sys.modules.pop(f"{moves.__name__}.neighbours", None)
    assert plain.sequence == weighted.sequence == topk.solve(SCORES, 2).sequence
    assert weighted.trace["acceptance"].iloc[-1] < plain.trace["acceptance"].iloc[-1] - 0.1


@pytest.mark.parametrize("weighted", [False, True])
def test_a_built_in_move_runs_the_same_as_a_plain_python_sampler_of_ones_own(weighted):
    def propose(state, rng):
        pair = [int(rng.random() * state.k), int(rng.random() * len(state.ranking))]
        state.ranking[pair] = state.ranking[pair[::-1]]
        return 0.0

    key, scores = "swap_exp" if weighted else "swap", topk.Scores.uniform(range(30), range(20, 50))
    own = topk.sample(scores, 3, topk.Sampler(propose, weighted, key), steps=100)
    assert own.trace.equals(topk.sample(scores, 3, key, steps=100).trace)


SECOND_PROCESS = """
import numba
from numba.core import event
from chainlab import topk

scores = topk.Scores.uniform([1, 2, 0, 3], [5, 4, 6, 4])
with event.install_recorder("numba:compile") as compiled:
    topk.sample(scores, 2, "swap", steps=5)
assert not compiled.buffer
topk.sample(scores, 2, topk.Sampler(numba.njit(lambda state, rng: 0.0)), steps=5)
"""


def test_a_second_process_loads_a_loop_and_can_compile_a_new_one_beside_it():
    topk.sample(SCORES, 2, "swap", steps=5)
    subprocess.run([sys.executable, "-c", SECOND_PROCESS], check=True)


def test_a_rejected_change_to_the_scores_is_undone():
    seen = []

    def propose(state, rng):
        seen.append(state.score[0])
        state.score[0] = draw(state.laws, 0, rng)
        return 0.0 if len(seen) == 2 else -np.inf

    topk.sample(SCORES, 2, topk.Sampler(propose), chains=1, steps=4)
    assert seen[0] == seen[1] != seen[2] == seen[3]
