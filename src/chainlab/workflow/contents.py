"""What the job that writes the report is told."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from chainlab import imports
from chainlab.workflow import hashing
from chainlab.workflow.plan import Plan
from chainlab.workflow.presentation import Presentation
from chainlab.workflow.study import Setup


def _setups(plan: Plan) -> list[Setup[Any]]:
    swept = [point.setup for points in plan.config.sweeps.values() for point in points]
    return [*(plan.setups[study] for study in plan.active), *swept]


def _studies(plan: Plan) -> list[str]:
    swept = (plan.config.common.sweeps[name].study for name in plan.config.sweeps)
    return list(dict.fromkeys([*plan.active, *swept]))


def introductions(plan: Plan) -> list[str]:
    """The modules that introduce the studies on the page."""
    return [plan.studies[study].introduction for study in _studies(plan)]


def _datasets(plan: Plan) -> list[dict[str, Any]]:
    """Each data set, once for each kind of data that it gives and each file that a sweep tries."""
    found: dict[tuple[object, ...], dict[str, Any]] = {}
    for setup in _setups(plan):
        for name in setup.datasets:
            entry, folder = setup.catalogue[name], setup.data(name).folder
            found.setdefault(
                (name, setup.kind, *entry.files(setup.kind)),
                {"name": name, "kind": setup.kind, "own": setup.is_own(name)}
                | {"origin": entry.origin, "terms": entry.terms, "stands_for": entry.stands_for}
                | {"description": f"{folder}/description.json"},
            )
    return list(found.values())


def descriptions(plan: Plan) -> list[str]:
    """The files that say what was read for each data set."""
    return [dataset["description"] for dataset in _datasets(plan)]


def _method_files(plan: Plan) -> dict[str, str]:
    """The SHA-256 of each file of the user's that a method loads or a setting names."""
    swept = (run for points in plan.config.sweeps.values() for p in points for run in p.runs)
    runs = [*(run for study in plan.active for run in plan.runs[study]), *swept]
    own = {name for run in runs for name in run.code if name.endswith(".py")}
    files = (file for file in hashing.reach(own) if not file.is_relative_to(imports.PACKAGE))
    named = (
        file for study in plan.active for file in plan.studies[study].files(plan.setups[study])
    )
    return {_near(file): hashing.content(file) for file in sorted({*files, *named})}


def _near(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _sweep(plan: Plan, shown: Presentation, name: str, own: Collection[str]) -> dict[str, Any]:
    figure, points = shown.sweep_figure(name), plan.config.sweeps[name]
    values = {key: list(dict.fromkeys(p.values[key] for p in points)) for key in figure["vary"]}
    return figure | {
        "values": values,
        "own": any(dataset in own for dataset in figure["origins"]),
        "table": f"results/sweeps/{name}/table.csv",
        "summary": f"results/summaries/sweeps/{name}.parquet",
    }


def contents(plan: Plan, shown: Presentation) -> dict[str, Any]:
    """The argument of `report.page.render`, but for what only the job can read."""
    datasets = _datasets(plan)
    own = {dataset["name"] for dataset in datasets if dataset["own"]}
    return {
        "studies": [
            {
                "name": study,
                "introduction": plan.studies[study].introduction,
                "datasets": plan.setups[study].datasets,
                "methods": [method["label"] for method in shown.methods(study)],
                "exhibits": shown.exhibits(study),
            }
            for study in _studies(plan)
        ],
        "datasets": datasets,
        "method_files": _method_files(plan),
        "sweeps": [_sweep(plan, shown, name, own) for name in plan.config.sweeps],
        "gaps": plan.gaps,
        "config": plan.config.resolved(),
    }
