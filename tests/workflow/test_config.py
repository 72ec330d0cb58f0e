import re

import pytest
from driver import CHECKOUT, Project

from chainlab.errors import InputError
from chainlab.workflow import config, layers

MINE = {"format": "scores", "path": str(CHECKOUT / "README.md")}


def load(overlay):
    return config.load(layers.merge(layers.read(layers.DEFAULTS), overlay))


def frozen(folder, text, presets=(), configfiles=()):
    (folder / "config.yaml").write_bytes(text)
    return config.load(layers.read(layers.freeze(folder, presets, configfiles)))


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"lmap": {}}, 'lmap: unknown key. Did you mean "lamp"?'),
        ({"topk": {"stepz": 1}}, 'topk.stepz: unknown key. Did you mean "steps"?'),
        ({"lamp": {"lstm": {"unit": 1}}}, 'lamp.lstm.unit: unknown key. Did you mean "units"?'),
        (
            {"topk": {"per_dataset": {"x": {"lowst": 1}}}},
            'x.lowst: unknown key. Did you mean "lowest"',
        ),
        ({"topk": {"samplers": ["swop"]}}, 'Did you mean "swap"?'),
        ({"topk": {"k": "five"}}, "topk.k: should be a valid integer"),
        ({"topk": {"k": 10**9}}, "topk.k: should be less than"),
        ({"topk": {"seeds": [1, 1]}}, "topk.seeds: 1 is listed twice"),
        ({"lamp": {"datasets": ["reuter"]}}, 'Did you mean "reuters"?'),
        ({"lamp": {"datasets": ["intervals1"]}}, 'needs trails, but "intervals1" gives scores'),
        ({"datasets": {"../up": MINE}}, "datasets.../up: a name becomes a file name"),
        ({"datasets": {"x": MINE | {"format": "score"}}}, 'Did you mean "scores"?'),
        ({"datasets": {"x": {"format": "scores", "pth": "a"}}}, 'Did you mean "path"?'),
        ({"datasets": {"x": {"format": "scores"}}}, "needs a path, a url or a generator"),
        ({"datasets": {"intervals1": MINE}}, "has both a generator and a file"),
        ({"datasets": {"reuters": {"min_count": 0}}}, "datasets.reuters.min_count: should be"),
        (
            {"datasets": {"x": MINE | {"path": "absent.csv"}}, "topk": {"datasets": ["x"]}},
            "datasets.x: absent.csv does not exist",
        ),
        ({"topk": {"per_dataset": {"intervls1": {"k": 2}}}}, "topk.per_dataset: the catalogue"),
        ({"datasets": {"reuters": MINE}}, "datasets.reuters: a built-in data set has this name"),
        ({"topk": {"k": True}}, "topk.k: should be a number"),
        ({"version": 2}, "version"),
    ],
)
def test_a_mistake_is_named_with_its_path(overlay, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(overlay)


def test_a_mistake_stops_the_workflow_before_any_job(tmp_path):
    project = Project(tmp_path)
    output = project.run("--config", "topk={stepz: 5}", succeeds=False)
    assert 'topk.stepz: unknown key. Did you mean "steps"?' in output
    assert "Traceback" not in output and not project.results.exists()


def test_numbers_typed_as_text_are_numbers():
    assert load({"topk": {"beta": "1e10", "k": "5", "steps": "1e5"}}) == load({})


@pytest.mark.parametrize("presets", [["quick"], ["real"], ["paper"], ["real", "paper", "quick"]])
def test_presets_are_valid_and_outrank_an_unchanged_config(tmp_path, presets):
    unchanged = frozen(tmp_path, layers.DEFAULTS.read_bytes(), presets)
    assert unchanged == frozen(tmp_path, b"", presets) != load({})


def test_what_a_user_changed_outranks_a_preset_and_a_configfile_outranks_both(tmp_path):
    text = layers.DEFAULTS.read_bytes() + b"topk: {k: 3, chains: 4}\ntopk: {steps: 7}\n"
    (tmp_path / "last.yaml").write_text("topk: {chains: 2}")
    topk = frozen(tmp_path, text, ["quick"], [tmp_path / "last.yaml"]).topk
    assert (topk.k, topk.steps, topk.chains, topk.datasets) == (3, 7, 2, ["intervals13"])


def test_a_short_config_outranks_a_preset_even_with_a_default_value(tmp_path):
    assert frozen(tmp_path, b"lamp: {order: 6}", ["quick"]).lamp.order == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = "datasets:\r\n  café: {format: scores, path: é.csv}\r\nlamp:\r\n"
    assert frozen(tmp_path, text.encode(encoding)).datasets["café"].path.name == "é.csv"


def test_every_rule_hashes_the_script_it_runs_and_reads_the_marker():
    text = "".join(file.read_text("utf-8") for file in CHECKOUT.glob("rules/*.smk"))
    scripts = set()
    for rule in re.split(r"\n *rule\b", text):
        if script := re.search(r'"\.\./scripts/(.+)"', rule):
            assert re.search(rf'job=job\(\s*"{script[1]}"', rule) and "marker=MARKER" in rule
            scripts.add(CHECKOUT / "scripts" / script[1])
    assert scripts == set(CHECKOUT.glob("scripts/*/*.py"))


def test_a_stored_version_1_config_opens_whole(tmp_path):
    file = CHECKOUT / "tests/workflow/saved/config-1.yaml"
    opened = frozen(tmp_path, file.read_bytes()).model_dump(mode="json")
    assert layers.merge(opened, layers.read(file)) == opened
