"""The inversion study's runs, as they follow from its settings."""

import itertools
from pathlib import Path
from typing import Any

from chainlab.studies.inversion.config import Settings, fit_settings, methods
from chainlab.studies.inversion.methods import METHODS
from chainlab.workflow.hashing import digest
from chainlab.workflow.runs import Run
from chainlab.workflow.study import Setup


def planted_in(setup: Setup[Settings]) -> list[str]:
    """The data sets whose true scores are known."""
    return [name for name in setup.datasets if setup.catalogue[name].generator]


def changed_in(setup: Setup[Settings]) -> dict[str, Path]:
    """The data sets that have a what-if, each with its file of changes."""
    own = setup.settings.per_dataset
    return {
        name: path.expanduser()
        for name in setup.datasets
        if name in own and (path := own[name].what_if)
    }


def _changes(path: Path) -> dict[str, Any]:
    """The rows themselves are a run's settings, so only a change to them runs it again."""
    from chainlab.datasets.readers.changes import read_changes

    return {name: edges.to_dict("list") for name, edges in read_changes(path).items()}


def sweep_runs(setup: Setup[Settings]) -> list[Run]:
    """Each method's measures. Popularity always runs, because every RMSE is relative to it."""
    settings, found = setup.settings, []
    compared = {"popularity": METHODS["popularity"], **methods(settings)}.values()
    for name, method, seed in itertools.product(setup.datasets, compared, settings.seeds):
        unused = () if method.key == "inversion" else ("solver", "tol", "epsilon", "max_iterations")
        used: dict[str, object] = {
            "fit": fit_settings(settings, name, unused),
            "held_out": settings.held_out.model_dump(),
        }
        used["own"] = None if method.key in METHODS else method.code
        data, about = setup.data(name), {"method": method.key, "seed": seed}
        about["listed"] = method.key in methods(settings)
        batch = digest([data.digest, used])  # a method's seeds share a job
        used["seed"] = seed
        found.append(Run("measure_inversion", method.key, data, used, [method.code], about, batch))
    return found


def runs(setup: Setup[Settings]) -> list[Run]:
    settings, found = setup.settings, sweep_runs(setup)
    for name in setup.datasets:
        data = setup.data(name)
        found.append(Run("rank_inversion", "ranking", data, fit_settings(settings, name)))
        if settings.convergence.solvers:
            fit = fit_settings(settings, name, ("solver", "epsilon", "max_iterations"))
            used = {"fit": fit, **settings.convergence.model_dump()}
            found.append(Run("converge_inversion", "convergence", data, used))
    for name, path in changed_in(setup).items():
        used = {"fit": fit_settings(settings, name), "changes": _changes(path)}
        found.append(Run("what_if_inversion", "what_if", setup.data(name), used))
    if setup.reproduces:
        used = {"seed": settings.seeds[0]}
        found.append(Run("check_theory_inversion", "theory", None, used, place="random"))
    return found


def slide_row(setup: Setup[Settings], dataset: str) -> str | None:
    """The row of the slides' table that a data set is, imitates or is a sample of."""
    name = setup.catalogue[dataset].stands_for or dataset
    entry, options = setup.catalogue[name], setup.options(name)
    if entry.generator:
        return str(options["style"]).title()
    if entry.format == "wikispeedia":
        return "Wiki" if options["edges"] == options["visits"] == "clicks" else None
    return {"entree": "Entree", "comedy": "Comedy"}.get(entry.format)


def summary(setup: Setup[Settings]) -> dict[str, Any]:
    compared = methods(setup.settings)
    rows = {name: slide_row(setup, name) for name in setup.datasets}
    return {
        "datasets": setup.datasets,
        "methods": list(compared),
        "top": setup.settings.top,
        "planted": planted_in(setup),
        "published": {
            name: {"row": row} | {key: m.published.get(row) for key, m in compared.items()}
            for name, row in rows.items()
            if row
        },
    }
