"""The inversion study's settings, figures and tables."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from chainlab.inversion import limits
from chainlab.report.exhibits import Exhibit
from chainlab.schema import Distinct, Name, Section

KIND = "graph"

# The slides' table of RMSE, in the order of limits.METHODS.
PUBLISHED = {
    "Wiki": (1.0, 0.65, 0.83, 0.65, 0.57),
    "Rest": (1.0, 1.17, 1.39, 1.21, 0.59),
    "Entree": (1.0, 0.69, 1.01, 0.56, 0.42),
    "Comedy": (1.0, 0.65, 0.9, 0.78, 0.36),
}

Share = Annotated[float, Field(gt=0, lt=1)]
Epsilon = Annotated[float, Field(ge=limits.MIN_EPSILON, lt=1)]
Iterations = Annotated[int, Field(ge=1, le=limits.MAX_ITERATIONS)]


class FitSettings(Section):
    """Keyword arguments of `inversion.invert`. None leaves one to the level above."""

    solver: limits.Solver | None = None
    tol: Annotated[float, Field(ge=limits.MIN_TOL, lt=1)] | None = None
    power: Annotated[float, Field(gt=0)] | None = None
    prior: Annotated[float, Field(ge=0)] | None = None
    epsilon: Epsilon | None = None
    self_loops: bool | None = None
    outside: Share | None = None
    max_iterations: Iterations | None = None


class HeldOut(Section):
    share: Share
    prior: Annotated[float, Field(gt=0)]


class Convergence(Section):
    solvers: Distinct[Literal["newton", "scaling", "slides"]]
    epsilon: Epsilon
    max_iterations: Iterations


class Settings(Section):
    datasets: Distinct[Name]
    methods: Annotated[Distinct[limits.Method], Field(min_length=1)]
    seeds: Annotated[Distinct[Annotated[int, Field(ge=0)]], Field(min_length=1)]
    fit: FitSettings
    per_dataset: dict[Name, FitSettings]
    held_out: HeldOut
    convergence: Convergence
    top: Annotated[int, Field(ge=1, le=10_000)]

    @model_validator(mode="after")
    def _epsilon_suits_the_solver(self) -> Self:
        for name in self.datasets:
            fit = fit_settings(self, name)
            if "epsilon" in fit and fit.get("solver") in ("newton", "scaling"):
                raise ValueError(f'for "{name}", epsilon is set but the solver is not "slides"')
        return self


def datasets(settings: Settings) -> list[str]:
    return settings.datasets


def methods_run(settings: Settings) -> list[str]:
    """Popularity always runs, because every RMSE is relative to it."""
    return list(dict.fromkeys(["popularity", *settings.methods]))


def fit_settings(
    settings: Settings, dataset: str, leave_out: tuple[str, ...] = ()
) -> dict[str, Any]:
    merged = settings.fit.model_dump()
    if dataset in settings.per_dataset:
        merged |= settings.per_dataset[dataset].model_dump(exclude_unset=True)
    return {
        key: value for key, value in merged.items() if value is not None and key not in leave_out
    }


def measure_settings(settings: Settings, dataset: str, method: str) -> dict[str, Any]:
    unused = () if method == "inversion" else ("solver", "tol", "epsilon", "max_iterations")
    fit = fit_settings(settings, dataset, unused) | {"method": method}
    return {"fit": fit, "held_out": settings.held_out}


def convergence_settings(settings: Settings, dataset: str) -> dict[str, Any]:
    fit = fit_settings(settings, dataset, ("solver", "epsilon", "max_iterations"))
    return {"fit": fit, **settings.convergence.model_dump()}


def summary_settings(config: Any) -> dict[str, Any]:
    settings = config.inversion
    rows = {name: _slide_row(config.datasets[name]) for name in settings.datasets}
    return {
        "datasets": settings.datasets,
        "methods": settings.methods,
        "top": settings.top,
        "planted": _planted(config),
        "published": {
            name: {"row": row, **dict(zip(limits.METHODS, PUBLISHED[row], strict=True))}
            for name, row in rows.items()
            if row
        },
    }


def _slide_row(entry: Any) -> str | None:
    """The row of the slides' table that a data set is, or imitates."""
    if entry.generator:
        return entry.options(KIND)["style"].title()
    if entry.format == "wikispeedia":
        options: Mapping[str, Any] = entry.options(KIND)
        return "Wiki" if options["edges"] == options["visits"] == "clicks" else None
    return {"entree": "Entree", "comedy": "Comedy"}.get(entry.format)


