"""What models take besides lists, and what they refuse."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from chainlab import datasets, sequences
from chainlab.data.trails import END
from chainlab.errors import InputError
from chainlab.sequences import memory

LOG = {"trail": list("uuuuuvvvv"), "item": list("aabbcabcc")}
WALKS = np.random.default_rng(0).integers(30, size=(60, 40)).tolist()


def polars_frame(columns):
    return pytest.importorskip("polars").DataFrame(columns)


@pytest.mark.parametrize("make", [pd.DataFrame, pa.table, polars_frame])
def test_a_frame_is_refused_with_advice_that_works(make):
    model = sequences.NGram().fit([["a", "b"]])
    for call in sequences.NGram().fit, model.perplexity, model.recommend_all, model.predict:
        with pytest.raises(InputError, match=r"is a table, not trails.*read_trails\(frame\)"):
            call(make(LOG))
    read = sequences.NGram().fit(datasets.read_trails(make(LOG)))
    listed = sequences.NGram().fit([list("aabbc"), list("abcc")])
    pd.testing.assert_series_equal(read.predict(["a"]), listed.predict(["a"]))


@pytest.mark.parametrize(("labels", "exclude"), [(["1", "2", "-3"], [2]), ([1, 2, -3], ["-3"])])
def test_an_excluded_item_of_the_wrong_type_is_refused(labels, exclude):
    model = sequences.NGram().fit([labels])
    with pytest.raises(InputError, match="Convert the items"):
        model.recommend(labels[:1], exclude=exclude)
    with pytest.raises(InputError, match="Convert the items"):
        model.accuracy([labels], exclude=exclude)
    with pytest.raises(InputError, match=r"as a list, such as \['cart'\]"):
        model.recommend(labels[:1], exclude="cart")


@pytest.mark.parametrize("item", [None, float("nan"), pa.scalar("a"), ["a"]])
def test_what_is_no_label_is_not_scored_as_an_unknown_item(item):
    with pytest.raises(InputError, match=r"strings? or (an )?integer"):
        sequences.NGram().fit([["a", "b"]]).perplexity([["a", item]])


def test_a_model_applies_what_its_trails_were_read_with(tmp_path):
    (tmp_path / "t.txt").write_text("a a b b c\na b c c c c\nb c a\n")
    trails = datasets.read_trails(tmp_path / "t.txt", drop_repeats=True, ends=True)
    sequences.NGram(1).fit(trails).save(tmp_path / "m")
    model = sequences.load(tmp_path / "m")
    assert model.reading == {"drop_repeats": True, "ends": True}
    for test in [list("aabbbc")], [["a", "b", "c", END]]:
        np.testing.assert_allclose(model.probabilities(test), [2 / 3, 1, 2 / 3], atol=1e-3)
    assert model.perplexity(datasets.read_trails(tmp_path / "t.txt")) == model.perplexity(trails)
    assert model.recommend(["c"]).index[0] == END
    assert model.evaluate([list("bca")], top=1)["recall"] == 1
    trail = model.sample(1000)
    assert trail.index(END) == len(trail) - 1 > 0


@pytest.mark.parametrize("name", sequences.MODELS)
def test_scikit_learn_can_clone_a_model(name):
    model = sequences.create(name)
    copy = pytest.importorskip("sklearn.base").clone(model)
    assert (type(copy), copy.get_params()) == (type(model), model.settings)


def test_new_settings_are_checked_and_need_a_new_fit():
    model = sequences.Lamp().fit(WALKS)
    for wrong in {"order": 0}, {"ordre": 2}:
        with pytest.raises(InputError, match="order"):
            model.set_params(**wrong)
    assert len(model.weights) == 6
    with pytest.raises(InputError, match="not fitted"):
        model.set_params(order=2).predict([1])
    assert model.fit(WALKS).perplexity(WALKS) == sequences.Lamp(2).fit(WALKS).perplexity(WALKS)


@pytest.mark.parametrize("name", sorted(set(sequences.MODELS) - {"recency"}))
def test_a_fit_that_cannot_have_its_memory_is_refused(name, monkeypatch):
    monkeypatch.setattr(memory, "SMALL", 0)
    monkeypatch.setattr(memory, "free_bytes", lambda: 1000)
    with pytest.raises(InputError, match=r"needs about [\d.]+ GB of memory, and 0.0 GB is free"):
        sequences.create(name).fit(WALKS)
