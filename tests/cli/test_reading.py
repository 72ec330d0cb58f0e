from pathlib import Path

import pytest
from scipy import stats

from chainlab.cli import reading
from chainlab.datasets.readers.options import EventOptions, FileOptions


def test_a_confidence_interval_is_not_taken_for_hard_bounds(chainlab):
    Path("s.csv").write_text("id,mean,lower,upper\na,12,11,13\nb,9.9,8.9,10.9\n")
    assert "--level to 0.95" in chainlab("topk", "s.csv", "-k", 1, status=1).err
    outcome = chainlab("topk", "s.csv", "-k", 1, "--level", 0.95, "--json")
    expected = stats.norm.cdf(2.1 * stats.norm.ppf(0.975) / 2**0.5)
    assert outcome.json["probability"] == pytest.approx(expected)
    assert "Read scores: normal, from 95% confidence intervals around mean" in outcome.err
    assert chainlab("topk", "s.csv", "-k", 1, "--level", 1, "--json").json["probability"] == 1


def test_a_command_says_what_it_read(chainlab):
    Path("log.csv").write_text("who,page,when\nu,b\x1b,2024-01-02\nu,a,2024-01-01\n")
    columns = "trail=who,item=page,time=when"
    said = chainlab("fit", "log.csv", "--columns", columns, "--model", "first_order", "-o", "m").err
    assert 'trail from who ("u"), item from page' in said
    assert "Read order: by when\n" in said
    assert 'Read first trail: "a", "b\\x1b"\n' in said


def test_every_shared_setting_of_the_readers_is_an_option():
    assert FileOptions.__annotations__.keys() <= reading.SCORES.keys()
    assert EventOptions.__annotations__.keys() == reading.HISTORIES.keys()


def test_a_models_gap_does_not_stop_it_from_scoring_trails_without_times(chainlab):
    Path("log.csv").write_text("trail,item,time\nu,a,1\nu,b,2\nu,a,3\n")
    Path("t.txt").write_text("a b a\n")
    chainlab("fit", "log.csv", "--gap", 5, "--model", "first_order", "-o", "m")
    assert chainlab("score", "m", "t.txt", "--json").json["items_scored"] == 2
    assert "no time column" in chainlab("score", "m", "t.txt", "--gap", 5, status=1).err
