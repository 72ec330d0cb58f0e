"""Checking a merged config. Its defaults live in config.yaml, not here."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import create_model

from chainlab import checks
from chainlab.datasets.catalogue import Entry, check_entry
from chainlab.errors import InputError, nearest
from chainlab.report.settings import FigureSettings
from chainlab.schema import Distinct, Name, Section, check
from chainlab.workflow import layers, sweeps
from chainlab.workflow.paths import DEFAULTS
from chainlab.workflow.runs import Run
from chainlab.workflow.study import Setup, Study


class Common(Section):
    """The keys of the config that belong to no one study."""

    version: Literal[2, "2"]
    studies: Distinct[str]
    sweeps: dict[Name, sweeps.Sweep]
    figures: FigureSettings
    datasets: dict[Name, Entry]


@dataclass(frozen=True)
class Combination:
    """One point of a sweep."""

    values: dict[str, Any]
    """The varied settings, as the study has read them."""
    setup: Setup[Any]
    runs: list[Run]


@dataclass(frozen=True)
class Config:
    """The checked config."""

    common: Common
    setups: dict[str, Setup[Any]]
    """Every study's, whether it runs or not."""
    sweeps: dict[str, list[Combination]]

    def resolved(self) -> dict[str, Any]:
        """Every setting, as a config file would hold it."""
        values = self.common.model_dump(mode="json", exclude_unset=True)
        return {key: values[key] for key in _defaults()}


@functools.cache
def _defaults() -> layers.Values:
    return layers.read(DEFAULTS)


@functools.cache
def _schema(**sections: Any) -> type[Common]:
    return create_model("Config", __base__=Common, **sections)


def load(values: Mapping[str, Any], studies: Sequence[Study[Any]]) -> Config:
    """The checked config. Raises InputError, naming the key, before any job starts."""
    by_name = {study.name: study for study in studies}
    sections: dict[str, Any] = {study.name: study.settings for study in studies}
    common = check(_schema(**sections), values)
    for name in common.studies:
        _check_choice("studies", "study", name, by_name)
    for name, entry in common.datasets.items():
        _check_entry(name, entry)
    setups = {
        name: _setup(study, getattr(common, name), common.datasets, name)
        for name, study in by_name.items()
    }
    keys = [key for name, study in by_name.items() for key in study.methods(setups[name].settings)]
    known = {*keys, *(key for study in studies for key in study.built_in)}
    for key in common.figures.colours:
        _check_choice("figures.colours", "method", key, sorted(known))
    points = {}
    for name, sweep in common.sweeps.items():
        _check_choice(f"sweeps.{name}.study", "study", sweep.study, by_name)
        points[name] = _expand(name, sweep, by_name[sweep.study], values, common.datasets)
    return Config(common, setups, points)


def _check_choice(place: str, kind: str, value: str, choices: Any) -> None:
    try:
        checks.choice(kind, value, choices)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _check_entry(name: str, entry: Entry) -> None:
    built_in = _defaults()["datasets"]
    if name in built_in and entry.format != built_in[name]["format"]:
        raise InputError(
            f"datasets.{name}: a built-in data set has this name, and yours would inherit its "
            "options and terms. Give yours another."
        )
    if entry.stands_for:
        public = [key for key, other in built_in.items() if "generator" not in other]
        _check_choice(f"datasets.{name}.stands_for", "public data set", entry.stands_for, public)
    check_entry(name, entry)


def _setup(
    study: Study[Any], settings: Any, catalogue: Mapping[str, Entry], place: str
) -> Setup[Any]:
    """A study's setup, once each data set that it names is known to be there and of its kind."""
    for key in ("datasets", "per_dataset"):
        for name in getattr(settings, key, ()):
            if name not in catalogue:
                cure = nearest(name, catalogue)
                raise InputError(f'{place}.{key}: the catalogue has no "{name}". {cure}')
    for name in settings.datasets:
        entry = catalogue[name]
        for given in filter(None, (entry, catalogue.get(entry.stands_for or ""))):
            if study.kind not in given.functions:
                kinds = " or ".join(given.functions)
                raise InputError(f'{place}: needs {study.kind}, but "{name}" gives {kinds}.')
        for file in entry.files(study.kind):
            if not file.exists():
                raise InputError(
                    f"datasets.{name}: {file} does not exist. A relative path starts from "
                    "the folder that the workflow runs in."
                )
    return Setup(settings, catalogue, study.kind, _defaults()["datasets"])


def _expand(
    name: str,
    sweep: sweeps.Sweep,
    study: Study[Any],
    values: Mapping[str, Any],
    catalogue: Mapping[str, Entry],
) -> list[Combination]:
    place = f"sweeps.{name}"
    points: list[Combination] = []
    for changes, options in sweeps.combinations(name, sweep):
        section = values[study.name]
        for key, value in changes.items():
            if isinstance(section.get(key), list) and not isinstance(value, list):
                changes[key] = [value]
        settings = check(study.settings, layers.merge(section, changes), place)
        changed = dict(catalogue)
        for dataset in set(settings.datasets) & catalogue.keys() if options else ():
            given = layers.merge(values["datasets"][dataset], options)
            changed[dataset] = check(Entry, given, place, sweeps.DATASET)
            try:
                check_entry(dataset, changed[dataset])
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
        setup = _setup(study, settings, changed, place)
        if not (runs := study.sweep_runs(setup)):
            raise InputError(f"{place}: it has no data set or no method. Name them under `set`.")
        sweeps.check_size(name, len(runs) * sweep.size, sweeps.MAX_RUNS, "runs")
        varied = {key: _value(setup, key) for key in sweep.vary}
        if any(varied == point.values for point in points):
            listed = ", ".join(f"{key} = {value}" for key, value in varied.items())
            raise InputError(f"{place}.vary: it gives {listed} twice.")
        points.append(Combination(varied, setup, runs))
    for key in sweep.vary.keys() - {"datasets"}:
        _check_effect(f"{place}.vary.{key}", key, points)
    if sweep.measure:
        _check_choice(f"{place}.measure", "measure", sweep.measure, study.measures)
    return points


def _check_effect(place: str, key: str, points: list[Combination]) -> None:
    """Refuse a varied setting that leaves a data set's runs the same: its column would mislead."""
    alike: dict[str, dict[str, list[frozenset[str]]]] = {}
    for point in points:
        others = repr([value for other, value in point.values.items() if other != key])
        for dataset in point.setup.datasets:
            ids = frozenset(run.id for run in point.runs if run.dataset == dataset)
            alike.setdefault(dataset, {}).setdefault(others, []).append(ids)
    for dataset, groups in alike.items():
        several = [group for group in groups.values() if len(group) > 1]
        if several and all(len(set(group)) == 1 for group in several):
            raise InputError(
                f'{place}: it changes no run on "{dataset}". The methods do not use it, or '
                "per_dataset overrides it."
            )


def _value(setup: Setup[Any], dotted: str) -> object:
    """A varied setting as one cell of a table. YAML leaves 1e6 as text, and the study does not."""
    first = setup.datasets[0]
    options = setup.catalogue[first].model_dump() | setup.options(first)
    value = setup.settings.model_dump(mode="json") | {sweeps.DATASET: options}
    for key in dotted.split("."):
        value = value[key]
    if isinstance(value, list):
        return value[0] if len(value) == 1 else ", ".join(map(str, value))
    return value if isinstance(value, bool | int | float | None) else str(value)
