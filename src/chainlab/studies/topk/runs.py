"""The top-k study's runs, as they follow from its settings."""

import itertools
from collections.abc import Sequence
from typing import Any

from chainlab.datasets.synthetic.scores import number_in_paper
from chainlab.studies.topk.config import Override, Settings, methods
from chainlab.studies.topk.methods import METHODS, Sampler
from chainlab.workflow.hashing import digest
from chainlab.workflow.runs import Run
from chainlab.workflow.study import Setup

PAIRS = {"figure2": ("swap", "swap_exp"), "figure3": ("resample", "resample_exp")}
# Few enough objects to list every sequence.
SMALL_CASE = {"lower": [0.0, 0.1, 0.3, 0.2, 0.4], "upper": [1.0, 0.8, 0.9, 0.6, 0.7], "k": 2}


def query(settings: Settings, dataset: str) -> dict[str, Any]:
    """A data set's `k` and `lowest`."""
    own = settings.per_dataset.get(dataset, Override())
    lowest = settings.lowest if own.lowest is None else own.lowest
    return {"k": own.k or settings.k, "lowest": lowest}


def sampled(setup: Setup[Settings]) -> list[str]:
    """The data sets that the samplers run on.

    A table of the user's is only ranked, unless she asks for more or has a sampler of her own.
    """
    settings = setup.settings

    def is_sampled(name: str) -> bool:
        asked = settings.per_dataset.get(name, Override()).sample
        return bool(settings.own_samplers or not setup.is_own(name)) if asked is None else asked

    return list(filter(is_sampled, setup.datasets)) if methods(settings) else []


def generated(setup: Setup[Settings]) -> dict[str, dict[str, Any]]:
    """The data sets that come from the paper's generator, with its options."""
    options = {n: setup.options(n) for n in setup.datasets if setup.catalogue[n].generator}
    return {name: {key: o[key] for key in ("n", "median", "width")} for name, o in options.items()}


def ranked(setup: Setup[Settings]) -> list[str]:
    """The data sets that get ranking exhibits: all from files, and the chosen generated ones."""
    chosen = setup.settings.ranking.generated
    return [
        name for name in setup.datasets if name in chosen or not setup.catalogue[name].generator
    ]


def suffixes(settings: Settings) -> dict[str, str]:
    """What each estimator's figures have at the end of their names. The first has nothing."""
    return {name: f"-{name}" if place else "" for place, name in enumerate(settings.estimator)}


def timed(setup: Setup[Settings]) -> list[Sampler]:
    """The built-in moves that run, each as its sampler whose target is Pr."""
    keys = setup.settings.samplers if sampled(setup) and generated(setup) else []
    moves = {METHODS[key].code for key in keys}
    return [method for method in METHODS.values() if method.code in moves and not method.weighted]


def checked(setup: Setup[Settings]) -> list[Sampler]:
    """The samplers whose visits are compared with Pr."""
    return [method for method in timed(setup) if method.key in setup.settings.samplers]


def _together(setup: Setup[Settings], name: str, *alike: object) -> dict[str, Any]:
    """Runs on the paper's data sets share a job if they are `alike`. Any other has its own."""
    if name in setup.built_in and setup.catalogue[name].generator:
        return {"place": "generated", "batch": digest([alike, setup.options(name)["n"]])}
    return {"batch": digest([alike, setup.data(name).digest])}


def _solving(setup: Setup[Settings]) -> list[Run]:
    found = []
    for name in setup.datasets:
        asked = query(setup.settings, name) | {"time_limit": setup.settings.time_limit}
        together = _together(setup, name, asked)
        found.append(Run("solve_topk", "optimum", setup.data(name), asked, **together))
    return found


def _ranking(setup: Setup[Settings]) -> list[Run]:
    sizes = setup.settings.ranking.model_dump(exclude={"generated"})
    sizes["time_limit"] = setup.settings.time_limit
    return [
        Run("rank_topk", "ranking", setup.data(name), query(setup.settings, name) | sizes)
        for name in ranked(setup)
    ]


def _sampling(setup: Setup[Settings], names: Sequence[str]) -> list[Run]:
    """Each run has the settings that it uses, and no others."""
    settings, found = setup.settings, []
    grid = settings.estimator, names, methods(settings).values(), settings.seeds
    for estimator, name, method, seed in itertools.product(*grid):
        asked = query(settings, name)
        chains = {"k": asked["k"], "chains": settings.chains, "steps": settings.steps}
        chains["estimator"] = estimator
        if method.weighted:
            chains["beta"] = settings.beta
        if estimator != "exact":
            chains["samples"] = settings.samples
        own = method.key not in METHODS and {"path": method.code, "weighted": method.weighted}
        used = {"chains": chains, "lowest": asked["lowest"], "seed": seed, "own": own}
        about = {"estimator": estimator, "sampler": method.key, "seed": seed}
        together = _together(setup, name, used)
        found.append(
            Run("sample_topk", method.key, setup.data(name), used, [method.code], about, **together)
        )
    return found


def _on_moves(setup: Setup[Settings]) -> list[Run]:
    """The experiments that make their own scores."""
    experiments = [
        ("time_proposals_topk", timed(setup), setup.settings.growth.model_dump()),
        (
            "measure_distance_topk",
            checked(setup),
            SMALL_CASE | setup.settings.distance.model_dump(),
        ),
    ]
    return [
        Run(rule, method.key, None, settings, [method.code], place="simulated")
        for rule, samplers, settings in experiments
        for method in samplers
    ]


def runs(setup: Setup[Settings]) -> list[Run]:
    return _solving(setup) + _ranking(setup) + _sampling(setup, sampled(setup)) + _on_moves(setup)


def sweep_runs(setup: Setup[Settings]) -> list[Run]:
    """A sweep is about the samplers, so they run on each of its data sets."""
    sampling = _sampling(setup, setup.datasets)
    return sampling and _solving(setup) + sampling


def memory(run: Run, input_mb: float) -> float:
    """A sampler's MB, which grow with the sequences that it has seen."""
    return (
        700
        + 60 * input_mb
        + run.settings["chains"]["chains"] * run.settings["chains"]["steps"] / 1e4
    )


def minutes(run: Run, input_mb: float) -> float:
    """A sampler's time. Scores from a file need not be uniform, and then Pr is slower."""
    chains, is_generated = run.settings["chains"], run.data and run.data.recipe["generator"]
    return chains["chains"] * chains["steps"] / (5e6 if is_generated else 2e5)


def summary(setup: Setup[Settings]) -> dict[str, Any]:
    settings = setup.settings
    numbers = {
        name: number_in_paper(**options)
        for name, options in generated(setup).items()
        if query(settings, name) == {"k": 5, "lowest": False}
    }
    return {
        "suffixes": suffixes(settings),
        "pairs": {figure: [*pair, *settings.own_samplers] for figure, pair in PAIRS.items()},
        "generated": generated(setup),
        "numbers": numbers,
        "step_seconds": {
            key: method.published.get("step seconds")
            for key, method in METHODS.items()
            if key in settings.samplers
        },
        "worst_cases": {method.key: method.worst_case for method in timed(setup)},
    }
