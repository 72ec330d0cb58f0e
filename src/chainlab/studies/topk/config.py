"""The top-k study's settings, and the jobs that follow from them."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from chainlab.datasets.synthetic.scores import number_in_paper
from chainlab.errors import nearest
from chainlab.schema import Distinct, Name, Section
from chainlab.topk import limits
from chainlab.topk.mcmc.methods import METHODS

KIND = "scores"

K = Annotated[int, Field(ge=1, le=limits.MAX_K)]
Steps = Annotated[int, Field(ge=2, le=limits.MAX_STEPS)]
Seeds = Annotated[Distinct[Annotated[int, Field(ge=0)]], Field(min_length=1)]
PAIRS = {"figure2": ("swap", "swap_exp"), "figure3": ("resample", "resample_exp")}
SMALL_CASE: dict[str, Any] = {
    "lower": [0.0, 0.1, 0.3, 0.2, 0.4],
    "upper": [1.0, 0.8, 0.9, 0.6, 0.7],
    "k": 2,
}


def _known(name: str) -> str:
    if name not in METHODS:
        hint = f"{nearest(name, METHODS)} One of your own goes under own_samplers"
        raise ValueError(f"there is no such sampler. {hint}")
    return name


def _existing(path: Path) -> Path:
    if not path.expanduser().is_file():
        raise ValueError("there is no such file. A relative path starts from the working folder")
    return path.expanduser()


class OwnSampler(Section):
    path: Annotated[Path, AfterValidator(_existing)]
    weighted: bool = False


class Override(Section):
    k: K | None = None
    lowest: bool | None = None
    sample: bool | None = None


class Noisy(Section):
    datasets: Distinct[Name]
    estimator: Literal["equation3", "equation5"]
    seeds: Seeds
    steps: Steps


class Ranking(Section):
    generated: Distinct[Name]
    sequences: Annotated[int, Field(ge=1, le=limits.MAX_SEQUENCES)]
    objects: Annotated[int, Field(ge=1, le=200)]


class Growth(Section):
    n: Annotated[Distinct[Annotated[int, Field(ge=1, le=1_000_000)]], Field(min_length=2)]
    k: Annotated[Distinct[K], Field(min_length=2)]
    steps: Annotated[int, Field(ge=100, le=1_000_000)]

    @model_validator(mode="after")
    def _enough_objects(self) -> Self:
        if max(self.k) > min(self.n):
            raise ValueError(f"k reaches {max(self.k)}, but n starts at {min(self.n)}")
        return self


class Distance(Section):
    chains: Annotated[int, Field(ge=100, le=1_000_000)]
    steps: Annotated[int, Field(ge=1, le=100_000)]


class Settings(Section):
    datasets: Distinct[Name]
    k: K
    lowest: bool
    per_dataset: dict[Name, Override]
    time_limit: Annotated[float, Field(gt=0)]
    ranking: Ranking
    samplers: Distinct[Annotated[str, AfterValidator(_known)]]
    own_samplers: dict[Name, OwnSampler]
    seeds: Seeds
    chains: Annotated[int, Field(ge=2, le=limits.MAX_CHAINS)]
    steps: Steps
    beta: Annotated[float, Field(gt=0)]
    estimator: Literal["exact", "equation3", "equation5"]
    samples: Annotated[int, Field(ge=1, le=limits.MAX_SAMPLES)]
    noisy: Noisy
    growth: Growth
    distance: Distance

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in self.own_samplers:
            if name.lower() in {*METHODS, *(method.title.lower() for method in METHODS.values())}:
                raise ValueError(f'own_samplers: "{name}" is a built-in sampler. Rename yours')
        if self.chains * max(self.steps, self.noisy.steps) > limits.MAX_STEPS:
            raise ValueError(f"chains x steps must be at most {limits.MAX_STEPS:,}")
        return self


def datasets(settings: Settings) -> list[str]:
    return settings.datasets


def query(settings: Settings, dataset: str) -> dict[str, Any]:
    """A data set's `k` and `lowest`."""
    own = settings.per_dataset.get(dataset, Override())
    lowest = settings.lowest if own.lowest is None else own.lowest
    return {"k": own.k or settings.k, "lowest": lowest}


def titles(settings: Settings) -> dict[str, str]:
    """The samplers to run, each with the name that figures and tables show."""
    built_in = {name: METHODS[name].title for name in settings.samplers}
    return built_in | {name: name for name in settings.own_samplers}


def sampled(settings: Settings) -> list[str]:
    """The data sets that the samplers run on."""
    left_out = {name for name, own in settings.per_dataset.items() if own.sample is False}
    return [name for name in settings.datasets if name not in left_out and titles(settings)]


def noisy(settings: Settings) -> list[str]:
    """The data sets that run a second time, under an estimator, if the grid has exact Pr."""
    again = settings.noisy.datasets if settings.estimator == "exact" else []
    return [name for name in sampled(settings) if name in again]


def generated(config: Any) -> dict[str, dict[str, Any]]:
    """The data sets that come from the paper's generator, with its options."""
    entries = {name: config.datasets[name] for name in config.topk.datasets}
    options = {name: entry.options(KIND) for name, entry in entries.items() if entry.generator}
    return {name: {key: o[key] for key in ("n", "median", "width")} for name, o in options.items()}


def ranked(config: Any) -> list[str]:
    """The data sets that get ranking exhibits: all from files, and the chosen generated ones."""
    chosen = config.topk.ranking.generated
    return [n for n in config.topk.datasets if n in chosen or not config.datasets[n].generator]


def run_files(settings: Settings, suffix: str) -> list[str]:
    """One file of each sampling job."""
    experiments = [
        (settings.estimator, sampled(settings), settings.seeds),
        (settings.noisy.estimator, noisy(settings), settings.noisy.seeds),
    ]
    return [
        f"results/runs/topk/{estimator}/{dataset}/{method}/seed{seed}.{suffix}"
        for estimator, names, seeds in experiments
        for dataset in names
        for method in titles(settings)
        for seed in seeds
    ]


def sampler_settings(settings: Settings, estimator: str, dataset: str, method: str) -> dict:
    """The settings that one sampling job uses, and no others."""
    own, asked = settings.own_samplers.get(method), query(settings, dataset)
    steps = settings.steps if estimator == settings.estimator else settings.noisy.steps
    chains = {"k": asked["k"], "chains": settings.chains, "steps": steps, "estimator": estimator}
    if (own or METHODS[method]).weighted:
        chains["beta"] = settings.beta
    if estimator != "exact":
        chains["samples"] = settings.samples
    title = method if own else METHODS[method].title
    return {"chains": chains, "lowest": asked["lowest"], "own": own, "title": title}


def summary_settings(config: Any) -> dict[str, Any]:
    settings = config.topk
    pairs = {
        figure: [*(METHODS[method].title for method in pair), *settings.own_samplers]
        for figure, pair in PAIRS.items()
    }
    numbers = {
        name: number_in_paper(**options)
        for name, options in generated(config).items()
        if query(settings, name) == {"k": 5, "lowest": False}
    }
    # Snakemake ignores the order of inputs, which here decides the order of the rows.
    order = [sampled(settings), list(titles(settings)), settings.seeds, settings.noisy.seeds]
    return {"estimator": settings.estimator, "numbers": numbers, "order": order, **pairs}
