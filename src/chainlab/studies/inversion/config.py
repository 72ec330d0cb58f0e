"""The inversion study's section of the config."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from chainlab.inversion import limits
from chainlab.schema import Distinct, Name, Section
from chainlab.studies.inversion.methods import METHODS
from chainlab.workflow.methods import Method, own
from chainlab.workflow.study import OwnMethod, Seeds, StudySettings, check_own, one_of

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


class DatasetSettings(FitSettings):
    what_if: Path | None = None
    """A table of links to add and remove."""


class HeldOut(Section):
    share: Share
    links: Annotated[float, Field(ge=0, lt=1)]
    prior: Annotated[float, Field(gt=0)]


class Convergence(Section):
    solvers: Distinct[Literal["newton", "scaling", "slides"]]
    epsilon: Epsilon
    max_iterations: Iterations


class Settings(StudySettings):
    methods: Distinct[Annotated[str, one_of(METHODS, "method", "own_methods")]]
    own_methods: dict[Name, OwnMethod]
    seeds: Seeds
    fit: FitSettings
    per_dataset: dict[Name, DatasetSettings]
    held_out: HeldOut
    convergence: Convergence
    top: Annotated[int, Field(ge=1, le=10_000)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_own("own_methods", self.own_methods, METHODS)
        if not (self.methods or self.own_methods):
            raise ValueError("methods: list at least one")
        for name in self.datasets:
            fit = fit_settings(self, name)
            if "epsilon" in fit and fit.get("solver") in ("newton", "scaling"):
                raise ValueError(f'for "{name}", epsilon is set but the solver is not "slides"')
        return self


def methods(settings: Settings) -> dict[str, Method]:
    """The methods that are compared, by key."""
    files = {name: method.path for name, method in settings.own_methods.items()}
    mine = [Method(*row) for row in own(files)]
    return {method.key: method for method in (*(METHODS[key] for key in settings.methods), *mine)}


def fit_settings(
    settings: Settings, dataset: str, leave_out: tuple[str, ...] = ()
) -> dict[str, Any]:
    merged = settings.fit.model_dump()
    if dataset in settings.per_dataset:
        merged |= settings.per_dataset[dataset].model_dump(exclude_unset=True, exclude={"what_if"})
    return {
        key: value for key, value in merged.items() if value is not None and key not in leave_out
    }
