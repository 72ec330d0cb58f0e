import re

import pytest
from driver import CHECKOUT, Project

from chainlab.errors import InputError
from chainlab.studies.migration import upgrade
from chainlab.studies.registry import STUDIES
from chainlab.workflow import config, layers
from chainlab.workflow.paths import DEFAULTS

MINE = {"format": "scores", "path": str(CHECKOUT / "README.md")}


VERSION_1 = CHECKOUT / "tests/workflow/saved/config-1.yaml"
SWEEP = {"study": "topk", "vary": {"k": [2, 3]}}


def load(overlay):
    return config.load(layers.combine(upgrade, others=[overlay]), STUDIES).common


def frozen(folder, text, presets=(), configfiles=()):
    (folder / "config.yaml").write_bytes(text)
    others = [layers.read(file) for file in configfiles]
    return config.load(
        layers.combine(upgrade, presets, folder / "config.yaml", others), STUDIES
    ).common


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
        ({"version": 3}, "version"),
        ({"sweeps": {"s": SWEEP | {"measure": "wrth"}}}, 'Did you mean "worth"?'),
        (
            {"sweeps": {"s": SWEEP | {"set": {"per_dataset.intervals2.k": 4}}}},
            'vary.k: it changes no run on "intervals2"',
        ),
        ({"studies": ["lmap"]}, 'Did you mean "lamp"?'),
        ({"figures": {"colours": {"swop": "red"}}}, 'Did you mean "swap"?'),
        ({"datasets": {"x": MINE | {"stands_for": "brightkit"}}}, 'Did you mean "brightkite"?'),
        ({"lamp": {"own_models": {"Blend": {"path": MINE["path"]}}}}, '"Blend" is built in'),
        ({"sweeps": {"s": SWEEP | {"study": "top"}}}, 'Did you mean "topk"?'),
        (
            {"sweeps": {"s": SWEEP | {"vary": {"bta": [1]}}}},
            's.bta: unknown key. Did you mean "beta"',
        ),
        ({"sweeps": {"s": SWEEP | {"set": {"stepz": 5}}}}, 'Did you mean "steps"?'),
        ({"sweeps": {"s": SWEEP | {"vary": {"k": [3, 0]}}}}, "sweeps.s.k: should be greater"),
        ({"sweeps": {"s": SWEEP | {"vary": {"dataset.widht": [1]}}}}, 'Did you mean "width"?'),
        ({"sweeps": {"s": SWEEP | {"vary": {"beta": ["1e6", 1e6]}}}}, "beta = 1000000.0 twice"),
        ({"sweeps": {"s": SWEEP | {"vary": {"k": list(range(1, 40))}}}}, "may have 10,000"),
        ({"sweeps": {"s": SWEEP | {"vary": dict.fromkeys("abcd", (*range(99),))}}}, "may have 500"),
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


def test_a_sweep_shares_the_studys_runs_however_its_values_are_typed():
    vary = {"dataset.n": ["1e3", 500], "samplers": ["swap", "soliman"]}
    values = layers.combine(upgrade, ["quick"], others=[{"sweeps": {"s": SWEEP | {"vary": vary}}}])
    loaded = config.load(values, STUDIES)
    main = {run.id for run in STUDIES[0].runs(loaded.setups["topk"])}
    shared = [{run.id in main for run in point.runs} for point in loaded.sweeps["s"]]
    assert shared == [{True}, {True}, {False}, {False}]


def test_numbers_typed_as_text_are_numbers():
    assert load({"topk": {"beta": "1e10", "k": "5", "steps": "1e5"}}) == load({})


@pytest.mark.parametrize(
    "presets",
    [*([file.stem] for file in sorted(CHECKOUT.glob("presets/*"))), ["real", "paper", "quick"]],
)
def test_presets_are_valid_and_outrank_an_unchanged_config(tmp_path, presets):
    unchanged = frozen(tmp_path, DEFAULTS.read_bytes(), presets)
    assert unchanged == frozen(tmp_path, b"", presets) != load({})


def test_what_a_user_changed_outranks_a_preset_and_a_configfile_outranks_both(tmp_path):
    text = DEFAULTS.read_bytes() + b"topk: {k: 3, chains: 4}\ntopk: {steps: 7}\n"
    (tmp_path / "last.yaml").write_text("topk: {chains: 2}")
    topk = frozen(tmp_path, text, ["quick"], [tmp_path / "last.yaml"]).topk
    assert (topk.k, topk.steps, topk.chains, topk.datasets) == (3, 7, 2, ["intervals13"])


def test_a_short_config_outranks_a_preset_even_with_a_default_value(tmp_path):
    assert frozen(tmp_path, b"lamp: {order: 6}", ["quick"]).lamp.order == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = "datasets:\r\n  café: {format: scores, path: é.csv}\r\nlamp:\r\n"
    assert frozen(tmp_path, text.encode(encoding)).datasets["café"].path.name == "é.csv"


def test_every_rule_has_the_one_param_and_reads_the_marker():
    text = "".join(file.read_text("utf-8") for file in CHECKOUT.glob("rules/*.smk"))
    scripts = set()
    for rule in re.split(r"\n(?:use rule|rule|checkpoint)\b", text):
        if script := re.search(r'"\.\./scripts/(.+)"', rule):
            assert "job=" in rule and ("marker=MARKER" in rule or rule.startswith(" clean:"))
            scripts.add(CHECKOUT / "scripts" / script[1])
    assert scripts == set(CHECKOUT.glob("scripts/*/*.py"))


def test_a_stored_version_1_config_opens_whole(tmp_path):
    opened = frozen(tmp_path, VERSION_1.read_bytes()).model_dump(mode="json")
    stored = layers.read(VERSION_1)
    del stored["topk"]["noisy"]
    upgraded = {"version": 2, "topk": {"estimator": ["exact", "equation5"]}}
    assert layers.merge(opened, layers.merge(stored, upgraded)) == opened


def test_a_preset_outranks_what_a_version_1_copy_left_unchanged(tmp_path):
    text = VERSION_1.read_bytes() + b"topk: {k: 3}\n"
    topk = frozen(tmp_path, text, ["paper"]).topk
    assert (topk.estimator, topk.seeds, topk.k) == (["equation5"], [0], 3)


@pytest.mark.parametrize(
    ("topk", "estimators"),
    [
        ({"noisy": {"datasets": []}}, ["exact"]),
        ({"noisy": {"estimator": "equation3"}}, ["exact", "equation3"]),
        ({"estimator": "equation5", "noisy": {"steps": 9}}, ["equation5"]),
        ({"estimator": "exact"}, ["exact"]),
    ],
)
def test_a_short_version_1_config_keeps_its_estimators(topk, estimators):
    assert load({"topk": topk}).topk.estimator == estimators


def test_what_init_writes_is_short_and_valid_with_its_examples_switched_on(tmp_path, monkeypatch):
    from chainlab.cli.run import init

    monkeypatch.chdir(tmp_path)
    init()
    text = (tmp_path / "config.yaml").read_text()
    assert text.count("\n") < 25 and frozen(tmp_path, text.encode()) == load({})
    for name in ("hotels.csv", "trails.txt"):
        (tmp_path / name).touch()
    examples = re.sub(r"(?m)^# ", "", text.partition("version: 2")[2])
    assert frozen(tmp_path, examples.encode()).topk.datasets == ["hotels"]
