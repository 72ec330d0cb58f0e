import json
from pathlib import Path

import numpy as np
import pytest

from chainlab import sequences
from chainlab.errors import InputError
from chainlab.sequences import storage

SAVED = Path(__file__).parent / "saved"
TRAILS = [["007", 7, "né", "=1+1", 7, "007", "\ud800", 2**70], [7, "né", 7, ""]] * 3


@pytest.fixture
def file(tmp_path):
    sequences.Lamp().fit(TRAILS).save(tmp_path / "mine.model")
    return tmp_path / "mine.model"


@pytest.mark.parametrize("name", sequences.MODELS)
def test_a_loaded_model_is_the_saved_one(name, tmp_path):
    settings = {"lstm": {"steps": 2, "units": 8}, "first_order": {}, "ranker": {}}
    fit = sequences.create(name, **settings.get(name, {"order": np.int64(2)})).fit(TRAILS)
    fit.save(tmp_path / "model")
    loaded = sequences.load(tmp_path / "model")
    assert (type(loaded), loaded.settings) == (type(fit), fit.settings)
    assert loaded.vocabulary == fit.vocabulary
    np.testing.assert_array_equal(loaded.probabilities(TRAILS), fit.probabilities(TRAILS))
    with np.load(tmp_path / "model", allow_pickle=False) as arrays:
        assert {arrays[key].dtype.kind for key in arrays} <= set("iuf")


@pytest.mark.parametrize("name", sorted(file.stem for file in SAVED.glob("*.npz")))
def test_files_of_format_1_still_give_their_answers(name):
    """These files were written by each model's first release. Never write them again."""
    recorded = json.loads((SAVED / "answers.json").read_text())
    chances = sequences.load(SAVED / f"{name}.npz").probabilities(recorded["trails"])
    # The last answer follows an unknown item, which the first release would have repeated.
    np.testing.assert_allclose(chances[:-1], recorded[name][:-1], rtol=1e-4)
    assert chances[-1] == pytest.approx(recorded[name][-1], rel=0.5)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused_by_name(file, share):
    content = file.read_bytes()
    file.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match=r"mine\.model: this file is truncated"):
        sequences.load(file)


def test_a_changed_byte_is_refused_or_harmless(file):
    content, expected = file.read_bytes(), sequences.load(file).probabilities(TRAILS)
    refused = 0
    for place in range(0, len(content), 7):
        file.write_bytes(content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :])
        try:
            np.testing.assert_array_equal(sequences.load(file).probabilities(TRAILS), expected)
        except InputError as error:
            refused += "mine.model" in str(error)
    assert refused > len(content) / 7 / 2


def test_a_newer_file_is_refused_by_name(file):
    header, state = storage.read(file)
    storage.write(file, header | {"version": storage.VERSION + 1}, state)
    with pytest.raises(InputError, match=r"mine\.model: .* version 2.* Upgrade"):
        sequences.load(file)
    storage.write(file, header | {"model": "transformer"}, state)
    with pytest.raises(InputError, match=r"mine\.model: a newer chainlab"):
        sequences.load(file)


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "objects.npz", header=np.array([{"a": 1}], object))
    with pytest.raises(InputError, match="not a chainlab model"):
        sequences.load(tmp_path / "objects.npz")
    with pytest.raises(InputError, match="absent: cannot read"):
        sequences.load(tmp_path / "absent")
