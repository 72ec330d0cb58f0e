import numpy as np
import pytest
from scipy import stats

from chainlab.datasets.synthetic.scores import SPREADS, intervals


def law(spread):
    if spread == "uniform":
        return stats.uniform()
    return stats.truncnorm(-0.5 / spread, 0.5 / spread, loc=0.5, scale=spread)


@pytest.mark.parametrize(("median", "width"), list(zip(SPREADS, SPREADS[::-1], strict=True)))
def test_medians_and_widths_follow_table_1(median, width):
    table = intervals(np.random.default_rng(0), n=50_000, median=median, width=width)
    assert table["id"].is_unique
    assert stats.kstest((table.lower + table.upper) / 2, law(median).cdf).pvalue > 1e-3
    assert stats.kstest(table.upper - table.lower, law(width).cdf).pvalue > 1e-3


def test_intervals_are_not_clipped():
    table = intervals(np.random.default_rng(0), median="uniform", width="uniform")
    assert table.lower.min() < 0
    assert table.upper.max() > 1
