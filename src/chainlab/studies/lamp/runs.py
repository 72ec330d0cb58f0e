"""The LAMP study's runs, as they follow from its settings."""

import itertools
from typing import Any

from chainlab.studies.lamp.config import LONG_BUDGET, Settings, methods
from chainlab.studies.lamp.methods import METHODS, Model
from chainlab.workflow.hashing import digest
from chainlab.workflow.runs import Run
from chainlab.workflow.study import Setup

LSTMS = "|".join(key for key, model in METHODS.items() if model.code.endswith(".lstm"))
NO_GPU_UNDER_CONDA = (
    'lamp.lstm.device is "gpu", but the conda environment holds the CPU build of JAX. Install JAX '
    'for your GPU beside chainlab (pip install "jax[cuda12]") and leave out --sdm conda, or set '
    "device: cpu."
)


def folds_of(setup: Setup[Settings], dataset: str) -> int:
    return int(min(setup.settings.folds, setup.options(dataset).get("folds", 1)))


def tests_last_items(setup: Setup[Settings]) -> list[str]:
    """The data sets with `split: last`."""
    return [name for name in setup.datasets if setup.options(name).get("split") == "last"]


def _headline_order(settings: Settings, model: Model) -> int:
    """The order at which a model enters the tables; 0 if it takes none."""
    return int(getattr(settings, model.order)) if model.order else 0


def _arguments(settings: Settings, model: Model, order: int) -> dict[str, Any]:
    """The settings of the model itself, apart from its seed."""
    if model.key not in METHODS:
        return {"path": model.code}
    found = {"name": model.name, **model.fixed, **({"order": order} if order else {})}
    if model.key == "lamp_authors":
        found["iterations"] = settings.iterations
    if model.name == "lstm":
        steps = settings.lstm.steps * (LONG_BUDGET if model.key == "lstm_long" else 1)
        found |= settings.lstm.model_dump() | {"steps": steps}
    return found


def _published(setup: Setup[Settings], dataset: str, model: Model) -> float | None:
    settings = setup.settings
    if model.key == "lamp_authors" and (settings.order, settings.iterations) != (6, 1.5):
        return None
    imitated = setup.catalogue[dataset].generator and dataset.removesuffix("-like")
    return model.published.get(imitated or setup.source(dataset))


def _fit(
    setup: Setup[Settings], dataset: str, model: Model, order: int, fold: int, seed: int
) -> Run:
    settings, data = setup.settings, setup.data(dataset)
    headline = order == _headline_order(settings, model)
    is_first = headline and fold == 0 and (not model.seeded or seed == min(settings.seeds))
    used: dict[str, Any] = {
        "model": _arguments(settings, model, order),
        "fold": fold,
        "seed": seed if model.seeded else None,
        "train_items": settings.train_items,
        "accuracy_items": settings.accuracy_items if headline else 0,
        "exclude_seen": settings.exclude_seen,
        "save": is_first and setup.is_own(dataset) and model.key in METHODS,
    }
    about = {"model": model.key, "order": order, "fold": fold, "seed": seed, "curve": model.curve}
    about |= {"headline": headline, "published": _published(setup, dataset, model)}
    rule = "train_lstm_lamp" if used["model"].get("name") == "lstm" else "fit_lamp"
    # A model's orders share a job.
    batch = digest([data.digest, fold, used["seed"], used["model"] | {"order": None}])
    return Run(rule, model.key, data, used, [model.code], about, batch)


def runs(setup: Setup[Settings]) -> list[Run]:
    """In the order of the tables' rows."""
    settings, found = setup.settings, []
    for dataset, model in itertools.product(setup.datasets, methods(settings).values()):
        orders = sorted(
            {_headline_order(settings, model), *(settings.orders if model.curve else [])}
        )
        seeds = sorted(settings.seeds) if model.seeded else [0]
        points = itertools.product(orders, range(folds_of(setup, dataset)), seeds)
        found += [_fit(setup, dataset, model, *point) for point in points]
    if setup.reproduces:
        found.append(
            Run("check_theory_lamp", "theory", None, settings.theory.model_dump(), place="planted")
        )
    return found


def sweep_runs(setup: Setup[Settings]) -> list[Run]:
    """Each model at the tables' order. One that draws no random numbers runs once for all seeds."""
    settings = setup.settings
    return [
        _fit(setup, dataset, model, _headline_order(settings, model), fold, seed)
        for dataset, model in itertools.product(setup.datasets, methods(settings).values())
        for fold, seed in itertools.product(range(folds_of(setup, dataset)), settings.seeds)
    ]


def memory(run: Run, input_mb: float) -> float:
    """MB for a fit. A stored event takes 4 bytes, and each lag of an n-gram's about 60 here."""
    lags = 2 + (0 if run.method == "recency" else run.settings["model"].get("order", 0))
    if run.settings["model"].get("name") == "ranker":
        return 1500 + 150 * input_mb
    return 1200 + 30 * input_mb * lags if run.method == "blend" else 600 + 20 * input_mb * lags


def lstm_minutes(run: Run, input_mb: float) -> float:
    """A step takes 15 ms at 1,000 items. Larger files have more items, each with its own cost."""
    model = run.settings["model"]
    step = 0.03 * (1 + min(input_mb, 20)) * max(1, model["units"] / 128) ** 2
    return 1 + input_mb + model["steps"] * step / 60


def summary(setup: Setup[Settings]) -> dict[str, Any]:
    return {}