def _planted(config: Any) -> list[str]:
    return [name for name in config.inversion.datasets if config.datasets[name].generator]


def evidence(config: Any) -> list[str]:
    names = {exhibit.name for exhibit in exhibits(config)}
    return [name for name in ("rmse", "solvers", "recovery") if name in names]


def exhibits(config: Any) -> list[Exhibit]:
    settings = config.inversion
    names, planted = settings.datasets, _planted(config)
    if not names:
        return []
    sizes = "the table of graphs gives each one's nodes, edges and visits"
    seeded = f"{len(settings.seeds)} seed{'s' * (len(settings.seeds) > 1)}; {sizes}"
    solved = (
        f"epsilon = {settings.convergence.epsilon}, at most "
        f"{settings.convergence.max_iterations:,} iterations; {sizes}"
    )
    # A plain graph may come without observed transitions; its row in the tables then says so.
    observed = [
        name for name in names if config.datasets[name].format != "graph" or name in planted
    ]
    traced = names if settings.convergence.solvers else []
    described = [
        ("graphs", "The graphs and their diagnosis", names, "as shown", "Datasets slide", ""),
        ("rmse", "RMSE relative to Popularity", names, seeded, "Results slide", ""),
        (
            "rmse_bars",
            "RMSE relative to Popularity",
            names if observed else [],
            seeded,
            "Results slide",
            "draw_rmse",
        ),
        ("likelihood", "Log-likelihood of a transition", names, seeded, "", ""),
        (
            "convergence",
            "Convergence of the solvers",
            traced,
            solved,
            "Convergence slide",
            "draw_convergence",
        ),
        ("solvers", "Where each solver stopped", traced, solved, "", ""),
        ("planted", "Fitted against planted scores", planted, sizes, "", "draw_planted"),
        ("recovery", "Recovery of planted scores", planted, sizes, "", ""),
        ("quality", "Popular by quality or by position?", names, sizes, "", "draw_ranking"),
        ("ranking", "The best and the most visited nodes", names, sizes, "", ""),
    ]
    return [
        Exhibit(name, title, CAPTIONS[name], used, shown, source, draw)
        for name, title, shown, used, source, draw in described
        if shown
    ]


CAPTIONS = {
    "graphs": "Scores compare only within a group of nodes that compete for the same sources. "
    "Nodes that are not in the graph, or have no in-link, or no rival, are left unranked. The "
    "residual is the largest relative error of a node's visits.",
    "rmse": "The error of the predicted against the observed transition probabilities, with each "
    "edge weighted by its source's departures; lower is better. sd is the spread over resamples of "
    "the sources. Published figures belong to the slide's data: beside a synthetic look-alike they "
    "are only a landmark.",
    "rmse_bars": "The table's RMSE; lower is better. Diamonds mark the slide's figures for the "
    "data set that each panel is or imitates.",
    "likelihood": "The mean log-probability of an observed transition, in nats; higher is better. "
    "Held-out figures come from a fit, with a prior, to the remaining transitions, and sd is their "
    "spread over seeds. They need a graph known beforehand and visits counted from those "
    "transitions.",
    "convergence": "Solid lines are the largest relative error of a node's visits, and dotted "
    "lines the sum of all errors as a share of all visits. The slides' algorithm stops when no "
    "node is underweight, which bounds only the latter. Its rounds count as one pass each, though "
    "each also solves an equation for every underweight node.",
    "solvers": "Newton and plain scaling stop at the tolerance, and the slides' algorithm when no "
    "node is underweight. RMSE is relative to Popularity, and is blank if a solver gave up.",
    "planted": "Nodes of the busiest group that equal scores would give at least 10 visits. "
    "Each quantity is divided by its "
    "geometric mean, so perfect recovery is the diagonal. The generated choices also follow "
    "affinities and the order of options, which no score explains.",
    "recovery": "Spearman's correlation between each method's scores and the planted ones, over "
    "nodes that equal scores would give at least 10 visits.",
    "quality": "The most visited nodes of the busiest group, and its best. Position is the visits "
    "that a node would get if all scores were equal. Nodes to the right are popular because of "
    "what links to them; those at the top, because they are chosen when offered.",
    "ranking": "Within a group, nodes are ranked by the lower end of their score's 95% interval, "
    "and those with under 5 visits over links come last. Position is the visits that a node would "
    "get if all scores were equal.",
}
