"""Merging the defaults, presets and the user's configs into the one config of a run."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from chainlab.errors import InputError, nearest
from chainlab.files import replacing

_PACKAGE = Path(__file__).parents[1]
ROOT = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parents[1]
"""The folder with the Snakefile: inside the package in a wheel, else the checkout."""
DEFAULTS = ROOT / "config.yaml"


def merge(base: Any, overlay: Any) -> Any:
    """Mappings merge key by key, and an empty block changes nothing; all else is replaced."""
    if isinstance(base, dict) and isinstance(overlay, dict | None):
        return base | {key: merge(base.get(key), value) for key, value in (overlay or {}).items()}
    return overlay


class _Loader(yaml.SafeLoader):
    """Merges a block that is given twice, where YAML would silently drop the first."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        mapping: dict[Any, Any] = {}
        for key, value in node.value:
            mapping = merge(mapping, {str(key.value): self.construct_object(value, deep=True)})
        return mapping


def read(path: Path) -> dict[str, Any]:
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


def _changes(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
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


def freeze(folder: Path, presets: Sequence[str], configfiles: Sequence[Path]) -> Path:
    """Write the config of a run in `folder` to a file that later edits cannot reach.

    Later wins: the defaults, the presets, the folder's config.yaml, then `configfiles`.
    """
    values = defaults = read(DEFAULTS)
    own = read(folder / "config.yaml") if (folder / "config.yaml").exists() else {}
    if own.keys() >= defaults.keys():  # a whole copy, which would leave nothing of a preset
        own = _changes(own, defaults)
    for layer in (
        *(read(preset(name)) for name in presets),
        own,
        *map(read, configfiles),
    ):
        values = merge(values, layer)
    text = yaml.safe_dump(values, sort_keys=False)
    name = hashlib.sha256(text.encode()).hexdigest()[:16]
    frozen = folder / ".snakemake" / "chainlab" / "configs" / f"{name}.yaml"
    with replacing(frozen) as draft:
        draft.write_text(text)
    return frozen
