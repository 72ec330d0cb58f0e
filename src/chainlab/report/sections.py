"""The order of the page: the user's own results, each study's reproduction, then the sweeps."""

import dataclasses
import importlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from chainlab.report.introduction import Finding, Introduction
from chainlab.report.tables import for_readers
from chainlab.report.text import cell, counted, listed, number

Plain = Mapping[str, Any]


@dataclass
class Item:
    """A figure or a table on the page."""

    id: str
    title: str
    caption: str
    sizes: str
    source: str
    origins: Mapping[str, str]
    files: Mapping[str, str]
    """The path of each file that it can be downloaded as, by suffix."""
    table: pd.DataFrame | None
    """None for a figure."""
    claims: list[Plain] = field(default_factory=list)
    """The claims for which it is evidence."""


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    study: str
    introduction: Introduction
    own: bool
    origins: Mapping[str, str]
    items: Sequence[Item]
    opening: Item | None = None
    """Comes before all else. It may stand in an earlier section, and is then linked to."""
    methods: Sequence[str] = ()
    findings: Sequence[tuple[str, Finding]] = ()
    """Each with the name of the user's data set that it is about, if there is one."""
    claims: Sequence[Plain] = ()


def _item(exhibit: Plain) -> Item:
    table = None if exhibit["draw"] else for_readers(exhibit["summary"], exhibit["origins"])
    suffixes = ["csv"] if exhibit["draw"] else ["csv", "md", "tex"]
    files = exhibit["files"] | {suffix: f"{exhibit['stem']}.{suffix}" for suffix in suffixes}
    words = {key: exhibit[key] for key in ("title", "caption", "sizes", "source", "origins")}
    return Item(f"{exhibit['study']}-{exhibit['name']}", files=files, table=table, **words)


def _named(
    methods: Sequence[str], tables: Iterable[pd.DataFrame], names: Sequence[str]
) -> list[str]:
    """Those of a study's methods that have a row in its tables for the data sets `names`."""
    found: set[object] = set()
    for table in tables:
        rows = table[table["dataset"].isin(names)] if "dataset" in table else table
        found.update(rows.select_dtypes(exclude="number").to_numpy().ravel())
    return [method for method in methods if method in found]


def _of_study(
    study: Plain, about: Introduction, datasets: Mapping[str, Plain], claims: Sequence[Plain]
) -> Iterator[Section]:
    """A section for the user's data sets and one for the others, if the study has any."""
    name = study["name"]
    items = {exhibit["name"]: _item(exhibit) for exhibit in study["exhibits"]}
    tables = {key: item.table for key, item in items.items() if item.table is not None}
    judged = [
        {**claim, "id": f"claim-{name}-{place}", "evidence": [items[e] for e in claim["evidence"]]}
        for place, claim in enumerate((c for c in claims if c["study"] == name), 1)
    ]
    for claim in judged:
        for item in claim["evidence"]:
            item.claims.append(claim)

    def section(own: bool, names: Sequence[str], shown: Collection[Item], **more: Any) -> Section:
        origins = {dataset: datasets[dataset]["origin"] for dataset in names}
        title = f"{listed(names)}: {about.title}" if own else about.title
        place = f"{'own' if own else 'study'}-{name}"
        opening = items.get(about.opening)
        ordered = sorted(shown, key=lambda item: item is not opening)
        methods = _named(study["methods"], tables.values(), names)
        return Section(place, title, name, about, own, origins, ordered, opening, methods, **more)

    own = [dataset for dataset in study["datasets"] if datasets[dataset]["own"]]
    others = [dataset for dataset in study["datasets"] if dataset not in own]
    hers = {key: i for key, i in items.items() if not others or set(i.origins) & set(own)}
    if own:
        findings = [(d, finding) for d in own for finding in about.answers(tables, d)]
        yield section(True, own, hers.values(), findings=findings)
    if others:
        findings = [("", finding) for finding in about.comparison(tables, others)]
        rest = [item for key, item in items.items() if key not in hers]
        yield section(False, others, rest, findings=findings, claims=judged)


def _of_sweep(sweep: Plain, about: Introduction) -> Section:
    def values(given: Any) -> str:
        each = given if isinstance(given, list) else [given]
        return listed(number(v) if isinstance(v, float) else cell(v) or "null" for v in each)

    name, table = sweep["name"], for_readers(sweep["summary"], sweep["origins"])
    varied = "; ".join(f"{key} = {values(given)}" for key, given in sweep["values"].items())
    fixed = "; ".join(f"{key} = {values(given)}" for key, given in sweep["set"].items())
    numbers = Item(
        f"sweep-{name}-table",
        f"Every run of the sweep {name}",
        "A row for each combination, data set, method and seed.",
        f"every combination of {varied}" + (fixed and f"; always {fixed}"),
        "",
        sweep["origins"],
        {"csv": sweep["table"]},
        table,
    )
    title = f"{sweep['measure']['label']} against {listed(sweep['values'])}"
    figure = dataclasses.replace(
        numbers,
        id=f"sweep-{name}-figure",
        title=title,
        caption=sweep["caption"],
        files=sweep["files"] | numbers.files,
        table=None,
        claims=[],
    )
    finding = Finding(f"{counted(len(table), 'run')} over {varied}.", "", "Ran")
    return Section(
        f"sweep-{name}",
        f"Sweep: {name}",
        sweep["study"],
        about,
        sweep["own"],
        sweep["origins"],
        [figure, numbers],
        findings=[("", finding)],
    )


def sections(contents: Plain, claims: pd.DataFrame) -> list[Section]:
    """The page's sections, those on the user's own data first."""
    datasets = {dataset["name"]: dataset for dataset in contents["datasets"]}
    about = {
        study["name"]: importlib.import_module(study["introduction"]).INTRODUCTION
        for study in contents["studies"]
    }
    rows: list[Any] = claims.to_dict("records")
    found = [
        s for one in contents["studies"] for s in _of_study(one, about[one["name"]], datasets, rows)
    ]
    found += [_of_sweep(sweep, about[sweep["study"]]) for sweep in contents["sweeps"]]
    return sorted(found, key=lambda section: not section.own)
