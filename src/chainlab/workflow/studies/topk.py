"""The top-k study's settings, its jobs and its figures and tables."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from chainlab.datasets.synthetic.scores import number_in_paper
from chainlab.errors import nearest
from chainlab.schema import Distinct, Name, Section
from chainlab.topk import limits
from chainlab.topk.methods import METHODS
from chainlab.workflow.exhibits import Exhibit

KIND = "scores"

K = Annotated[int, Field(ge=1, le=limits.MAX_K)]
Steps = Annotated[int, Field(ge=2, le=limits.MAX_STEPS)]
Seeds = Annotated[Distinct[Annotated[int, Field(ge=0)]], Field(min_length=1)]
PAIRS = {"figure2": ("swap", "swap_exp"), "figure3": ("resample", "resample_exp")}
SMALL_CASE: dict[str, Any] = {
    "lower": [0.0, 0.1, 0.3, 0.2, 0.4],
    "upper": [1.0, 0.8, 0.9, 0.6, 0.7],
    "k": 2,
    "chains": 10_000,
    "steps": 200,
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


def evidence(config: Any) -> list[str]:
    return ["runs"] if sampled(config.topk) else []


def exhibits(config: Any) -> list[Exhibit]:
    settings = config.topk
    found = [exhibit for name in ranked(config) for exhibit in _ranking(settings, name)]
    found.append(
        Exhibit(
            "optima",
            "The most probable top k of each data set",
            "Found by branch and bound with exact Pr. Where the time limit stopped the proof, no "
            "sequence is more probable than the upper bound.",
            _ks(settings, settings.datasets),
            settings.datasets,
        )
    )
    if names := list(generated(config)):
        caption = (
            "Each score is uniform on its median plus or minus half its width. G(mean, sd) is a "
            "normal truncated to [0, 1]; the last two columns are measured on the generated data."
        )
        title, sizes = "The generated data sets", f"{len(names)} data sets"
        found.append(Exhibit("table1-distributions", title, caption, sizes, names, "Table 1"))
    return found + (_curves(settings) + _comparisons(settings) if sampled(settings) else [])


def _ks(settings: Settings, names: list[str]) -> str:
    return "k = " + " or ".join(map(str, sorted({query(settings, name)["k"] for name in names})))


def _sizes(settings: Settings, *, second: bool = False) -> str:
    """The sizes of the grid, or of the second experiment under an estimator."""
    part, names = (settings.noisy, noisy(settings)) if second else (settings, sampled(settings))
    pr = f"Equation {part.estimator[-1]} with S = {settings.samples:,}"
    return (
        f"{_ks(settings, names)}, {settings.chains} chains of {part.steps:,} steps, "
        f"{len(part.seeds)} seed{'s' * (len(part.seeds) > 1)}, "
        f"{'exact Pr' if part.estimator == 'exact' else pr}"
    )


def _ranking(settings: Settings, name: str) -> list[Exhibit]:
    asked = query(settings, name)
    sizes = f"k = {asked['k']}, {'lowest' if asked['lowest'] else 'highest'} score first"
    rows = [
        (
            "sequences",
            "The most probable sequences",
            "The chance that exactly these objects come first, in exactly this order.",
            "",
        ),
        (
            "set",
            "The most probable top-k set",
            "The objects that are likeliest to fill the first k ranks together, in any order.",
            "",
        ),
        (
            "ranks",
            "Each object's chance of each rank",
            "For the objects that are likeliest to be in the top k. The last column is that "
            "chance, the sum of the row.",
            "ranks",
        ),
    ]
    return [
        Exhibit(f"{stem}-{name}", f"{title}: {name}", caption, sizes, [name], draw=draw)
        for stem, title, caption, draw in rows
    ]


def _curves(settings: Settings) -> list[Exhibit]:
    bands = "Lines are means over seeds and bands span them."
    best = f"The highest probability that any chain has reported. {bands} The dashed line is the "
    best += "optimum" if settings.estimator == "exact" else "optimum, which only noise can exceed"
    rhat = (
        "Gelman and Rubin's R-hat on the probability of the current sequence, over all steps so "
        f"far. {bands} Chains that have mixed lie under the dashed line at 1.1; values above 100, "
        "as of chains stuck apart, are drawn at 100"
    )
    rows = [
        ("figure2-swap", "Swap and SwapEXP", best, "curves"),
        ("figure3-resample", "ReSample and ReSampleEXP", best, "curves"),
        ("figure4-samplers", "The best probability found by each sampler", best, "curves"),
        ("figure5-convergence", "Convergence of the chains", rhat, "convergence"),
    ]
    sizes, names = _sizes(settings), sampled(settings)
    return [
        Exhibit(name, title, f"{caption}.", sizes, names, f"Figure {name[6]}", draw)
        for name, title, caption, draw in rows
        if set(PAIRS.get(name[:7], ())) <= set(settings.samplers)
    ]


def _comparisons(settings: Settings) -> list[Exhibit]:
    names, again = sampled(settings), noisy(settings)
    sizes = both = _sizes(settings)
    if again:
        both += f"; on {len(again)} of the data sets also {_sizes(settings, second=True)}"
    growth = settings.growth
    found = [
        Exhibit(
            "share-of-optimum",
            "Each sampler's answer as a share of the optimum",
            "The exact Pr of the answer so far, as a mean over data sets; bands span the seeds. "
            "An evaluation is a sequence whose Pr was not yet cached: the paper's main cost.",
            sizes,
            names,
            draw="shares",
        ),
        Exhibit(
            "reported-and-worth",
            "What each sampler reports, and what its sequence is worth",
            "A sampler keeps its highest noisy estimate, so the more sequences it tries, the "
            "luckier the value it reports. Worth is the exact Pr of the same sequence.",
            _sizes(settings, second=bool(again)),
            again or names,
            draw="reported_and_worth",
        ),
        Exhibit(
            "samplers",
            "The samplers at their last step",
            "Means over data sets and seeds. Worth is the exact Pr of the answer.",
            both,
            names,
        ),
        Exhibit(
            "wins",
            "Wins, ties and losses between samplers",
            "By the exact Pr of the two answers for one data set and seed, from the same initial "
            "states. A difference under one part in 100,000 is a tie.",
            both,
            names,
        ),
        Exhibit(
            "distance-from-pr",
            "Do the samplers visit sequences in proportion to Pr?",
            "Total variation distance between Pr and the last states of independent chains. True "
            "draws from Pr stay under the last column 99 times in 100.",
            "5 intervals, k = {k}, {chains:,} chains of {steps} steps".format_map(SMALL_CASE),
        ),
        Exhibit(
            "table2-growth-timing",
            "Time to propose a state",
            "The published worst case beside our mean time on scores like data set 13's, with no "
            "Pr computed. An exponent is the slope of log time: 0 is constant and 1 is linear. "
            "Our ReSampleAll draws only the scores that come near the top k.",
            f"n = {growth.n[0]:,} to {growth.n[-1]:,}, k = {growth.k[0]} to {growth.k[-1]}",
            source="Table 2",
        ),
        Exhibit(
            "table3-step-timing",
            "Time of a step",
            "CPU time of one step of one chain on this machine, as a mean over runs. The "
            "published times are for Equation 5, on a machine that the paper does not name.",
            both,
            names,
            "Table 3",
        ),
    ]
    possible = {
        "reported-and-worth": again or settings.estimator != "exact",
        "wins": len(titles(settings)) > 1,
        "distance-from-pr": settings.samplers,
        "table2-growth-timing": settings.samplers,
    }
    return [exhibit for exhibit in found if possible.get(exhibit.name, True)]
