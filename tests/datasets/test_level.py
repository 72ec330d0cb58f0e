"""Bounds that may be a confidence interval."""

import numpy as np
import pytest
from scipy import stats

from chainlab.datasets import description_of, read_scores
from chainlab.errors import InputError


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("mean,lower,upper", None),
        ("Estimate,lower,upper", None),
        ("median,lower,upper", None),
        ("Elo,lower,upper", None),
        ("score,from,to", {"lower": "from", "upper": "to"}),
        ("Elo,from,to", {"lower": "from", "upper": "to"}),
        ("score,q025,q975", {"lower": "q025", "upper": "q975"}),
        ("median,q5,q95", {"lower": "q5", "upper": "q95"}),
        ("Elo,lower,upper", {"mean": "Elo"}),
        ("Elo,conf.low,conf.high", {"lower": "conf.low", "upper": "conf.high"}),
    ],
)
def test_bounds_beside_a_centre_need_a_level(write, header, columns):
    path = write(f"id,{header}\na,10,8,12\nb,5,4,6\n")
    with pytest.raises(InputError, match=r"row 2.*confidence interval or hard bounds.*`level`"):
        read_scores(path, columns=columns)
    normal = read_scores(path, columns=columns, level=0.95)
    low, high = stats.norm(normal["mean"], normal["sd"]).interval(0.95)
    assert [*low, *high] == pytest.approx([8, 4, 12, 6])
    assert "95% confidence" in description_of(normal)["scores"]
    hard = read_scores(path, columns=columns, level=1)
    assert hard.to_dict("list") == {"id": ["a", "b"], "lower": [8, 4], "upper": [12, 6]}
    assert "hard bounds" in description_of(hard)["scores"]


def test_the_centre_is_kept_when_it_is_off_the_middle(write):
    assert read_scores(write("id,mean,lower,upper\na,1,-1,4\n"), level=0.9)["mean"][0] == 1


def test_bounds_alone_are_hard_unless_a_level_is_given(write):
    path = write("id,rooms,lower,upper\na,120,1,3\n")
    assert read_scores(path).upper[0] == 3
    assert read_scores(path, level=0.5).iloc[0, 1:].tolist() == pytest.approx([2, 1.4826022])


def test_quartiles_beside_their_median_need_no_level(write):
    path = write("id,Median,P25th,P75th\na,2,1,3\n")
    assert read_scores(path, columns={"lower": "P25th", "upper": "P75th"}).upper[0] == 3


def test_intervals_of_ratios_are_normal_in_their_logarithms(write):
    scores = read_scores(write("id,estimate,lower,upper\na,2,1,4\nb,1,0.1,10\n"), level=0.95)
    low, high = np.exp(stats.norm(scores["mean"], scores["sd"]).interval(0.95))
    assert [*low, *high] == pytest.approx([1, 0.1, 4, 10])


@pytest.mark.parametrize(
    ("content", "level", "message"),
    [
        ("id,mean,lower,upper\na,9,1,2\n", 0.95, "row 2: mean is .*outside its interval"),
        ("id,score,lower,upper\na,1200,-5,6\n", 0.95, "score is .*outside its interval"),
        ("id,lower,upper\na,1,2\n", 95, "level must be .* at most 1"),
        ("id,mean,sd\na,1,2\n", 0.95, "`level` has no effect"),
    ],
)
def test_a_level_that_cannot_hold_is_refused(write, content, level, message):
    with pytest.raises(InputError, match=message):
        read_scores(write(content), level=level)
