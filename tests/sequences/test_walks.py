import itertools
from collections import defaultdict

import numpy as np
import pytest

from chainlab.datasets.synthetic.trails import walks


def generate(seed=0, **options):
    return walks(np.random.default_rng(seed), **options)


def steps(trails):
    return [pair for trail in trails.sequences() for pair in itertools.pairwise(trail)]


def test_the_seed_decides_the_trails():
    small = {"trails": 5, "items": 20}
    assert steps(generate(**small)) == steps(generate(**small)) != steps(generate(1, **small))


def test_lengths_have_the_stated_mean():
    assert generate(trails=2000, length=7).lengths.mean() == pytest.approx(7, rel=0.05)


def test_without_habit_phrases_or_jumps_walks_keep_to_the_links():
    followers = defaultdict(set)
    for source, target in steps(generate(items=50, trails=50, habit=0, jump=0, links=3)):
        followers[source].add(target)
    assert max(map(len, followers.values())) == 3


def test_habit_is_the_chance_of_a_return():
    options = {"items": 5000, "trails": 100, "habit": 0.4, "memory": 1, "jump": 0}
    assert np.mean([a == b for a, b in steps(generate(**options))]) == pytest.approx(0.4, abs=0.03)
    assert not any(a == b for a, b in steps(generate(**options, drop_repeats=True)))


def test_a_split_by_time_cuts_every_trail():
    train, test = generate(trails=10, split="time", test_share=0.25).split()
    assert [a + b for a, b in zip(train, test, strict=True)] == generate(trails=10).sequences()
    assert sum(map(len, test)) / sum(map(len, train)) == pytest.approx(1 / 3, abs=0.02)
