"""The inversion study's verdicts, on planted tables whose answers are known."""

import pandas as pd
import pytest

from chainlab.report.claims import Evidence
from chainlab.studies.inversion.claims import claims

KEYS = ["popularity", "uniform", "pagerank", "temperature", "inversion"]
LOWEST, CLOSE = "Inversion has the lowest RMSE on Wiki", "Inversion's RMSE on Wiki is 0.57"
ENDS = "Raising underweight scores"


def judged(start, slides=0.55, origin="real", samples=(), fit=None, tables=None, **solver):
    """The claim that begins with `start`, when our solver's RMSE is 0.56."""
    rmse = pd.DataFrame({"key": KEYS, "RMSE": [1, 0.65, 0.83, 0.66, 0.56], "sd": 0.01})
    rmse = rmse.assign(dataset="d", unweighted=rmse["RMSE"], **{"slide row": "Wiki"})
    run = {"dataset": "d", "solver": "slides", "RMSE": slides, "converged": True, "iterations": 9}
    run |= {"lack": 0.01, "residual": 7.8, "total error": 0.016} | solver
    plain = dict.fromkeys(["epsilon", "prior", "outside", "self_loops"]) | {"solver": "auto"}
    settings = {"fit": plain | (fit or {}), "per_dataset": {}, "convergence": {"epsilon": 0.01}}
    tables = {"rmse": rmse, "solvers": pd.DataFrame([run])} | (tables or {})
    found = claims(Evidence(tables, settings, {"d": origin}, {}, samples))
    (claim,) = [claim for claim in found if claim.claim.startswith(start)]
    return claim


@pytest.mark.parametrize(
    ("changes", "lowest", "close"),
    [
        ({}, True, True),
        ({"slides": 0.40}, True, False),
        ({"slides": 0.70}, False, False),
        ({"origin": "synthetic"}, None, None),
        ({"slides": None}, None, None),
        ({"fit": {"prior": 1}}, None, None),
        ({"slides": None, "fit": {"solver": "slides"}}, True, True),
    ],
)
def test_verdicts_are_those_of_the_slides_algorithm(changes, lowest, close):
    assert [judged(claim, **changes).finding.holds for claim in (LOWEST, CLOSE)] == [lowest, close]


def test_ties_samples_and_the_choice_of_metric_are_stated():
    tied = judged(LOWEST, slides=0.64, samples=["d"])
    assert not tied.finding.holds and "tied with" in tied.finding.measured and tied.on_sample
    assert tied.remark.startswith("With our solver, it holds")
    assert "comes closest to this row" in judged(CLOSE).remark


def test_convergence_is_judged_by_the_one_sided_rule():
    claim = judged(ENDS)
    assert claim.finding.holds and "780%" in claim.remark and "1.6 epsilon" in claim.remark
    assert judged(ENDS, lack=0.02).finding.holds is False
    assert judged(ENDS, converged=False).finding.holds is None


@pytest.mark.parametrize("held", [20, 19])
def test_one_counterexample_refutes_a_theorem(held):
    checks = ["self_loops", "consistent", "unique", "unique_groups", "unique_other_f"]
    tables = {"theorems": pd.DataFrame({"check": checks, "cases": 20, "held": [20] * 4 + [held]})}
    assert judged("The scores are unique", tables=tables).finding.holds is (held == 20)
    assert judged("Any consistent graph", tables=tables).finding.holds
