import numpy as np
import pytest

from chainlab.topk import Scores
from chainlab.topk.integration import mesh, tabulate

CROWDS = {
    "normal": lambda rng: Scores.normal(rng.normal(size=3000), 10 ** rng.uniform(-4, 1, 3000)),
    "uniform": lambda rng: Scores.uniform(-rng.random(3000), rng.integers(0, 900, 3000) / 100),
    "beta": lambda rng: Scores.beta(*rng.uniform(0.5, 300, (2, 500)), upper=9),
    "known too": lambda rng: Scores.normal(np.arange(500) % 5, np.arange(500) % 2),
}


@pytest.mark.parametrize("kind", CROWDS)
def test_interpolated_totals_equal_the_sum_over_objects(kind):
    scores = CROWDS[kind](np.random.default_rng(0))
    objects, points = np.arange(len(scores)), mesh.at(np.linspace(0, 9, 4501), tie=0.5)
    table = tabulate.log_cdf(scores, objects, points[::9])
    log_all, above = tabulate.totals(scores, objects, points)[:, ::9]
    np.testing.assert_allclose(log_all, table.sum(axis=0), rtol=1e-12, atol=1e-9)
    np.testing.assert_allclose(above, -np.expm1(table).sum(axis=0), atol=1e-4)
