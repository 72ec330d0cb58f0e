"""Merging the defaults, presets and the user's configs into the one config of a run."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from chainlab.errors import InputError, nearest
from chainlab.workflow.paths import DEFAULTS, ROOT

Values = dict[str, Any]
Upgrade = Callable[[Values, Values], tuple[Values, Values]]
"""From a layer and the defaults to the layer in today's format, and the defaults of its day."""


def merge(base: Any, overlay: Any) -> Any:
    """Mappings merge key by key, and an empty block changes nothing; all else is replaced."""
    if isinstance(base, dict) and isinstance(overlay, dict | None):
        return base | {key: merge(base.get(key), value) for key, value in (overlay or {}).items()}
    return overlay


class _Loader(yaml.CSafeLoader):
    """Merges a block that is given twice, where YAML would silently drop the first."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        mapping: dict[Any, Any] = {}
        for key, value in node.value:
            mapping = merge(mapping, {str(key.value): self.construct_object(value, deep=True)})
        return mapping


def read(path: Path) -> Values:
    try:
        with path.open("rb") as stream:
            values = yaml.load(stream, _Loader) or {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: a config holds lines of the form `key: value`.")
    return values


def _changes(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> Values:
    return {
        key: _changes(value, defaults[key])
        if isinstance(value, dict) and isinstance(defaults.get(key), dict)
        else value
        for key, value in values.items()
        if key not in defaults or value != defaults[key]
    }


def preset(name: str) -> Path:
    presets = {file.stem: file for file in sorted((ROOT / "presets").glob("*.yaml"))}
    if name not in presets:
        raise InputError(f'There is no preset "{name}". {nearest(name, presets)}')
    return presets[name]


def combine(
    upgrade: Upgrade,
    presets: Sequence[str] = (),
    own: Path | None = None,
    others: Sequence[Values] = (),
) -> Values:
    """The config of a run. Later wins: the defaults, `presets`, the file `own`, then `others`.

    If `own` is a whole copy of the defaults, only what was changed in it outranks the presets.
    """
    defaults = read(DEFAULTS)
    mine = read(own) if own and own.exists() and not own.samefile(DEFAULTS) else {}
    is_whole = (
        isinstance(mine.get("datasets"), dict)
        and next(iter(defaults["datasets"])) in mine["datasets"]
    )
    is_whole &= mine.keys() >= defaults.keys() - {"figures", "sweeps"}
    mine, original = upgrade(mine, defaults)
    layers = [
        defaults,
        mine if is_whole else {},
        *(read(preset(name)) for name in presets),
        _changes(mine, original) if is_whole else mine,
        *(upgrade(layer, defaults)[0] for layer in others),
    ]
    return functools.reduce(merge, layers)
