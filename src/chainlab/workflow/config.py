"""The schema of config.yaml. Defaults live in that file, not here."""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from chainlab.datasets.catalogue import Entry, check_entry
from chainlab.errors import InputError, nearest
from chainlab.schema import Distinct, Name, Section, check
from chainlab.studies.inversion import config as inversion
from chainlab.studies.lamp import config as lamp
from chainlab.studies.topk import exhibits as topk
from chainlab.workflow import layers

STUDIES: dict[str, ModuleType] = {"topk": topk, "lamp": lamp, "inversion": inversion}


class Config(Section):
    version: Literal[1, "1"]
    studies: Distinct[Literal["topk", "lamp", "inversion"]]
    topk: topk.Settings
    lamp: lamp.Settings
    inversion: inversion.Settings
    datasets: dict[Name, Entry]


def load(values: Mapping[str, Any], defaults: Path = layers.DEFAULTS) -> Config:
    """The checked config. Raises InputError, naming the key, before any job starts."""
    config = check(Config, values)
    for name, built_in in layers.read(defaults)["datasets"].items():
        if name in config.datasets and config.datasets[name].format != built_in["format"]:
            raise InputError(
                f"datasets.{name}: a built-in data set has this name, and yours would inherit its "
                "options and terms. Give yours another."
            )
    for name, entry in config.datasets.items():
        check_entry(name, entry)
    for study, module in STUDIES.items():
        section, kind = getattr(config, study), module.KIND
        used = module.datasets(section)
        for key, names in [
            ("datasets", used),
            ("per_dataset", getattr(section, "per_dataset", ())),
        ]:
            for name in names:
                if name not in config.datasets:
                    cure = nearest(name, config.datasets)
                    raise InputError(f'{study}.{key}: the catalogue has no "{name}". {cure}')
        for name in used:
            entry = config.datasets[name]
            if kind not in entry.functions:
                raise InputError(
                    f'{study}: needs {kind}, but "{name}" gives {" or ".join(entry.functions)}.'
                )
            for file in entry.files(kind):
                if not file.exists():
                    raise InputError(
                        f"datasets.{name}: {file} does not exist. A relative path starts from "
                        "the folder that the workflow runs in."
                    )
    return config


def active(config: Config) -> dict[str, list[str]]:
    """The studies to run, each with the data sets it uses. One with no data set is off."""
    used = {s: STUDIES[s].datasets(getattr(config, s)) for s in STUDIES if s in config.studies}
    return {study: list(dict.fromkeys(names)) for study, names in used.items() if names}
