"""The catalogue of data sets: from an entry in the config to the data it describes.

An entry's options are the keyword arguments of its reader or generator, whose signature is
therefore their schema.
"""

import dataclasses
import functools
import hashlib
import inspect
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, get_args, get_type_hints
from urllib.parse import urlsplit

import numpy as np
from pydantic import ConfigDict, Field, create_model

from chainlab import seeds
from chainlab.datasets.description import description_of, some
from chainlab.datasets.formats import FORMATS
from chainlab.errors import InputError, nearest
from chainlab.schema import Section, check

if TYPE_CHECKING:
    import pandas as pd

    from chainlab.data.graph import Graph
    from chainlab.data.trails import Trails

GENERATORS = {
    "intervals": {"scores": "chainlab.datasets.synthetic.scores:intervals"},
    "walks": {"trails": "chainlab.datasets.synthetic.trails:walks"},
    "choices": {"graph": "chainlab.datasets.synthetic.graphs:choices"},
}

Address = Annotated[str, Field(pattern=r"^https?://")]


class Entry(Section):
    """Where a data set comes from. Any further key is an option of its reader or generator."""

    model_config = ConfigDict(extra="allow")

    format: str
    generator: str | None = None
    path: Path | None = None
    url: Address | Annotated[list[Address], Field(min_length=1)] | None = None
    checksum: Annotated[str, Field(pattern=r"^(md5|sha1|sha256|sha512):[0-9a-fA-F]+$")] | None = (
        None
    )
    checksum_of: str | None = None
    terms: str = ""
    synthetic: bool = False
    stands_for: str | None = None
    """The name of a study's data set of which this one is a sample."""
    train_share: Annotated[float, Field(gt=0, le=1)] = 1.0
    """For trails: the share of the training events to learn from."""

    @property
    def urls(self) -> list[str]:
        """The addresses to try, in order."""
        return [self.url] if isinstance(self.url, str) else self.url or []

    @property
    def functions(self) -> Mapping[str, str]:
        """The reader or generator for each kind of data that this entry can give."""
        return GENERATORS[self.generator] if self.generator else FORMATS[self.format]

    @property
    def origin(self) -> str:
        return "synthetic" if self.generator or self.synthetic else "real"

    @property
    def download(self) -> str | None:
        """The name of its folder in `downloads/`, unless it has a path or needs no file."""
        if self.path or not self.url:
            return None
        stem = Path(urlsplit(self.urls[0]).path).name.partition(".")[0]
        stem = "".join(c for c in stem if c.isalnum() or c in "_-") or "data"
        return f"{stem[:40]}-{hashlib.sha256(self.urls[0].encode()).hexdigest()[:8]}"

    def options(self, kind: str) -> dict[str, Any]:
        """The options of the function for `kind`, typed, with its defaults filled in."""
        return {k: _expand(v) for k, v in self._typed(kind)}

    def _typed(self, kind: str) -> Section:
        schema = _schema(self.functions[kind])
        given = {k: v for k, v in (self.model_extra or {}).items() if k in schema.model_fields}
        return schema.model_validate(given)

    def files(self, kind: str) -> list[Path]:
        """The user's files and folders that reading this entry as `kind` opens."""
        values = [_expand(self.path), *self.options(kind).values()]
        return [value for value in values if isinstance(value, Path)]

    def recipe(self, kind: str) -> dict[str, Any]:
        """The keys that decide the data, as plain values from which an Entry can be rebuilt."""
        keys = {"format", "generator", "path"}
        if kind == "trails" and self.train_share < 1:
            keys.add("train_share")
        # An option reads the same however it was typed, and whether or not its default was.
        options = self._typed(kind).model_dump(mode="json", exclude_defaults=True)
        return self.model_dump(mode="json", include=keys) | options


def _expand(value: Any) -> Any:
    return value.expanduser() if isinstance(value, Path) else value


@functools.cache
def _schema(*functions: str) -> type[Section]:
    fields: dict[str, Any] = {}
    for function in functions:
        signature = inspect.signature(pkgutil.resolve_name(function), eval_str=True)
        source, *options = signature.parameters.values()
        if source.name == "rng":
            fields["seed"] = (int, 0)
        for option in options:
            if option.kind is option.VAR_KEYWORD:  # **options: Unpack[a TypedDict]
                (shared,) = get_args(option.annotation)
                hints = get_type_hints(shared, include_extras=True)
                fields |= {name: (hint, None) for name, hint in hints.items()}
                continue
            default = ... if option.default is option.empty else option.default
            fields[option.name] = (option.annotation, default)
    return create_model("Options", __base__=Section, **fields)


def check_entry(name: str, entry: Entry) -> None:
    """Refuse an entry that names no source or two, or has an option that nothing takes."""
    place = f"datasets.{name}"
    for key, value, valid in [
        ("format", entry.format, FORMATS),
        ("generator", entry.generator, GENERATORS),
    ]:
        if value is not None and value not in valid:
            raise InputError(f'{place}.{key}: there is no {key} "{value}". {nearest(value, valid)}')
    if entry.generator and (entry.path or entry.url):
        raise InputError(
            f"{place}: has both a generator and a file. If a built-in data set has this name, "
            "give yours another."
        )
    if entry.generator and entry.format not in entry.functions:
        raise InputError(
            f'{place}.format: the generator "{entry.generator}" makes '
            f"{', '.join(entry.functions)}, not {entry.format}."
        )
    if entry.train_share < 1 and "trails" not in entry.functions:
        raise InputError(f"{place}.train_share: only trails have a training part. Remove it.")
    schema = _schema(*entry.functions.values())
    valid_keys = [*Entry.model_fields, *schema.model_fields]
    for key in entry.model_extra or {}:
        if key not in valid_keys:
            raise InputError(f"{place}.{key}: unknown key. {nearest(key, valid_keys)}")
    if not (entry.generator or entry.path or entry.url):
        raise InputError(f"{place}: needs a path, a url or a generator.")
    check(schema, entry.model_extra, "datasets", name)


class Loaded(NamedTuple):
    """A data set, and beside it what was read, which is no part of the stored data."""

    data: "pd.DataFrame | Trails | Graph"
    description: dict[str, str]


def load(name: str, entry: Entry, kind: str, downloaded: Path | None = None) -> Loaded:
    """Generate or read the data set called `name` as scores, trails or a graph."""
    function, options = pkgutil.resolve_name(entry.functions[kind]), entry.options(kind)
    if entry.generator:
        data = function(np.random.default_rng(seeds.derive(options.pop("seed"), name)), **options)
    else:
        data = function(downloaded or _expand(entry.path), **options)
    if kind == "trails":
        data = dataclasses.replace(data, train_share=entry.train_share)
    description = description_of(data)
    if kind == "trails" and not (description or entry.generator):
        first = data.codes[: min(data.offsets[1], 20)]
        description = {"first trail": some(data.labels[code] for code in first)}
    return Loaded(data, description)
