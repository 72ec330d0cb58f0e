"""A seed fixes the result however a CPU rounds. Run as a program, this file prints its results."""

import itertools
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__

from chainlab import topk
from chainlab.datasets.synthetic.scores import intervals

METHODS = ["soliman", "swap", "swap_exp", "resample", "resample_exp", "resample_all"]
PLAIN_CPU = {
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__),
    "OPENBLAS_CORETYPE": "Nehalem",
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",  # exp and log have a version for FMA
}


def cases(nudge=0.0):
    """The paper's first data set, and tables in which many sequences tie."""
    table = intervals(np.random.default_rng(0))
    ends = {
        "intervals1": (table["lower"].to_numpy(), table["upper"].to_numpy()),
        "identical": (np.full(12, 0.1), np.full(12, 0.8)),
        "twins": (np.repeat([0.1, 0.2, 0.3], 3), np.repeat([0.9, 0.7, 0.8], 3)),
    }
    return {name: topk.Scores.uniform(*np.multiply(pair, 1 + nudge)) for name, pair in ends.items()}


def results(tables, estimators, steps):
    found = {}
    for name, method, estimator in itertools.product(tables, METHODS, estimators):
        samples = 10**6 if len(tables[name]) > 100 else 3000
        run = topk.sample(
            tables[name], 5, method, steps=steps, estimator=estimator, samples=samples
        )
        found[f"{method} on {name} under {estimator}"] = {
            "sequence": [*run.sequence],
            **run.columns,
        }
    return found


def on_this_cpu():
    rng = np.random.default_rng(0)
    curved = {
        "normal": topk.Scores.normal(rng.integers(3, size=30), np.ones(30)),
        "beta": topk.Scores.beta(*rng.integers(1, 4, (2, 30))),
    }
    estimators = ["exact", "equation3", "equation5"]
    return results(cases(), estimators, 3000) | results(curved, estimators, 30)


def assert_the_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    for run, columns in ours.items():
        for name in ("sequence", "evaluations", "acceptance"):
            np.testing.assert_array_equal(columns[name], theirs[run][name], f"{name} of {run}")
        for name, tolerance in [("probability", 1e-9), ("reported", 1e-9), ("rhat", 1e-6)]:
            np.testing.assert_allclose(
                columns[name], theirs[run][name], tolerance, err_msg=f"{name} of {run}"
            )


def test_scores_in_a_slightly_different_unit_round_differently_but_give_the_same_run():
    ours, nudged = (results(cases(nudge), ["exact", "equation5"], 100) for nudge in (0, 3e-13))
    assert any(ours[run]["reported"] != nudged[run]["reported"] for run in ours)
    assert_the_same(ours, nudged)


@pytest.mark.slow
def test_a_cpu_without_vector_instructions_gives_the_same_run():
    program = [sys.executable, __file__]
    plain = subprocess.run(program, env=os.environ | PLAIN_CPU, stdout=subprocess.PIPE, check=True)
    assert_the_same(on_this_cpu(), json.loads(plain.stdout))


if __name__ == "__main__":
    print(json.dumps(on_this_cpu()))
